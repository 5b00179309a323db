"""These routes serve the inbox, whole and in the pieces that its script fetches."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from flask import Blueprint, Response, abort, g, request

from bot.inbox.comparison import plain_text
from bot.inbox.entry import Entry
from bot.inbox.listing import Filter, Listing
from bot.inbox.returned import returned_actions
from bot.web.rendering import render, render_part
from bot.web.view import section
from models.domain.reports import DAY
from models.tasks.registry import TASKS

pages = Blueprint("inbox", __name__)

PAGE = 50
BANNER_SECONDS = DAY


@pages.get("/")
def show(problems: Sequence[str] = (), unsaved: str = "") -> str:
    here, listed = section(), _listed()
    typed, mirror, triager = request.args.get("id"), here.store.mirror, here.bot.triager(g.user)
    record = mirror.find(typed) if typed else next(filter(None, map(mirror.record, listed["ids"][:3])), None)
    entry = record and Entry(here, triager, record, listed["listing"])
    task, text = request.args.get("task", ""), request.args.get("text", "")
    found = {task: entry.search(task, text)} if entry and task in TASKS and text.strip() else {}
    values = {"entry": entry, "problems": problems, "unsaved": unsaved, "found": found, "text": text}
    return render("inbox", **listed, **values, triager=triager, here=pages.name)


@pages.get("/list")
def rows() -> str:
    return render_part("rows", **_listed())


@pages.get("/entry")
def entry() -> str:
    return render_part("entry", entry=_entry(), filter=asdict(_filter()), found={}, text="")


@pages.get("/choices")
def choices() -> str:
    entry, task, text = _entry(), request.args.get("task", ""), request.args.get("text", "")
    found = entry.search(task, text) if task in TASKS and text.strip() else []
    entry.token = request.args.get("seen") or entry.token  # The triager has seen no more than the entry showed.
    return render_part("choices", entry=entry, task=task, found=found, text=text)


@pages.get("/compare")
def compare() -> str:
    entry = _entry()
    other = entry.store.mirror.find(request.args.get("other", "")) or abort(404, "There is no such report.")
    return render("compare", entry=entry, comparison=entry.compare(other.report.id))


@pages.get("/text")
def text() -> Response:
    record = _entry().record
    parts = filter(None, (g.get("unchecked"), record.title, plain_text(record)))
    return Response("\n\n".join(parts) + "\n", mimetype="text/plain")


def _filter() -> Filter:
    return Filter(*(request.args.get(name, "") for name in Filter.__slots__))


def _listed() -> dict[str, Any]:
    here, filter = section(), _filter()
    listing, page = Listing(here.store, here.bot.roster(), filter), max(request.args.get("page", 1, int), 1)
    last = page + max(request.args.get("pages", 1, int), 1) - 1
    ids = listing.ids[PAGE * (page - 1) : PAGE * last]
    here.check_ahead(ids)
    return {
        "listing": listing,
        "ids": ids,
        "heading": here.store.mirror.heading,
        "filter": asdict(filter),
        "page": page,
        "more": len(listing.ids) > PAGE * last and last + 1,
        "returned": returned_actions(here.store, BANNER_SECONDS),
        "today": here.store.today(),
    }


def _entry() -> Entry:
    here, typed = section(), request.args.get("id", "")
    record = here.store.mirror.find(typed) or abort(404, "That report is hidden, or does not exist.")
    return Entry(here, here.bot.triager(g.user), record)
