"""On the people page, triagers say who is away and who owns what."""

import math
from datetime import UTC, date, datetime, time

from flask import Blueprint, abort, g, redirect, request
from flask.typing import ResponseReturnValue

from bot.actions.comments.unsent import following_declarations
from bot.actions.names import find_account, one_name, refuse_misspelling
from bot.common.errors import UserError
from bot.people.members import RECENT_REPORTS, members_of
from bot.store.actions.team import Absence, Ownership
from bot.store.tracker_store import TrackerStore
from bot.web import checking
from bot.web.rendering import address, render
from bot.web.view import section
from models.domain.reports import split_component

pages = Blueprint("people", __name__)

KINDS = ("component", "label")


@pages.get("/people")
def show(problem: str | None = None) -> str:
    here = section()
    names = {kind: here.names(kind) for kind in KINDS}
    members = members_of(here.store, here.bot.roster())
    return render("people", members=members, names=names, lately=RECENT_REPORTS, problem=problem, form=request.form)


@pages.post("/people")
def change() -> ResponseReturnValue:
    try:
        _change(request.form.get("action", ""), request.form.get("kind", ""))
    except UserError as error:
        problem = str(error)
        return checking.checked(lambda: (show(problem), 400))
    return redirect(address("people.show"), 303)


def _change(action: str, kind: str) -> None:
    bot, login = section().bot, one_name(request.form.get("login", ""))
    if action in ("away", "gone", "own"):
        login = find_account(bot, login, must_be_assignable=action == "own")
    with following_declarations(bot):
        _declare(action, login, kind)


def _declare(action: str, login: str, kind: str) -> None:
    store, form = section().store, request.form
    now = min(store.now(), store.today())
    match action:
        case "away" | "gone":
            until = math.inf if action == "gone" else _read_day(form.get("until", ""), store.now())
            store.team.set_absent(Absence(login, now, until, g.user))
        case "back":
            store.team.set_back(login, now)
        case "own" if kind in KINDS:
            owned = _find_name(store, kind, one_name(form.get("name", "")))
            store.team.declare(Ownership(login, kind, owned, now, g.user))
        case "disown":
            store.team.retract(login, kind, form.get("name", ""))
        case _:
            abort(400, "That is not something that can be said of a person.")


def _read_day(typed: str, now: float) -> float:
    """Return the start of the day in UTC."""
    try:
        until = datetime.combine(date.fromisoformat(typed.strip()), time(), UTC).timestamp()
    except ValueError:
        raise UserError("Give the day on which they are back, as in 2030-12-31.") from None
    if until <= now:
        raise UserError("Give a day that is still to come.")
    return until


def _find_name(store: TrackerStore, kind: str, typed: str) -> str:
    """Return the tracker's spelling of a label, or of a component with or without its product."""
    names = {name.casefold(): name for key in store.catalogue.names(kind) for name in (key, split_component(key)[1])}
    if typed.casefold() not in names:
        refuse_misspelling(kind, typed, names.values())
        raise UserError(f'This tracker has no {kind} "{typed}".')
    return names[typed.casefold()]
