// This module starts the script, and turns keys and clicks into commands.
//
// A key acts on the entry that is on the screen. While the screen is about to change, keys wait, so none is lost.

import { decide, undo } from "./deciding.js";
import { move, rowOf, showMore, start, visit } from "./moving.js";
import { $, all, complain, fetchPart, hideToast, holding, isField, shown, state, tell, waitingKeys } from "./page.js";
import { endFinding, findSaved, focusReply, insert, noteChange } from "./replying.js";
import { choose, clearChoices, endSearch, highlight, search } from "./searching.js";

// Text follows these keys. Where one does not apply, that text goes into a field that ignores it.
const START_A_LINE = "rpdmlR/";
const START_A_TEXT = "ecbtfqwy";

function use(control) {
  if (!control.matches("summary")) control.closest("details")?.setAttribute("open", "");
  if (control.matches("a, button, summary, [type=checkbox], [type=radio]")) control.click();
  else control.focus();
  if (control.matches("[type=radio]")) focusReply();
  if (control.matches(".saved input")) findSaved(control);
}

function compareNext() {
  const comparisons = all(".comparison", shown());
  const next = comparisons[comparisons.findIndex((each) => each.open) + 1];
  for (const each of comparisons) each.open = each === next;
  (next ?? shown())?.scrollIntoView();
}

function toggleFolds() {
  const folds = all(".thread details, .weak", shown());
  const open = folds.some((each) => !each.open);
  for (const each of folds) each.open = open;
}

const COMMANDS = {
  j: () => move(1),
  k: () => move(-1),
  z: () => holding(undo()),
  x: () => $("input", rowOf(state.current))?.click(),
  v: compareNext,
  h: toggleFolds,
  ".": () => $("#latest")?.scrollIntoView(),
};

function leave(field) {
  if (field.closest(".search")) endSearch(field);
  if (field.closest(".saved")) endFinding(field);
  if (field.closest(".edit") && field.value === field.defaultValue) field.closest(".edit").open = false;
  field.blur();
  shown()?.focus({ preventScroll: true });
}

// The next three functions return whether they handled the key.
function whileTyping(field, { key, ctrlKey, metaKey }) {
  const submits = key === "Enter" && (ctrlKey || metaKey || !field.matches("textarea, [data-multiline]"));
  const step = { ArrowUp: -1, ArrowDown: 1 }[key];
  const withChoices = (then) => (field.closest(".search") ? holding(search(field).then(then)) : then());
  if (key === "Escape" || (submits && field.closest("#sink"))) leave(field);
  else if (field.closest(".search, .saved") && submits) withChoices(() => choose(field));
  else if (field.closest(".search, .saved") && step) withChoices(() => highlight(field, step));
  else if (submits) $("[data-enter]", field.form).click();
  else return false;
  return true;
}

// After the key for closing, a digit picks the reason. Any other character starts the reply, and leaves it unpicked.
function whileChoosingReason(reasons, { key }) {
  const radio = $(`[data-reason="${CSS.escape(key)}"]`, reasons);
  if (radio) use(radio);
  else if (key === "Escape") leave(reasons);
  else if ([...key].length === 1) {
    all("[name=then]", reasons.closest("form")).forEach((each) => (each.checked = false));
    const box = $("textarea", reasons.closest("form"));
    box?.focus();
    if (box) document.execCommand("insertText", false, key);
  } else return false;
  return true;
}

function command({ key, repeat, ctrlKey, metaKey }) {
  if (repeat && !"jk".includes(key)) return false;
  const sends = key === "Enter" && (ctrlKey || metaKey);
  const selector = sends ? ".reply [data-enter]" : `[data-key="${CSS.escape(key)}"]`;
  const control = $(selector, shown()) ?? all(selector).find((each) => each.checkVisibility());
  if (control) use(control);
  else if (Object.hasOwn(COMMANDS, key)) COMMANDS[key]();
  else if (key.length === 1 && (START_A_LINE + START_A_TEXT).includes(key)) {
    $("#sink input").toggleAttribute("data-multiline", START_A_TEXT.includes(key));
    Object.assign($("#sink input"), { value: "" }).focus();
  } else if (/^[1-9uiog]$/.test(key) && shown() && !$(".guesses button")) tell($("#destination").textContent, "warn");
  else return false;
  return true;
}

