// This module keeps the entry on the screen up with the tracker and with colleagues.

import { restoreDrafts } from "./drafts.js";
import { $, all, fetchPart, make, shown, state, tell, withQuery } from "./page.js";

const TIME_TO_NOTICE = 1500; // After news, decisions are refused for this many milliseconds.
let news = {};

export const hasJustChanged = () => news.report === state.current && Date.now() - news.at < TIME_TO_NOTICE;

export async function catchUp() {
  await state.sending;
  const [entry, decisions] = [shown(), state.decisions];
  const header = $("header", entry);
  if (!header) return;
  const address = withQuery($("#inbox").dataset.entry, { id: entry.dataset.report, version: header.dataset.version });
  const page = await fetchPart(address).catch((error) => {
    if (error.status === 404) entry.replaceChildren(make("p", { className: "notice warn", textContent: error.message }));
  });
  const fresh = $("header", $(".entry", page ?? null) ?? null);
  if (!fresh || header !== $("header", shown()) || decisions !== state.decisions) return;
  for (const part of all("[data-live]", entry)) replace(part, $(`[data-live="${part.dataset.live}"]`, page));
  for (const input of all("[name=report]", entry)) if (input.value === header.dataset.token) input.value = fresh.dataset.token;
  if (fresh.dataset.news === header.dataset.news) return;
  news = { report: entry.dataset.report, at: Date.now() };
  tell("Someone else has just written on this report or changed it.", "warn");
}

// A part in which the triager is typing or choosing stays as it is, and open folds stay open.
function replace(part, fresh) {
  const isInUse = (each) => each === document.activeElement || each.checked !== each.defaultChecked || each.value !== each.defaultValue;
  if (!fresh || all("input:not([type=hidden]), textarea", part).some(isInUse)) return;
  const folds = (within) => all("details:not(.fetched *)", within);
  folds(part).forEach((old, place) => old.open && folds(fresh)[place]?.setAttribute("open", ""));
  const hadFocus = part.contains(document.activeElement);
  part.replaceWith(fresh);
  restoreDrafts(fresh);
  if (hadFocus) shown().focus({ preventScroll: true });
}

setInterval(() => document.hidden || state.holds || catchUp(), 5000);
