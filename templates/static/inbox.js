// The inbox works as plain forms and links. This adds the keys, and moves on without waiting for the server.
//
// A key acts on the entry that is on the screen, and each form names its own report. Decisions are sent one after
// another in the background. While the screen is about to change, keys wait their turn, so none is lost.

const $ = (selector, within = document) => within?.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const { entry: entryAddress, list: listAddress } = $("#inbox").dataset;
const AHEAD = 3;
const PROMPTS = "repdmlR";

const entries = new Map(); // This maps a report to a promise of its element, which gets `ready` on arrival.
const undoable = [];
const waitingKeys = [];
let current = $("#pane .entry")?.dataset.report;
let sending = Promise.resolve();
let decisions = 0;
let unsent = 0;
let holds = 0;
let pages = 1;
let toastTimer;

const rows = () => all("#rows li");
const rowOf = (id) => rows().find((row) => row.dataset.report === id);
const shown = () => $("#pane .entry");

function withQuery(address, name, value) {
  const url = new URL(address, location);
  url.searchParams.set(name, value);
  return url;
}

async function fetchPart(url) {
  const response = await fetch(url);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) throw new Error($("[role=alert]", page)?.textContent ?? `The site answered ${response.status}.`);
  return page;
}

function tell(text, kind = "good") {
  const status = $("#toast [role=status]");
  if (kind === "good") all(".good", status).forEach((old) => old.remove());
  status.append(Object.assign(document.createElement("p"), { className: `notice ${kind}`, textContent: text }));
  $("#undo").hidden = !undoable.length;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => {
    status.replaceChildren();
    $("#undo").hidden = true;
  }, 10000);
}

// If the problem is with another report than the one on the screen, the notice offers to show that one.
function complain(error, id = current) {
  tell(error instanceof TypeError ? "The site cannot be reached. Reload to see what was decided." : error.message, "bad");
  const show = Object.assign(document.createElement("button"), { className: "small", textContent: "Show it", onclick: () => reload(id) });
  if (id !== current) $("#toast [role=status]").lastChild.append(" ", show);
}

// Keys wait until this work is done. If it fails they are dropped, since they were meant for something not shown.
async function holding(work) {
  holds += 1;
  try {
    await work;
  } catch (error) {
    waitingKeys.length = 0;
    complain(error);
  }
  holds -= 1;
  while (!holds && waitingKeys.length) replay(waitingKeys.shift());
}

// Moving

function load(id) {
  if (!entries.has(id)) {
    const loading = fetchPart(withQuery(entryAddress, "id", id)).then((page) => (loading.ready = $(".entry", page)));
    loading.catch(() => entries.delete(id));
    entries.set(id, loading);
  }
  return entries.get(id);
}

function display(entry) {
  if (entry?.dataset.report !== current) return;
  shown()?.remove();
  $("#empty").hidden = Boolean(entry);
  if (!entry) return;
  $("#pane").prepend(entry);
  entry.focus({ preventScroll: true });
  if (entry.getBoundingClientRect().top < 0) entry.scrollIntoView();
  lookAhead();
}

function lookAhead() {
  const open = rows().filter((row) => !row.hidden);
  const place = open.indexOf(rowOf(current));
  for (const row of open.slice(place + 1, place + 1 + AHEAD)) load(row.dataset.report);
}

function visit(id) {
  current = id;
  for (const row of rows()) $("a", row).ariaCurrent = row.dataset.report === id ? "true" : null;
  const [row, list] = [rowOf(id), $("#rows")];
  if (row) list.scrollTop = row.offsetTop - list.clientHeight / 3;
  history.replaceState(null, "", withQuery(location.href, "id", id ?? ""));
  if (id === undefined || load(id).ready) return display(id && load(id).ready);
  shown()?.setAttribute("inert", "");
  const leaving = shown();
  return holding(load(id).then(display).finally(() => leaving?.removeAttribute("inert")));
}

function neighbour(step) {
  const order = step > 0 ? rows() : rows().reverse();
  return order.slice(order.indexOf(rowOf(current)) + 1).find((row) => !row.hidden)?.dataset.report;
}

function move(step) {
  const go = () => neighbour(step) !== undefined && visit(neighbour(step));
  if (go() !== false || step < 0 || !$("#paging [rel=next]")) return;
  pages += 1;
  holding(refresh(true).then(go));
}

// Rows that were handled elsewhere go, and new ones join at the end. The order never changes under the triager.
async function refresh(awaited = false) {
  const before = decisions;
  await sending;
  const page = await fetchPart(withQuery(listAddress, "pages", pages)).catch(() => null);
  if (!page || before !== decisions || (holds && !awaited)) return;
  const fresh = new Map(all("#rows li", page).map((row) => [row.dataset.report, row]));
  for (const row of rows()) {
    const id = row.dataset.report;
    const update = fresh.get(id);
    if (update && (update.textContent !== row.textContent || $("input", update)?.value !== $("input", row)?.value)) {
      $("a", update).ariaCurrent = $("a", row).ariaCurrent;
      row.replaceChildren(...update.childNodes);
      if (id !== current) entries.delete(id);
    }
    row.hidden = !update && id !== current;
    fresh.delete(id);
  }
  $("#rows").append(...fresh.values());
  for (const id of ["count", "returned", "paging"]) $(`#${id}`).replaceWith(page.getElementById(id));
  if (current === undefined && neighbour(1) !== undefined) visit(neighbour(1));
  lookAhead();
}

