// This module keeps unsent text in the browser, so that it survives moving away and reloading.

import { $, all, make } from "./page.js";

const KEPT_FOR = 14 * 24 * 3600 * 1000;
const PREFIX = "triagist draft ";

export const keyOf = (id, name) => `${PREFIX}${$("#inbox").dataset.drafts} ${id} ${name}`;
const keyOfForm = (form) => keyOf(form.closest(".entry").dataset.report, form.dataset.draft);

export function saveDraft(form) {
  const box = $("textarea", form);
  const draft = {
    text: box?.value,
    then: $("[name=then]:checked", form)?.value,
    also: all("[name=also]:checked", form).map((each) => [each.value, each.parentNode.textContent]),
    at: Date.now(),
  };
  if (box?.value === box?.defaultValue && !draft.also.length) localStorage.removeItem(keyOfForm(form));
  else localStorage.setItem(keyOfForm(form), JSON.stringify(draft));
}

// Forget the form's draft, so that it cannot be sent twice. Return a function that brings it back.
export function takeDraft(form) {
  const key = keyOfForm(form);
  const draft = localStorage.getItem(key);
  localStorage.removeItem(key);
  return () => draft && localStorage.setItem(key, draft);
}

export function restoreDrafts(within) {
  const stranded = $(".stranded", within);
  const text = stranded && JSON.parse(localStorage.getItem(keyOf(within.dataset.report, "reply")))?.text;
  if (text) [$("pre", stranded).textContent, stranded.hidden] = [text, false];
  for (const form of all("[data-draft]", within)) {
    const [draft, box] = [JSON.parse(localStorage.getItem(keyOfForm(form))), $("textarea", form)];
    if (!draft) continue;
    if (box) box.value = draft.text;
    box?.closest("details")?.setAttribute("open", "");
    for (const radio of all("[name=then]", form)) radio.checked = radio.value === draft.then;
    for (const [value, description] of draft.also) addToReply(form, value, description);
    form.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

// Make another action part of the reply's decision. `value` is its kind and its value, as JSON.
export function addToReply(form, value, description) {
  for (const old of all("[name=also]", form)) if (JSON.parse(old.value)[0] === JSON.parse(value)[0]) old.parentNode.remove();
  const label = make("label", { className: "check" });
  label.append(make("input", { type: "checkbox", name: "also", value, checked: true }), description);
  $(".also", form).append(label);
}

for (const key of Object.keys(localStorage).filter((each) => each.startsWith(PREFIX))) {
  if (Date.now() - JSON.parse(localStorage.getItem(key)).at > KEPT_FOR) localStorage.removeItem(key);
}
