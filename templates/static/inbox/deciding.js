// This module sends decisions one after another in the background. Each form names its own report.

import { keyOf, restoreDrafts, takeDraft } from "./drafts.js";
import { entries, hasMore, hide, neighbour, refresh, reload, rowOf, showMore, visit } from "./moving.js";
import { $, all, complain, holding, make, parse, shown, state, tell, waitingKeys } from "./page.js";
import { joinToReply, replyForm, replyText } from "./replying.js";
import { catchUp, hasJustChanged } from "./updating.js";

let unanswered = 0;

// Return a promise of whether the decision succeeded. `ids` are the reports that it concerns.
function send(address, body, ids, restoreDraft = () => {}) {
  const count = (state.decisions += 1);
  unanswered += 1;
  const post = async () => {
    const keepalive = String(body).length < 30000; // Browsers refuse a request of over 64 KiB that outlives its page.
    const response = await fetch(address, { method: "POST", body, headers: { Accept: "application/json" }, keepalive });
    const text = await response.text();
    const failure = () => $("[role=alert]", parse(text))?.textContent ?? `The site answered ${response.status}.`;
    const answer = text.startsWith("{") ? JSON.parse(text) : { problems: [failure()] };
    if (answer.undo?.length) state.undoable.push({ ids, tokens: answer.undo, token: body.get("token"), restoreDraft });
    if (answer.said) tell(answer.said);
    if (answer.problems.length) throw Object.assign(new Error(answer.problems.join(" ")), { status: response.status });
    return true;
  };
  const fail = (error) => {
    restoreDraft();
    const notice = complain(error);
    if (state.undoable.at(-1)?.ids !== ids && !body.has("undo")) state.undoable.push(null);
    for (const id of ids) hide(rowOf(id), false);
    if (ids.includes(state.current) && error.status === 409 && body.get("text") === body.get("shown")) holding(reload());
    else if (ids.includes(state.current)) restoreDrafts(shown());
    else if (ids.length === 1) notice.append(" ", make("button", { className: "small", textContent: "Show it", onclick: () => reload(ids[0]) }));
    return false;
  };
  state.sending = state.sending.then(post).catch(fail).then((isMade) => {
    unanswered -= 1;
    for (const id of ids) if (id !== state.current) entries.delete(id);
    setTimeout(() => count === state.decisions && refresh(), 300);
    return isMade;
  });
  return state.sending;
}

function refuse(why) {
  state.undoable.push(null);
  tell(why, "warn");
}

// Approving several comments leaves out any whose edit has not been saved.
function untickEdited() {
  const edited = all("#rows input:checked").filter((box) => {
    const [id, revision] = JSON.parse(box.value);
    return localStorage.getItem(keyOf(id, `comment ${revision}`));
  });
  for (const box of edited) box.checked = false;
  if (edited.length) tell("A comment with an unsaved edit was left out. Approve it from its own report.", "bad");
}

export function decide(form, button) {
  let then = button.dataset.then ?? form.dataset.then;
  if (button.name === "edit" && then === "next" && !form.closest(".offer") && replyText()) return joinToReply(button);
  if (hasJustChanged()) return refuse("Nothing was decided, since this report has just changed. Look at it again.");
  if (form.id === "several" && button.value === "approve") untickEdited();
  const body = new URLSearchParams(new FormData(form, button));
  if (form === replyForm()) {
    if (!body.has("then")) {
      $(".reasons", form).focus();
      return refuse("Nothing was sent. Press a digit to pick the reason for closing.");
    }
    if (!replyText() && !body.get("then") && !body.has("also")) return refuse("Write a reply first.");
    if ($(".review", shown()) && ["", "ask"].includes(body.get("then"))) then = "review"; // The bot's comment still waits.
  }
  const named = ["report", "seen", "undo"].flatMap((name) => body.getAll(name));
  const ids = named.map((value) => String(JSON.parse(value)[0]));
  const sent = send(form.getAttribute("action"), body, ids, form.dataset.draft ? takeDraft(form) : undefined);
  if (body.has("seen")) for (const id of ids) $("input", rowOf(id))?.remove();
  if (form.id === "several") form.reset();
  const leaves = !body.has("seen") || new URL(location).searchParams.get("view") === "waiting";
  // A triager whose reply is refused stays with it, and the keys that they meant for the next report are dropped.
  if (then === "next" && form === replyForm()) holding(sent.then((isMade) => (isMade ? moveOn(ids, leaves, sent) : waitingKeys.splice(0))));
  else if (then === "next") moveOn(ids, leaves, sent);
  else if (then === "stay") stay(button, sent);
  else if (then === "review") holding(sent.then((isMade) => isMade && stayForReview()));
  else holding(sent.then((isMade) => (isMade || !form.dataset.draft) && Promise.all([reload(), refresh(true)])));
}

function moveOn(ids, leaves, sent) {
  const left = state.current;
  for (const row of leaves ? ids.map(rowOf) : []) {
    row?.classList.remove("kept");
    hide(row);
  }
  const next = neighbour(1) ?? (leaves ? neighbour(-1) : undefined);
  const go = (id) => (entries.delete(left), visit(id));
  if (neighbour(1) === undefined && hasMore()) return holding(showMore().then(() => go(neighbour(1) ?? next)));
  return next === undefined && !leaves ? holding(sent.then(() => reload())) : go(next);
}

async function stayForReview() {
  await Promise.all([reload(), refresh(true)]);
  if ($(".review", shown())) $("#toast .good")?.append(" The report stays on the screen, because the bot's comment still waits for review.");
}

function stay(button, sent) {
  button.disabled = true;
  rowOf(state.current)?.classList.add("kept");
  shown().focus({ preventScroll: true });
  entries.delete(state.current);
  sent.then(() => {
    button.disabled = false;
    catchUp();
  });
}

export async function undo() {
  await state.sending;
  const last = state.undoable.pop();
  if (last === null) return tell("That decision was not made. Press z again to undo the one before.", "warn");
  if (!last) return tell("There is nothing to undo here. Earlier decisions are under Decided.", "warn");
  const body = new URLSearchParams([["token", last.token], ...last.tokens.map((token) => ["undo", token])]);
  if (!(await send($("#inbox").dataset.decide, body, last.ids))) return;
  last.restoreDraft();
  for (const id of last.ids.length === 1 ? last.ids : []) hide(rowOf(id), false);
  await reload(last.ids.length === 1 ? last.ids[0] : state.current);
}

// Leaving would lose the decisions that have not gone yet.
addEventListener("beforeunload", (event) => unanswered > 1 && event.preventDefault());
