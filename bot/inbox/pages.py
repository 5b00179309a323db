"""These routes serve the inbox, whole and in the pieces that its script fetches."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from flask import Blueprint, Response, abort, g, request
from flask.typing import ResponseReturnValue

from bot.inbox.comparison import plain_text
from bot.inbox.listing import Filter, Listing
from bot.inbox.panes import render_entry, render_panes, render_rows, requested_entry
from bot.web.rendering import render, render_part
from bot.web.view import section
from models.tasks.registry import TASKS

pages = Blueprint("inbox", __name__)


@pages.get("/")
def show(problems: Sequence[str] = (), unsaved: str = "") -> str:
    listing = _listing()
    return render_panes("inbox", listing.ids, _list_values(listing), listing, problems=problems, unsaved=unsaved)


@pages.get("/list")
def rows() -> str:
    listing = _listing()
    return render_rows("rows", listing.ids, _list_values(listing))


@pages.get("/entry")
def entry() -> ResponseReturnValue:
    return render_entry(filter=asdict(_filter()), home="inbox.show")


@pages.get("/choices")
def choices() -> str:
    entry, task, text = requested_entry(), request.args.get("task", ""), request.args.get("text", "")
    found = entry.search(task, text) if task in TASKS and text.strip() else None
    entry.token = request.args.get("seen") or entry.token  # The triager has seen no more than the entry showed.
    return render_part("choices", entry=entry, task=task, found=found, text=text)


@pages.get("/compare")
def compare() -> str:
    entry = requested_entry()
    other = entry.store.mirror.find(request.args.get("other", "")) or abort(404, "There is no such report.")
    return render("compare", entry=entry, comparison=entry.compare(other.report.id))


@pages.get("/text")
def text() -> Response:
    record = requested_entry().record
    parts = filter(None, (g.get("unchecked"), record.title, plain_text(record)))
    return Response("\n\n".join(parts) + "\n", mimetype="text/plain")


def _filter() -> Filter:
    return Filter(*(request.args.get(name, "") for name in Filter.__slots__))


def _listing() -> Listing:
    return Listing(section().store, section().bot.roster(), _filter())


def _list_values(listing: Listing) -> dict[str, Any]:
    return {"listing": listing, "filter": asdict(_filter()), "home": "inbox.show"}
