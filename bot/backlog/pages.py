"""The backlog page starts a ranking, and shows each finding with its report's entry."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from flask import Blueprint, Response, redirect, request
from flask.typing import ResponseReturnValue

from bot.actions.decided import LoggedDecision
from bot.actions.triager import Triager
from bot.backlog.findings import CSV_HEADER, NamedFinding, as_csv, current_findings, name_findings
from bot.backlog.queries import Backlog, Finding
from bot.backlog.ranking import rank_backlog
from bot.inbox.deciding import carry_out, reports_as_seen
from bot.inbox.panes import render_entry, render_panes, render_rows
from bot.inbox.returned import RETURNED_SECONDS
from bot.web import checking
from bot.web.rendering import address
from bot.web.view import Section, section
from models.domain.reports import ReportId

pages = Blueprint("backlog", __name__)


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


@pages.post("/backlog")
def start() -> ResponseReturnValue:
    section().store.update(backlog_asked_at=section().store.now())
    _resume_ranking(section())
    return redirect(address("backlog.show"), 303)


@pages.post("/backlog/dismiss")
def dismiss() -> ResponseReturnValue:
    def read_form(triager: Triager) -> list[Callable[[], LoggedDecision]]:
        return [partial(triager.dismiss_finding, id, request.form["finding"][:300]) for id, _ in reports_as_seen()]

    return carry_out(read_form)


@pages.get("/backlog.csv")
def export() -> Response:
    store, roster = section().store, section().bot.roster()
    findings = _of_kind(current_findings(store, roster))
    return checking.export("backlog.csv", CSV_HEADER, findings, lambda some: as_csv(name_findings(store, roster, some)))


def _kind() -> str:
    return request.args.get("kind") or "all"


def _of_kind(findings: list[Finding]) -> list[Finding]:
    return [each for each in findings if _kind() in ("all", each.kind)]


def _list_values() -> dict[str, Any]:
    here, store = section(), section().store
    asked_at = store.state.backlog_asked_at
    done, left = Backlog(store).progress(asked_at or store.now())
    if asked_at and left:
        _resume_ranking(here)
    findings = current_findings(store, here.bot.roster())
    return {
        "findings": {each.report: each for each in _of_kind(findings)},
        "counts": Counter(each.kind for each in findings),
        "came_back": {each.report for each in store.actions.returned(store.now() - RETURNED_SECONDS)},
        "login_of": store.mirror.login_of,
        "done": done,
        "left": left,
        "seconds_left": left * (store.now() - asked_at) / done if asked_at and done else None,
    }


def _entry_values() -> dict[str, Any]:
    return {"filter": {"kind": _kind()}, "home": "backlog.show", "finding_on": _finding_on}


def _finding_on(id: ReportId) -> NamedFinding | None:
    store, roster = section().store, section().bot.roster()
    return next(name_findings(store, roster, current_findings(store, roster, id)), None)


def _resume_ranking(here: Section) -> None:
    here.work_in_background("ranking the backlog", lambda: rank_backlog(here.store, here.bot.roster(), here.consult))
