"""These pages show the handled reports as a list, one by one, and as CSV."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from functools import partial

from flask import Blueprint, Response, abort, g, request

from bot.actions.comments.unsent import unsent_comments
from bot.history.queries import Filters, History
from bot.inbox.entry import Entry
from bot.suggestions.case import Case, logged_case
from bot.web import checking
from bot.web.rendering import render
from bot.web.sheets import csv_header, csv_line
from bot.web.view import Section, section
from models.domain.reports import ReportId
from models.tasks.registry import TASKS

pages = Blueprint("history", __name__)

PAGE = 50
LAST_PAGE = 10**6
COLUMNS = ("report", "filed", "title", "component", "url", "handling", "decided_by", "comment")


@pages.get("/history")
def show() -> str:
    here, filters, page = section(), _filters(), min(max(request.args.get("page", 1, int), 1), LAST_PAGE)
    history = History(here.store.database, here.store.key)
    ids, counts = history.find(filters, PAGE, PAGE * (page - 1)), history.count(filters)
    more = counts[0] > PAGE * page
    return render("history", cases=_cases(here, ids), counts=counts, filters=asdict(filters), page=page, more=more)


@pages.get("/report")
def report() -> str:
    wanted = section().store.mirror.possible_ids(request.args.get("id", ""))
    cases = _cases(section(), wanted) or abort(404, "The bot has not handled that report.")
    triager = section().bot.triager(g.user)
    return render("case", case=cases[0], entry=Entry(section(), triager, cases[0].record))


@pages.get("/history.csv")
def export() -> Response:
    here = section()
    ids = History(here.store.database, here.store.key).find(_filters())
    return checking.export("triagist.csv", csv_header(_headings()), ids, partial(_lines, here))


def _cases(here: Section, ids: Sequence[ReportId]) -> list[Case]:
    """The history shows suggestions as they were logged, except those whose comment may still be posted."""
    rosters = dict.fromkeys((each.report for each in unsent_comments(here.store)), here.bot.roster())
    return [case for id in ids if (case := logged_case(here.store, here.renderer, id, rosters.get(id)))]


def _filters() -> Filters:
    return Filters(*(request.args.get(name, "") for name in Filters.__slots__))


def _lines(here: Section, ids: Sequence[ReportId]) -> Iterator[str]:
    for case in _cases(here, ids):
        with here.store.problems.isolating(case.id, "shown"):
            yield csv_line(_row(case))


def _headings() -> Iterator[str]:
    yield from COLUMNS
    for name, task in TASKS.items():
        yield from ((task.variable or name) + end for end in ("", "_silent_since", "_verdict", "_reciprocal_rank"))
        yield from ["owner"] if task.subject == "person" else []


def _row(case: Case) -> Iterator[object]:
    record = case.record
    yield from (case.id, datetime.fromtimestamp(record.report.created_at, UTC).isoformat(timespec="seconds"))
    yield from (record.title, record.component, record.url, case.action.state if case.action else case.handling)
    yield from (case.decisions[-1].who if case.decisions else None, case.comment)
    for name, task in TASKS.items():
        result = case.results.get(name)
        yield " ".join(str(named.label) for named in case.draft.of(name))
        yield from (case.rankings[name].silence, result.verdict, result.counted_rank) if result else [None] * 3
        if task.subject == "person":
            yield result and result.answer and case.person(result.answer).login
