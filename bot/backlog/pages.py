"""The backlog page shows each finding with its report's entry, and has out-of-date rankings renewed meanwhile."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any
from zlib import crc32

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue

from bot.actions.decided import LoggedDecision
from bot.actions.triager import Triager
from bot.backlog.evidence import Finding
from bot.backlog.findings import current_findings
from bot.backlog.ranking import fresh_since, rank_backlog
from bot.backlog.showing import CSV_HEADER, ShownFinding, as_csv, show_findings
from bot.inbox.deciding import carry_out, reports_as_seen
from bot.inbox.entry import Entry
from bot.inbox.panes import render_entry, render_panes, render_rows
from bot.inbox.returned import RETURNED_SECONDS
from bot.web import checking
from bot.web.view import section
from models.domain.changes import spoken_name
from models.domain.reports import ReportId

pages = Blueprint("backlog", __name__)

MOST_DISMISSED = 10


@pages.get("/backlog")
def show() -> str:
    values = _list_values()
    return render_panes("backlog", list(values["findings"]), values | _entry_values())


@pages.get("/backlog/list")
def rows() -> str:
    values = _list_values()
    return render_rows("findings", list(values["findings"]), values | _entry_values())


@pages.get("/backlog/entry")
def entry() -> ResponseReturnValue:
    return render_entry(**_entry_values())


@pages.post("/backlog/dismiss")
def dismiss() -> ResponseReturnValue:
    def read_form(triager: Triager) -> list[Callable[[], LoggedDecision]]:
        names = [each[:300] for each in request.form.getlist("finding")[:MOST_DISMISSED]]
        return [partial(triager.dismiss_findings, id, names) for id, _ in reports_as_seen()]

    return carry_out(read_form)


@pages.get("/backlog.csv")
def export() -> Response:
    store, roster = section().store, section().bot.roster()

    def lines(some: Sequence[list[Finding]]) -> Iterator[str]:
        return as_csv(show_findings(store, roster, each) for each in some)

    return checking.export("backlog.csv", CSV_HEADER, list(_of_kind(current_findings(store, roster)).values()), lines)


def _kind() -> str:
    return request.args.get("kind") or "all"


def _of_kind(findings: dict[ReportId, list[Finding]]) -> dict[ReportId, list[Finding]]:
    return {id: found for id, found in findings.items() if _kind() in ("all", found[0].kind)}


def _list_values() -> dict[str, Any]:
    here, store = section(), section().store
    done, left = store.backlog.progress(fresh_since(store))
    if left:
        here.work_in_background("ranking the backlog", lambda: rank_backlog(store, here.bot.roster(), here.consult))
    findings = current_findings(store, here.bot.roster())
    return {
        "findings": _of_kind(findings),
        "counts": Counter(first.kind for first, *_ in findings.values()),
        "came_back": {each.report for each in store.actions.returned(store.now() - RETURNED_SECONDS)},
        "suggested": _suggested,
        "done": done,
        "left": left,
    }


def _suggested(finding: Finding) -> object:
    """Return the name of the change, report or person that a row of the list points to."""
    mirror = section().store.mirror
    if change := finding.change and mirror.merged.get(finding.change):
        return spoken_name(change)
    return mirror.login_of(str(finding.key)) if finding.kind == "owner" else finding.key or ""


def _entry_values() -> dict[str, Any]:
    store, roster = section().store, section().bot.roster()

    @cache
    def findings_on(id: ReportId) -> list[ShownFinding]:
        return show_findings(store, roster, current_findings(store, roster, id).get(id, []))

    def version_of(entry: Entry) -> str:
        return f"{entry.version}-{crc32(ascii([each.finding for each in findings_on(entry.id)]).encode())}"

    return {"filter": {"kind": _kind()}, "home": "backlog.show", "findings_on": findings_on, "version_of": version_of}
