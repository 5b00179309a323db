"""The queue of waiting comments, and reviewers' decisions on them."""

import json
from functools import partial

from flask import Blueprint, abort, g, redirect, request
from flask.typing import ResponseReturnValue
from pydantic import TypeAdapter, ValidationError

from adapters.dumps.history import Id
from bot.errors import UserError
from bot.review.reviewer import Conflict, Reviewer
from bot.site.passages import Comparison, excerpt
from bot.site.rendering import address, render
from bot.site.view import section
from bot.store.history import Filters, History
from bot.store.outbox import Letter
from bot.store.trackers import REPLAY
from models.rankings import Task

pages = Blueprint("queue", __name__)

PAGE = 20
DONE = {"approve": "approved", "reject": "rejected", "edit": "saved", "revert": "reverted", "drop": "changed"}

_SEEN = TypeAdapter(tuple[Id, int])
"""A report, and the revision of its letter that the reviewer saw."""
_NAMED = TypeAdapter(tuple[Task, Id])


@pages.get("/")
def show(problems: tuple[str, ...] = (), unsaved: tuple[str, str] | None = None) -> str:
    """A replay has no queue, so it shows the last comments that the bot would have made."""
    here = section()
    if here.desk.state.mode == REPLAY:
        ids = History(here.desk.store, here.desk.key).find(Filters(said="spoke"), PAGE)
    else:
        ids = [letter.report for letter in here.desk.outbox.letters("waiting", PAGE)]
    done, count = DONE.get(request.args.get("did", "")), request.args.get("count", 1, int)
    return render(
        "queue",
        cases=here.cases(ids),
        compare=partial(Comparison, here.desk.mirror),
        excerpt=excerpt,
        pack=lambda *values: json.dumps(values),
        done=done and (done, count),
        problems=problems,
        unsaved=unsaved,
    )


@pages.post("/")
def decide() -> ResponseReturnValue:
    """Each comment stands alone: one that a colleague got to first does not hold up the others."""
    reviewer, chosen = Reviewer(section().desk, g.user), request.form.getlist("letter")
    action = "drop" if "drop" in request.form else request.form.get("action", "")
    if action not in DONE:
        abort(400, "That is not something that can be done to a comment.")
    problems, status = [] if chosen else ["Select at least one comment first."], 400
    for seen in chosen:
        try:
            _act(reviewer, reviewer.take(*_SEEN.validate_json(seen)), action)
        except ValidationError:
            abort(400, "That form is malformed.")
        except UserError as error:
            problems.append(str(error))
            status = 409 if isinstance(error, Conflict) else status
    if problems:
        unsaved = (chosen[0], request.form.get("text", "")) if action == "edit" and chosen else None
        return show(tuple(problems), unsaved), status
    return redirect(address("queue.show", did=action, count=len(chosen)), 303)


def _act(reviewer: Reviewer, letter: Letter, action: str) -> None:
    match action:
        case "approve":
            reviewer.approve(letter)
        case "reject":
            reviewer.reject(letter, request.form.get("reason", ""))
        case "edit":
            reviewer.edit(letter, request.form.get("text", ""))
        case "revert":
            reviewer.revert(letter)
        case "drop":
            reviewer.drop(letter, *_NAMED.validate_json(request.form["drop"]))
