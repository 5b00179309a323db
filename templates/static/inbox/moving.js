// This module moves between reports without waiting for the server, and keeps the list current.

import { restoreDrafts } from "./drafts.js";
import { $, all, fetchPart, holding, shown, state, withQuery } from "./page.js";
import { catchUp } from "./updating.js";

const AHEAD = 3;
const { entry: entryAddress, list: listAddress } = $("#inbox").dataset;
let pages = Number($("#inbox").dataset.pages);

export const entries = new Map(); // This maps a report to a promise of its element, which gets `ready` on arrival.

const rows = () => all("#rows li");
export const rowOf = (id) => rows().find((row) => row.dataset.report === id) ?? null;
export const hasMore = () => Boolean($("#paging [rel=next]"));

// A row that is off the screen is never selected.
export function hide(row, isHidden = true) {
  if (row) row.hidden = isHidden;
  if (isHidden) all("input", row).forEach((box) => (box.checked = false));
}

function load(id) {
  if (!entries.has(id)) {
    const loading = fetchPart(withQuery(entryAddress, { id })).then((page) => {
      loading.at = Date.now();
      return (loading.ready = $(".entry", page));
    });
    loading.catch(() => entries.delete(id));
    entries.set(id, loading);
  }
  return entries.get(id);
}

function display(entry) {
  if (entry?.dataset.report !== state.current) return;
  shown()?.remove();
  $("#empty").hidden = Boolean(entry);
  if (!entry) return;
  $("#pane").prepend(entry);
  restoreDrafts(entry);
  entry.focus({ preventScroll: true });
  if (entry.getBoundingClientRect().top < 0) entry.scrollIntoView();
  if (!(Date.now() - entries.get(state.current)?.at < 2000)) catchUp();
  lookAhead();
}

function lookAhead() {
  const open = rows().filter((row) => !row.hidden);
  const place = open.indexOf(rowOf(state.current));
  for (const row of open.slice(place + 1, place + 1 + AHEAD)) load(row.dataset.report);
}

// The address names the next report too, so that a reload finds the place even if this one has left the list.
function markPlace() {
  const [row, list] = [rowOf(state.current), $("#rows")];
  for (const each of rows()) $("a", each).ariaCurrent = each === row ? "true" : null;
  if (row) list.scrollTop = row.offsetTop - list.clientHeight / 3;
  const before = row ? (neighbour(1) ?? "end") : undefined;
  history.replaceState(null, "", withQuery(location.href, { id: state.current, before, saved: undefined, quote: undefined }));
}

export function visit(id) {
  state.current = id;
  markPlace();
  if (id === undefined || load(id).ready) return display(id && load(id).ready);
  const leaving = shown();
  leaving?.setAttribute("inert", "");
  return holding(load(id).then(display).finally(() => leaving?.removeAttribute("inert")));
}

export function reload(id = state.current) {
  entries.delete(id);
  return id === undefined ? undefined : visit(id);
}

export function neighbour(step) {
  const order = step > 0 ? rows() : rows().reverse();
  return order.slice(order.indexOf(rowOf(state.current)) + 1).find((row) => !row.hidden)?.dataset.report;
}

export function showMore() {
  pages += 1;
  return refresh(true);
}

export function move(step) {
  const go = () => neighbour(step) !== undefined && visit(neighbour(step));
  if (go() === false && step > 0 && hasMore()) holding(showMore().then(go));
}

// Rows that were handled elsewhere go, and new ones join at the end. The order never changes under the triager,
// and a row that they have only labelled or moved stays, so that they can come back to it.
export async function refresh(awaited = false) {
  const before = state.decisions;
  await state.sending;
  const id = rows().findLast((row) => !row.hidden)?.dataset.report;
  const page = await fetchPart(withQuery(listAddress, { pages, id })).catch(() => null);
  if (!page || before !== state.decisions || (state.holds && !awaited)) return;
  pages = Math.max(pages, Number($("#listed", page).dataset.pages));
  const fresh = new Map(all("#rows li", page).map((row) => [row.dataset.report, row]));
  for (const row of rows()) {
    const id = row.dataset.report;
    if (fresh.has(id)) update(row, fresh.get(id));
    else $("input", row)?.remove();
    hide(row, !fresh.delete(id) && id !== state.current && !row.classList.contains("kept"));
  }
  $("#rows").append(...fresh.values());
  for (const id of ["count", "returned", "paging"]) $(`#${id}`).replaceWith(page.getElementById(id));
  if (state.current === undefined && neighbour(1) !== undefined) visit(neighbour(1));
  lookAhead();
}

function update(row, fresh) {
  const isSameComment = $("input", fresh)?.value === $("input", row)?.value;
  if (isSameComment && fresh.textContent === row.textContent) return;
  $("a", fresh).ariaCurrent = $("a", row).ariaCurrent;
  if (isSameComment) $("a", row).replaceWith($("a", fresh));
  else row.replaceChildren(...fresh.childNodes);
  if (row.dataset.report !== state.current) entries.delete(row.dataset.report);
}

export function start() {
  const entry = shown();
  if (entry) {
    entries.set(state.current, Object.assign(Promise.resolve(entry), { ready: entry, at: Date.now() }));
    markPlace();
    restoreDrafts(entry);
    entry.focus({ preventScroll: true });
  }
  lookAhead();
  setInterval(() => document.hidden || refresh(), entry ? 15000 : 3000);
}
