"""These routes take the inbox's forms. Each form names its report, and what the page showed of it."""

import json
import math
from collections.abc import Callable
from functools import partial

from flask import Blueprint, abort, g, jsonify, redirect, request
from flask.typing import ResponseReturnValue
from pydantic import TypeAdapter, ValidationError

from adapters.dumps.history import Id
from bot.actions.comments.review import Review
from bot.actions.decided import LoggedDecision
from bot.actions.fields import Seen
from bot.actions.kinds.reply import as_posted
from bot.actions.triager import Conflict, Triager, verdicts
from bot.common.errors import UserError
from bot.inbox import pages as inbox
from bot.inbox.listing import Filter
from bot.inbox.panes import requested_entry
from bot.inbox.replies import refuse_blanks
from bot.inbox.reply_form import NAME_AND_KEY, reply_text, reply_wishes
from bot.web.checking import checked
from bot.web.rendering import address, render
from bot.web.view import section
from models.domain.reports import DAY, ReportId

pages = Blueprint("deciding", __name__)

_REPORT_AND_NUMBER = TypeAdapter(tuple[Id, int])
"""The number is the revision of the report's comment, or the id of a decision."""
_REPORT_AS_SEEN = TypeAdapter(tuple[Id, Seen])

SET_ASIDE = {"tomorrow": DAY * 2 / 3, "week": 7 * DAY, "dismiss": math.inf}
REVIEWS: dict[str, Callable[[Review], LoggedDecision]] = {
    "approve": lambda review: _with_unsaved_edit(review).approve(),
    "reject": lambda review: review.reject(request.form.get("reason", "")),
    "edit": lambda review: review.edit(request.form.get("text", "")),
    "revert": Review.revert,
    "drop": lambda review: review.drop(*NAME_AND_KEY.validate_json(request.form.get("drop", ""))),
}


@pages.post("/")
def decide() -> ResponseReturnValue:
    return carry_out(_read_form)


@pages.post("/preview")
def preview() -> ResponseReturnValue:
    """Show a reply as the tracker will."""
    here = section()

    def page() -> str:
        text = reply_text(here.store, (entry := requested_entry()).id)
        return render("preview", entry=entry, reply=text.strip() and as_posted(here.bot, g.user, text), here="inbox")

    return checked(page)


def reports_as_seen() -> list[tuple[ReportId, Seen]]:
    return [_REPORT_AS_SEEN.validate_json(each) for each in request.form.getlist("report")]


def carry_out(read_form: Callable[[Triager], list[Callable[[], LoggedDecision]]]) -> ResponseReturnValue:
    """Each report is decided alone, so one that a colleague got to first does not hold up the others."""
    made, problems, status = [], [], 400
    try:
        for step in read_form(section().bot.triager(g.user)):
            try:
                made.append(step())
            except UserError as error:
                problems.append(str(error))
                status = 409 if isinstance(error, Conflict) else status
        for member in set(request.form.getlist("member")) - set(request.form.getlist("report")) if made else ():
            section().store.storms.leave(_REPORT_AS_SEEN.validate_json(member)[0])  # It was unticked.
    except ValidationError:
        abort(400, "That form is malformed.")
    problems += [] if made or problems else ["Select at least one report first."]
    if request.accept_mimetypes.best == "application/json":
        undo = [json.dumps([each.decision.report, each.decision.id]) for each in made if "undo" not in request.form]
        return jsonify(said=_summarise(made), problems=problems, undo=undo), status if problems else 200
    if problems:
        unsaved = request.form.get("text") or request.form.get("reply", "")
        return checked(lambda: (inbox.show(problems, unsaved), status))
    return redirect(_way_back(), 303)


def _read_form(triager: Triager) -> list[Callable[[], LoggedDecision]]:
    form = request.form
    verb = "drop" if "drop" in form else form.get("action", "")
    reports = reports_as_seen()
    if "undo" in form:
        return [partial(triager.undo, *_REPORT_AND_NUMBER.validate_json(each)) for each in form.getlist("undo")]
    if "edit" in form or "kind" in form:
        kind, value = NAME_AND_KEY.validate_json(form["edit"]) if "edit" in form else (form["kind"], form["value"])
        return [partial(triager.act, id, {kind: str(value)}, seen) for id, seen in reports]
    if verb == "send":
        return [partial(_send_reply, triager, id, seen) for id, seen in reports]
    if verb in REVIEWS:
        return [
            partial(_review, triager, verb, *_REPORT_AND_NUMBER.validate_json(each)) for each in form.getlist("seen")
        ]
    if verb not in SET_ASIDE:
        abort(400, "That is not something that can be done to a report.")
    return [partial(triager.set_aside, id, SET_ASIDE[verb], seen) for id, seen in reports]


def _review(triager: Triager, verb: str, id: ReportId, revision: int) -> LoggedDecision:
    with triager.store.database.transaction():
        return REVIEWS[verb](Review(triager, id, revision))


def _with_unsaved_edit(review: Review) -> Review:
    """Save the text in the form first, if it is no longer the one that the form was shown with."""
    text, shown = (request.form.get(name, "").replace("\r\n", "\n").strip() for name in ("text", "shown"))
    if text == shown:
        return review
    review.edit(text)
    return Review(review.triager, review.comment.report)


def _send_reply(triager: Triager, id: ReportId, seen: Seen) -> LoggedDecision:
    refuse_blanks(triager.context.config, request.form.get("reply", ""))
    return triager.act(id, reply_wishes(triager.store, id), seen)


def _way_back() -> str:
    """Without the script, a form leads to the next report, or back to its own."""
    given = request.args
    kept = {name: given.get(name) for name in (*Filter.__slots__, "kind")}
    place = {"id": given.get("id"), "before": given.get("before")} if "id" in given else {"id": given.get("before")}
    return address("backlog.show" if "kind" in given else "inbox.show", **kept, **place)


def _summarise(made: list[LoggedDecision]) -> str:
    if not made:
        return ""
    reports = f"Report {made[0].decision.report}" if len(made) == 1 else f"{len(made)} reports"
    return f"{'Undone. ' if 'undo' in request.form else ''}{reports}: {verdicts().decided(made[0])}."
