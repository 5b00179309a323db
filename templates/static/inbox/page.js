// The other modules share these helpers and this state. The page works as plain forms and links without any of them.

export const $ = (selector, within = document) => within?.querySelector(selector);
export const all = (selector, within = document) => [...(within?.querySelectorAll(selector) ?? [])];
export const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
export const shown = () => $("#pane .entry") ?? null;
export const isField = (element) => element.matches("textarea, input:not([type=checkbox], [type=radio])");

export const state = {
  current: shown()?.dataset.report, // This report is on the screen, or is about to be.
  sending: Promise.resolve(), // This settles once the server has answered every decision so far.
  decisions: 0,
  holds: 0, // Keys wait while this many pieces of work are under way.
  undoable: [], // A decision that was not made is null here.
};

export function withQuery(address, values) {
  const url = new URL(address, location);
  for (const [name, value] of Object.entries(values)) {
    if (value === undefined) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  return url;
}

export const parse = (html) => new DOMParser().parseFromString(html, "text/html");

export async function fetchPart(url, options) {
  const response = await fetch(url, options);
  const page = parse(await response.text());
  if (response.ok) return page;
  const message = $("[role=alert]", page)?.textContent ?? `The site answered ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

let toastTimer;

export function hideToast() {
  $("#toast [role=status]").replaceChildren();
  $("#undo").hidden = true;
}

// Return the notice. It takes the place of earlier ones, except those that report a failure.
export function tell(text, kind = "good") {
  const [status, notice] = [$("#toast [role=status]"), make("p", { className: `notice ${kind}`, textContent: text })];
  all(".good, .warn", status).forEach((old) => old.remove());
  status.append(notice);
  $("#undo").hidden = !state.undoable.length;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(hideToast, 10000);
  return notice;
}

export function complain(error) {
  return tell(error instanceof TypeError ? "The site cannot be reached. Reload to see what was decided." : error.message, "bad");
}

export const waitingKeys = []; // Each of these is a function that replays one key.

// Keys wait until this work is done. If it fails they are dropped, since they were meant for something not shown.
export async function holding(work) {
  state.holds += 1;
  try {
    await work;
  } catch (error) {
    waitingKeys.length = 0;
    complain(error);
  }
  state.holds -= 1;
  while (!state.holds && waitingKeys.length) waitingKeys.shift()();
}