function handle(event) {
  const focused = document.activeElement;
  if (focused.matches(".reasons")) return whileChoosingReason(focused, event);
  return isField(focused) ? whileTyping(focused, event) : command(event);
}

const isShortcut = (event) => (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
const isSelectAll = (event) => (event.ctrlKey || event.metaKey) && event.key === "a";
const EDITS = { Backspace: ["delete"], Delete: ["forwardDelete"], Enter: ["insertLineBreak"] };
const STEPS = {
  ArrowLeft: ["backward", "character"],
  ArrowRight: ["forward", "character"],
  ArrowUp: ["backward", "line"],
  ArrowDown: ["forward", "line"],
  Home: ["backward", "lineboundary"],
  End: ["forward", "lineboundary"],
};

// The browser does not act on a key that has waited, so this does what it would have done in a field.
function replay(event) {
  const { key } = event;
  const field = isField(document.activeElement) ? document.activeElement : null;
  if (isSelectAll(event)) return field?.select();
  if (handle(event) || !field || (key === "Enter" && !field.matches("textarea"))) return;
  if (key in STEPS) getSelection().modify(event.shiftKey ? "extend" : "move", ...STEPS[key]);
  else if (key !== "Escape") document.execCommand(...(EDITS[key] ?? ["insertText", false, key]));
}

document.addEventListener("keydown", (event) => {
  const focused = document.activeElement;
  const isOurs = !isShortcut(event) || event.key === "Enter" || (state.holds && isSelectAll(event));
  if (event.isComposing || focused.matches("select") || !isOurs) return;
  if (state.holds && ([...event.key].length === 1 || event.key === "Escape" || event.key in EDITS || event.key in STEPS)) {
    event.preventDefault();
    if (!event.repeat) waitingKeys.push(() => replay(event));
  } else if (event.repeat && event.key === "Enter" && (isShortcut(event) || !focused.matches("textarea"))) event.preventDefault();
  else if (handle(event)) event.preventDefault();
});

document.addEventListener("paste", (event) => {
  if (!state.holds) return;
  event.preventDefault();
  const text = event.clipboardData.getData("text");
  waitingKeys.push(() => isField(document.activeElement) && document.execCommand("insertText", false, text));
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches(".search, [data-then]")) return;
  event.preventDefault();
  if (form.matches(".search")) whileTyping($("[name=text]", form), { key: "Enter" });
  else decide(form, event.submitter);
});

document.addEventListener("input", ({ target: field }) => {
  if (field.closest("[data-draft]")) noteChange(field.closest("form"));
  if (field.matches(".saved input")) findSaved(field);
  if (!field.closest(".search") || field.dataset.found === field.value) return;
  clearChoices(field);
  search(field).catch(() => {});
});

document.addEventListener("click", (event) => {
  const within = (selector) => event.target.closest(selector);
  const button = within("button");
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (button && event.detail > 1 && !button.dataset.move) event.preventDefault(); // A double click would hit the next report.
  else if (button?.dataset.move) move(Number(button.dataset.move));
  else if (button?.id === "undo") holding(undo());
  else if (within("#toast [role=status]")) hideToast();
  else if (event.target.id === "all") for (const box of all("#rows li:not([hidden]) input")) box.checked = event.target.checked;
  else if (within("[data-insert], #rows a, #paging [rel=next]")) {
    event.preventDefault();
    if (within("[data-insert]")) insert(within("[data-insert]").dataset);
    else if (within("#paging")) holding(showMore());
    else visit(within("li").dataset.report);
  }
});

document.addEventListener("toggle", (event) => {
  const link = event.target.open && $(":scope > .lazy", event.target);
  if (link) fetchPart(link.href).then((page) => link.replaceWith($(".compared, .fetched", page) ?? link), complain);
}, true);

document.body.classList.add("scripting");
start();
