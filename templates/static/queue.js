// The queue works as plain forms. This adds the keys, and sends the forms without leaving the page.

const entries = () => [...document.querySelectorAll(".entry")];
const boxes = () => [...document.querySelectorAll(".entry [name=seen][type=checkbox]")];
const current = () => document.activeElement.closest(".entry");

// While a decision is under way no other is taken, so that a second press cannot hit a comment not yet seen.
let busy = false;
let toastTimer;

function visit(entry) {
  entry?.focus({ preventScroll: true });
  entry?.scrollIntoView({ block: entry === entries()[0] ? "end" : "start" });
}

function move(step) {
  const all = entries();
  visit(current() ? all[all.indexOf(current()) + step] : all[0]);
}

function tell(nodes) {
  const toast = document.getElementById("toast");
  toast.replaceChildren(...nodes);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), toast.querySelector(".bad") ? 12000 : 3000);
}

function complain(text) {
  tell([Object.assign(document.createElement("p"), { className: "notice bad", textContent: text })]);
}

// Shows the queue as the server now has it, keeping the reviewer's place, selection and unsaved texts.
function show(page, sent) {
  const reports = entries().map((entry) => entry.dataset.report);
  const place = Math.max(entries().indexOf(sent.closest(".entry")), 0);
  const selected = new Set(boxes().filter((box) => box.checked).map((box) => box.value));
  const editing = entries().filter((entry) => entry.querySelector(".edit[open]") && !entry.contains(sent));
  tell(page.querySelectorAll("#said .notice"));
  for (const id of ["main", "pages"]) document.getElementById(id).replaceWith(page.getElementById(id));

  const byReport = new Map(entries().map((entry) => [entry.dataset.report, entry]));
  for (const entry of editing) byReport.get(entry.dataset.report)?.replaceWith(entry);
  for (const box of boxes()) box.checked = selected.has(box.value);
  const next = reports.slice(place).find((report) => byReport.has(report));
  visit(entries().find((entry) => entry.dataset.report === next) ?? entries()[0]);
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (busy) return;
  busy = true;
  try {
    const body = new URLSearchParams(new FormData(event.target, event.submitter));
    const response = await fetch(event.target.getAttribute("action"), { method: "POST", body });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (page.getElementById("said")) show(page, event.target);
    else complain(page.querySelector("[role=alert]")?.textContent ?? `The site answered ${response.status}.`);
  } catch {
    complain("The site cannot be reached. Reload the page to see what was decided.");
  } finally {
    busy = false;
  }
});

// The second click of a double click would land on the comment that has moved up.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
  if (event.target.id === "all") for (const box of boxes()) box.checked = event.target.checked;
});

function whileTyping(event) {
  const field = event.target;
  if (event.key === "Escape") {
    field.closest("details")?.removeAttribute("open");
    (current() ?? entries()[0])?.focus();
  } else if (event.key === "Enter" && (field.tagName === "INPUT" || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    if (!event.repeat) field.form.querySelector("[value=reject], [value=edit]").click();
  }
}

function use(control) {
  control?.closest("details")?.setAttribute("open", "");
  if (control?.matches("button, [type=checkbox]")) control.click();
  else control?.focus();
}

const EVERYWHERE = {
  j: () => move(1),
  k: () => move(-1),
  "*": () => use(document.getElementById("all")),
  A: () => use(document.querySelector("#several [value=approve]")),
  R: () => use(document.querySelector("#several [name=reason]")),
};

document.addEventListener("keydown", (event) => {
  if (event.target.matches("textarea, [name=reason]")) return whileTyping(event);
  if (event.ctrlKey || event.metaKey || event.altKey || (event.repeat && !"jk".includes(event.key))) return;
  const control = current()?.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!control && !Object.hasOwn(EVERYWHERE, event.key)) return;
  event.preventDefault();
  if (control) use(control);
  else EVERYWHERE[event.key]();
});

entries()[0]?.focus({ preventScroll: true });