// Deciding

// Return a promise of whether the decision succeeded. `ids` are the reports that it concerns.
function send(address, body, ids) {
  const count = (decisions += 1);
  unsent += 1;
  const post = async () => {
    const response = await fetch(address, { method: "POST", body, headers: { Accept: "application/json" }, keepalive: true });
    const text = await response.text();
    const failure = () => $("[role=alert]", new DOMParser().parseFromString(text, "text/html"))?.textContent;
    const answer = text.startsWith("{") ? JSON.parse(text) : { problems: [failure() ?? `The site answered ${response.status}.`] };
    if (answer.undo?.length) undoable.push({ address, ids, tokens: answer.undo, token: body.get("token") });
    if (answer.said) tell(answer.said);
    if (response.status === 409 && ids.includes(current) && !body.has("text")) holding(reload());
    if (answer.problems.length) throw new Error(answer.problems.join(" "));
    return true;
  };
  sending = sending.then(post).catch((error) => complain(error, ids.length === 1 ? ids[0] : undefined));
  sending = sending.then((well) => {
    unsent -= 1;
    if (!well && undoable.at(-1)?.ids !== ids && !body.has("undo")) undoable.push(null);
    for (const id of ids) if (id !== current) entries.delete(id);
    for (const id of ids) if (!well && rowOf(id)) rowOf(id).hidden = false;
    setTimeout(() => count === decisions && refresh(), 300);
    return well;
  });
  return sending;
}

function reload(id = current) {
  entries.delete(id);
  return id === undefined ? undefined : visit(id);
}

function decide(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  const named = ["report", "seen", "undo"].flatMap((name) => body.getAll(name));
  const ids = named.map((value) => String(JSON.parse(value)[0]));
  const sent = send(form.getAttribute("action"), body, ids);
  const leaves = !body.has("seen") || new URL(location).searchParams.get("view") === "waiting";
  if (form.dataset.then === "next") {
    const [left, next] = [current, neighbour(1) ?? (leaves ? neighbour(-1) : undefined)];
    const more = neighbour(1) === undefined && $("#paging [rel=next]");
    if (leaves && rowOf(left)) rowOf(left).hidden = true;
    if (more) {
      pages += 1;
      return holding(refresh(true).then(() => (entries.delete(left), visit(neighbour(1) ?? next))));
    }
    if (next === undefined && !leaves) return holding(sent.then(() => reload()));
    entries.delete(left);
    visit(next);
  } else if (form.dataset.then === "stay") {
    button.disabled = true;
    shown().focus({ preventScroll: true });
    entries.delete(current);
    sent.then(() => (button.disabled = false));
  } else {
    holding(sent.then((well) => (well || !body.has("text")) && Promise.all([reload(), refresh(true)])));
  }
}

async function undo() {
  await sending;
  const last = undoable.pop();
  if (last === null) return tell("That decision was not made. Press z again to undo the one before.", "warn");
  if (!last) return tell("There is nothing to undo here. Earlier decisions are under Decided.", "warn");
  const body = new URLSearchParams([["token", last.token], ...last.tokens.map((token) => ["undo", token])]);
  if (!(await send(last.address, body, last.ids))) return;
  const id = last.ids.length === 1 ? last.ids[0] : current;
  if (rowOf(id)) rowOf(id).hidden = false;
  await reload(id);
}

// During a search the focus stays in the field, so that whatever is typed next is text.

const choicesOf = (field) => field.form.nextElementSibling;

async function search(field) {
  const text = field.value;
  if (field.dataset.found === text) return;
  const page = await fetchPart(withQuery(field.form.dataset.choices, "text", text));
  if (field.value !== text || field.dataset.found === text) return;
  field.dataset.found = text;
  choicesOf(field).replaceChildren(...page.body.childNodes);
}

function endSearch(field) {
  field.value = "";
  delete field.dataset.found;
  choicesOf(field).replaceChildren();
}

function highlight(field, step) {
  const items = all("li", choicesOf(field));
  const next = items[items.findIndex((item) => "sure" in item.dataset) + step];
  for (const item of next ? items : []) item.toggleAttribute("data-sure", item === next);
}

// Enter takes the highlighted match: an exact or a sole one, or the one that the arrows went to.
function choose(field) {
  const sure = $("[data-sure] button", choicesOf(field));
  if (!sure) return tell($("li button", choicesOf(field)) ? "Pick one with the arrows, or type more." : "Nothing matches.", "warn");
  all("#toast .warn").forEach((hint) => hint.remove());
  sure.click();
  endSearch(field);
}

// Keys

