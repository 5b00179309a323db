// This module fills in the reply form, from saved replies and quotations, and previews it.

import { addToReply, saveDraft } from "./drafts.js";
import { $, all, fetchPart, shown, tell } from "./page.js";

const BLANK = /\{[\w ]+\}/;
let previewTimer;

export const replyForm = () => $(".reply", shown());
export const replyText = () => $("textarea", replyForm() ?? null)?.value.trim() ?? "";

export function focusReply() {
  ($("textarea", replyForm()) ?? $("[data-enter]", replyForm())).focus();
}

export function noteChange(form) {
  saveDraft(form);
  const preview = $(".preview", form);
  clearTimeout(previewTimer);
  if (preview) previewTimer = setTimeout(() => showPreview(form, preview), 250);
}

async function showPreview(form, preview) {
  const asForm = () => new URLSearchParams(new FormData(form));
  const body = asForm();
  const page = await fetchPart(preview.dataset.address, { method: "POST", body }).catch(() => null);
  if (page && String(body) === String(asForm())) preview.replaceChildren(...$(".fetched", page).childNodes);
}

// Add the text of a saved reply, a quotation or an unsent reply. A blank in it is selected, so that typing fills it.
export function insert({ insert: text, then, also, description }) {
  const form = replyForm();
  const box = $("textarea", form ?? null);
  if (!box) return;
  if (then !== undefined) removeUneditedReply(form, box);
  const written = box.value.trim() ? `${box.value.trimEnd()}\n\n` : "";
  box.value = written + text;
  if (then) $(`[name=then][value="${then}"]`, form).checked = true;
  if (also) addToReply(form, also, description);
  endFinding($(".saved input", form));
  box.focus();
  const blank = then !== undefined && BLANK.exec(text);
  const start = blank ? written.length + blank.index : box.value.length;
  box.setSelectionRange(start, blank ? start + blank[0].length : start);
  noteChange(form);
}

// If the draft is exactly a saved reply, remove its text and its settings, so that another can take its place.
function removeUneditedReply(form, box) {
  const saved = all(".saved [data-insert]", form).find((link) => link.dataset.insert.trim() === box.value.trim());
  if (!saved) return;
  box.value = "";
  $('[name=then][value=""]', form).checked = true;
  for (const each of all("[name=also]", form)) if (each.value === saved.dataset.also) each.parentNode.remove();
}

// While a reply is being written, taking a guess joins that reply and does not leave it behind.
export function joinToReply(button) {
  addToReply(replyForm(), button.value, button.ariaLabel);
  noteChange(replyForm());
  focusReply();
  tell(`Added to the reply: ${button.ariaLabel}. Nothing is sent until you send it.`, "warn");
}

// Saved replies whose title has the words are preferred to those whose text has them.
export function findSaved(field) {
  const words = field.value.toLowerCase().split(/\s+/);
  const items = all("li", field.parentNode);
  const having = (textOf) => items.filter((item) => words.every((word) => textOf($("a", item)).toLowerCase().includes(word)));
  const titled = having((link) => link.textContent);
  const found = titled.length ? titled : having((link) => link.dataset.insert);
  for (const item of items) {
    item.hidden = !found.includes(item);
    item.toggleAttribute("data-sure", item === found[0]);
  }
}

export function endFinding(field) {
  field.value = "";
  findSaved(field);
  field.parentNode.open = false;
}
