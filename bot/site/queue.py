"""The queue of waiting comments, and reviewers' decisions on them."""

import json
from functools import partial

from flask import Blueprint, abort, g, redirect, request
from flask.typing import ResponseReturnValue
from pydantic import TypeAdapter, ValidationError

from adapters.dumps.history import Id
from bot.actions.reviewer import Conflict, Reviewer
from bot.common.errors import UserError
from bot.site.passages import Comparison, excerpt
from bot.site.rendering import address, render
from bot.site.view import section
from bot.store.actions import COMMENT, Action
from bot.store.history import Filters, History
from bot.store.trackers import REPLAY

pages = Blueprint("queue", __name__)

PAGE = 20
DONE = {"approve": "approved", "reject": "rejected", "edit": "saved", "revert": "reverted", "drop": "changed"}

_SEEN = TypeAdapter(tuple[Id, int])
"""A report, and the revision of its comment that the reviewer saw."""
_NAMED = TypeAdapter(tuple[str, Id])


@pages.get("/")
def show(problems: tuple[str, ...] = (), unsaved: tuple[str, str] | None = None) -> str:
    """A replay has no queue, so it shows the last comments that the bot would have made."""
    here = section()
    if here.store.state.mode == REPLAY:
        ids = History(here.store.database, here.store.key).find(Filters(said="spoke"), PAGE)
    else:
        ids = [each.report for each in here.store.actions.in_state("waiting", kind=COMMENT)[:PAGE]]
    done, count = DONE.get(request.args.get("did", "")), request.args.get("count", 1, int)
    return render(
        "queue",
        cases=here.cases(ids),
        compare=partial(Comparison, here.store.mirror),
        excerpt=excerpt,
        pack=lambda *values: json.dumps(values),
        done=done and (done, count),
        problems=problems,
        unsaved=unsaved,
    )


@pages.post("/")
def decide() -> ResponseReturnValue:
    """Each comment stands alone: one that a colleague got to first does not hold up the others."""
    reviewer, chosen = Reviewer(section().store, g.user), request.form.getlist("seen")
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


def _act(reviewer: Reviewer, comment: Action, action: str) -> None:
    match action:
        case "approve":
            reviewer.approve(comment)
        case "reject":
            reviewer.reject(comment, request.form.get("reason", ""))
        case "edit":
            reviewer.edit(comment, request.form.get("text", ""))
        case "revert":
            reviewer.revert(comment)
        case "drop":
            reviewer.drop(comment, *_NAMED.validate_json(request.form["drop"]))