function use(control) {
  if (!control.matches("summary")) control.closest("details")?.setAttribute("open", "");
  if (control.matches("button, summary, [type=checkbox]")) control.click();
  else control.focus();
}

// A comparison that was open from the start is shown first, since it may be off the screen.
function compareNext() {
  const comparisons = all(".comparison", shown());
  const open = comparisons.findIndex((each) => each.open);
  const next = comparisons[(open + (open < 0 || shown().dataset.compared ? 1 : 0)) % comparisons.length];
  shown().dataset.compared = "yes";
  for (const each of comparisons) each.open = each === next;
  next?.scrollIntoView();
}

const COMMANDS = {
  j: () => move(1),
  k: () => move(-1),
  z: () => holding(undo()),
  x: () => $("input", rowOf(current) ?? null)?.click(),
  v: () => shown() && compareNext(),
};

// The next two functions return whether they handled the key.
function whileTyping(field, { key, ctrlKey, metaKey }) {
  const searching = field.closest(".search");
  if (key === "Escape" || (key === "Enter" && field.closest("#sink"))) {
    if (searching) endSearch(field);
    field.closest(".edit")?.removeAttribute("open");
    field.blur();
    shown()?.focus({ preventScroll: true });
  } else if (searching && key === "Enter") holding(search(field).then(() => choose(field)));
  else if (searching && /Arrow(Up|Down)/.test(key)) holding(search(field).then(() => highlight(field, key === "ArrowUp" ? -1 : 1)));
  else if (key === "Enter" && (field.matches("input") || ctrlKey || metaKey)) $("[data-enter]", field.form).click();
  else return false;
  return true;
}

function command({ key, repeat }) {
  const selector = `[data-key="${CSS.escape(key)}"]`;
  const control = $(selector, shown() ?? null) ?? $(selector, $("#side"));
  if (repeat && !"jk".includes(key)) return false;
  if (control?.checkVisibility() || control?.closest(".edit")) use(control);
  else if (Object.hasOwn(COMMANDS, key)) COMMANDS[key]();
  else if (PROMPTS.includes(key)) Object.assign($("#sink input"), { value: "" }).focus(); // The next keys are text, not commands.
  else if (/^[1-9uiog]$/.test(key) && shown() && !$(".guesses button")) tell($("#destination").textContent, "warn");
  else return false;
  return true;
}

const isField = (element) => element.matches("textarea, input:not([type=checkbox])");

function replay(event) {
  const field = document.activeElement;
  if (!isField(field)) return command(event);
  if (whileTyping(field, event)) return;
  if (event.key === "Backspace") field.value = field.value.slice(0, -1);
  else if (event.key === "Enter" || [...event.key].length === 1) field.value += event.key === "Enter" ? "\n" : event.key;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

document.addEventListener("keydown", (event) => {
  const field = document.activeElement;
  const shortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (event.isComposing || field.matches("select") || (shortcut && event.key !== "Enter")) return;
  if (holds && /^(.|Enter|Escape|Backspace|ArrowUp|ArrowDown)$/u.test(event.key)) {
    event.preventDefault();
    if (!event.repeat) waitingKeys.push(event);
  } else if (event.repeat && event.key === "Enter" && !field.matches("textarea")) event.preventDefault();
  else if (isField(field) ? whileTyping(field, event) : command(event)) event.preventDefault();
});

document.addEventListener("submit", (event) => {
  if (event.target.matches(".filters")) return;
  event.preventDefault();
  if (event.target.matches(".search")) whileTyping($("[name=text]", event.target), { key: "Enter" });
  else decide(event.target, event.submitter);
});

document.addEventListener("input", (event) => {
  const field = event.target;
  if (!field.closest(".search") || field.dataset.found === field.value) return;
  delete field.dataset.found;
  choicesOf(field).replaceChildren();
  search(field).catch(() => {});
});

document.addEventListener("click", (event) => {
  const [button, link] = [event.target.closest("button"), event.target.closest("#rows a")];
  if (button && event.detail > 1 && !button.dataset.move) event.preventDefault(); // A double click would hit the next report.
  else if (button?.dataset.move) move(Number(button.dataset.move));
  else if (button?.id === "undo") holding(undo());
  else if (event.target.id === "all") for (const box of all("#rows input")) box.checked = event.target.checked && !box.parentNode.hidden;
  else if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    visit(link.parentNode.dataset.report);
  }
});

document.addEventListener("toggle", (event) => {
  const link = event.target.open && $(":scope > .lazy", event.target);
  if (link) fetchPart(link.href).then((page) => link.replaceWith($(".compared", page) ?? link), complain);
}, true);

// Leaving would lose the decisions that have not gone yet.
addEventListener("beforeunload", (event) => unsent > 1 && event.preventDefault());

document.body.classList.add("scripting");
if (shown()) entries.set(current, Object.assign(Promise.resolve(shown()), { ready: shown() }));
shown()?.focus({ preventScroll: true });
lookAhead();
setInterval(() => document.hidden || refresh(), 15000);
