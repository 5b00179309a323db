"""The inbox and the backlog both show a list beside one report's entry. This module renders those two panes."""

from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import Any

from flask import abort, g, request
from flask.typing import ResponseReturnValue

from adapters.tracker import Record
from bot.inbox.entry import Entry
from bot.inbox.listing import Listing
from bot.inbox.returned import returned_actions
from bot.web.rendering import render, render_part
from bot.web.view import section
from models.domain.reports import DAY, ReportId, possible_ids
from models.tasks.registry import TASKS

PAGE = 50
BANNER_SECONDS = DAY


def render_panes(
    page: str, ids: Sequence[ReportId], values: Mapping[str, Any], listing: Listing | None = None, **more: Any
) -> str:
    """Render the whole page, open at the report that the request names or else at the first."""
    here, typed = section(), request.args.get("id")
    mirror, triager = here.store.mirror, here.bot.triager(g.user)
    record = mirror.find(typed) if typed else next(filter(None, map(mirror.record, ids[:3])), None)
    entry = record and Entry(here, triager, record, listing)
    task, text = request.args.get("task", ""), request.args.get("text", "")
    found = {task: entry.search(task, text)} if entry and task in TASKS and text.strip() else {}
    shown = _shown(_with_place_kept(ids, record) if record else ids, record.report.id if record else None)
    own = {"entry": entry, "found": found, "text": text, "triager": triager, "asked": request.args}
    return render(page, **values, **shown, **own, **more, here=page)


def render_rows(part: str, ids: Sequence[ReportId], values: Mapping[str, Any]) -> str:
    """Render the list alone, at least as far as the report that the request names."""
    last = next((id for id in possible_ids(request.args.get("id", "")) if id in ids), None)
    return render_part(part, **values, **_shown(ids, last), entry=None)


def render_entry(version_of: Callable[[Entry], str] = attrgetter("version"), **values: Any) -> ResponseReturnValue:
    """Render the entry alone, unless the request says that it has this version already."""
    entry = requested_entry()
    if request.args.get("version") == version_of(entry) and not g.get("unchecked"):
        return "", 204
    own = {"entry": entry, "version_of": version_of, "found": {}, "text": "", "asked": request.args, "following": None}
    return render_part("entry", **values, **own)


def requested_entry() -> Entry:
    here, typed = section(), request.args.get("id", "")
    unfetched = " has not been fetched yet," if here.store.state.lacks_history else ""
    record = here.store.mirror.find(typed) or abort(404, f"That report{unfetched} is hidden, or does not exist.")
    return Entry(here, here.bot.triager(g.user), record)


def _with_place_kept(ids: Sequence[ReportId], current: Record) -> Sequence[ReportId]:
    """A report that has left the list, as after it was labelled, stays ahead of the one that is named as `before`."""
    before = request.args.get("before")
    if not before or current.report.id in ids:
        return ids
    place = next((place for place, id in enumerate(ids) if str(id) == before), len(ids))
    return [*ids[:place], current.report.id, *ids[place:]]


def _shown(ids: Sequence[ReportId], current: ReportId | None) -> dict[str, Any]:
    """The list is shown from its start, through the pages that were asked for and through the current report."""
    here, place = section(), ids.index(current) if current in ids else None
    pages = max(request.args.get("pages", 1, int), (place or 0) // PAGE + 1)
    here.check_ahead(ids[: PAGE * pages])
    return {
        "ids": ids[: PAGE * pages],
        "pages": pages,
        "first_unshown": next(iter(ids[PAGE * pages :]), None),
        "following": None if place is None else next(iter(ids[place + 1 :]), None),
        "heading": here.store.mirror.heading,
        "returned": returned_actions(here.store, BANNER_SECONDS),
    }
