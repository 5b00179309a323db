"""Triagers' decisions, as the inbox's forms send them. Each names the report and what was seen of it."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from flask import Blueprint, abort, g, jsonify, redirect, request
from flask.typing import ResponseReturnValue
from pydantic import TypeAdapter, ValidationError

from adapters.dumps.history import Id
from adapters.tracker import EditKind
from bot.actions.reviewer import Conflict
from bot.actions.triager import UNDOABLE, TooLate, Triager
from bot.common.errors import UserError
from bot.common.wording import plain_environment
from bot.inbox import pages as inbox
from bot.inbox.listing import Filter
from bot.web.checking import checked
from bot.web.rendering import address
from bot.web.view import section
from models.domain.reports import DAY, ReportId

pages = Blueprint("deciding", __name__)

ON_COMMENTS = ("approve", "reject", "edit", "revert", "drop")
PUT_OFF = {"tomorrow": DAY * 2 / 3, "week": 7 * DAY}

_REVISION = TypeAdapter(tuple[Id, int])
"""A report, and the revision of its comment."""
_MOMENT = TypeAdapter(tuple[Id, float])
"""A report, and the time of its last change, or of a decision."""
_NAMED = TypeAdapter(tuple[str, Id])
_EDIT: TypeAdapter[tuple[EditKind, ReportId]] = TypeAdapter(tuple[EditKind, Id])


@pages.post("/")
def decide() -> ResponseReturnValue:
    """Each report stands alone: one that a colleague got to first does not hold up the others."""
    triager, form = section().bot.triager(g.user), request.form
    problems, status = [], 400
    try:
        steps = _steps(triager)
    except ValidationError:
        abort(400, "That form is malformed.")
    for step in steps:
        try:
            step()
        except UserError as error:
            problems.append(f"{error} {_reversal(triager, error)}" if isinstance(error, TooLate) else str(error))
            status = 409 if isinstance(error, Conflict) else status
    problems += [] if steps else ["Select at least one report first."]
    if request.accept_mimetypes.best == "application/json":
        undo = [json.dumps([id, each.at]) for id, each in triager.made if each.action in UNDOABLE]
        return jsonify(said=_said(triager), problems=problems, undo=undo), status if problems else 200
    if problems:
        return checked(lambda: (inbox.show(problems, form.get("text", "")), status))
    if "kind" in request.args:
        last = [id for id, _ in triager.made or triager.undone]
        return redirect(address("backlog.show", kind=request.args["kind"], decided=last), 303)
    return redirect(address("inbox.show", **{name: request.args.get(name) for name in Filter.__slots__}), 303)


def _steps(triager: Triager) -> list[Callable[[], Any]]:
    form = request.form
    action = "drop" if "drop" in form else form.get("action", "")
    reports = [_MOMENT.validate_json(each) for each in form.getlist("report")]
    if "undo" in form:
        return [partial(triager.undo, *_MOMENT.validate_json(each)) for each in form.getlist("undo")]
    if "edit" in form:
        kind, value = _EDIT.validate_json(form["edit"])
        unticked = {_MOMENT.validate_json(each)[0] for each in form.getlist("member")} - {id for id, _ in reports}
        leaving = [partial(triager.store.inbox.leave_storm, id) for id in unticked if reports]
        return [*(partial(triager.act, kind, id, str(value), seen) for id, seen in reports), *leaving]
    if action in ON_COMMENTS:
        dropped = _NAMED.validate_json(form["drop"]) if action == "drop" else ("", "")
        return [
            partial(_review, triager, action, _REVISION.validate_json(each), dropped) for each in form.getlist("seen")
        ]
    if action in PUT_OFF:
        return [partial(triager.put_off, id, PUT_OFF[action]) for id, _ in reports]
    if action != "dismiss":
        abort(400, "That is not something that can be done to a report.")
    return [partial(triager.dismiss, id) for id, _ in reports]


def _review(triager: Triager, action: str, seen: tuple[ReportId, int], dropped: tuple[str, ReportId]) -> None:
    comment = triager.take(*seen)
    match action:
        case "approve":
            triager.approve(comment)
        case "reject":
            triager.reject(comment, request.form.get("reason", ""))
        case "edit":
            triager.edit(comment, request.form.get("text", ""))
        case "revert":
            triager.revert(comment)
        case "drop":
            triager.drop(comment, *dropped)


def _verdicts() -> Any:
    return plain_environment().get_template("verdicts.txt").module


def _reversal(triager: Triager, error: TooLate) -> str:
    return str(_verdicts().reversal(error.decision, triager.target(error.id, error.decision)))


def _said(triager: Triager) -> str:
    if not (decisions := triager.made or triager.undone):
        return ""
    (id, decision), count = decisions[0], len(decisions)
    what = _verdicts().decided(decision, triager.target(id, decision))
    return f"{'' if triager.made else 'Undone. '}{f'Report {id}' if count == 1 else f'{count} reports'}: {what}."
