// During a search the focus stays in the field, so that whatever is typed next is text.

import { $, all, fetchPart, tell, withQuery } from "./page.js";

const choicesOf = (field) => field.closest(".saved") ?? field.form.nextElementSibling;

export async function search(field) {
  const text = field.value;
  if (field.dataset.found === text) return;
  const page = await fetchPart(withQuery(field.form.dataset.choices, { text }));
  if (field.value !== text || field.dataset.found === text) return;
  field.dataset.found = text;
  choicesOf(field).replaceChildren(...page.body.childNodes);
}

export function clearChoices(field) {
  delete field.dataset.found;
  choicesOf(field).replaceChildren();
}

export function endSearch(field) {
  field.value = "";
  clearChoices(field);
}

export function highlight(field, step) {
  const items = all("li:not([hidden])", choicesOf(field));
  const next = items[items.findIndex((item) => "sure" in item.dataset) + step];
  for (const item of next ? items : []) item.toggleAttribute("data-sure", item === next);
}

// Enter takes the highlighted match: an exact or a sole one, or the one that the arrows went to.
export function choose(field) {
  const control = "li:not([hidden]) :is(button, [data-insert])";
  const sure = all(control, choicesOf(field)).find((each) => each.closest("[data-sure]"));
  if (!sure) return tell($(control, choicesOf(field)) ? "Pick one with the arrows, or type more." : "Nothing matches.", "warn");
  all("#toast [role=status] .warn").forEach((hint) => hint.remove());
  sure.click();
  if (field.closest(".search")) endSearch(field);
}
