"""This module turns a name that a triager typed into the tracker's spelling."""

from collections.abc import Callable, Collection
from typing import TypeVar

from adapters.nearest import find_nearest
from adapters.tracker import KnownNames, Tracker, TrackerError, is_pattern
from bot.actions.kind import Context
from bot.common.errors import UserError
from bot.store.files import codec
from bot.store.tracker_store import TrackerStore
from bot.sync.backoff import MustWait
from bot.sync.visibility import PAGE_PATIENCE
from models.domain.reports import Person

Answer = TypeVar("Answer")

LONGEST = 300
MISSPELT = 0.8
"""An unknown name that is this similar to a known one is taken as misspelt. Any other is left to the tracker."""
RECENT_OWNERS = 300


class Unanswered(UserError):
    """The tracker could not be asked about a login, or did not tell."""


def one_name(typed: str) -> str:
    typed = codec.storable(typed.strip())
    if not 0 < len(typed) <= LONGEST or len(typed.splitlines()) > 1 or "\0" in typed:
        raise UserError(f"Give a name of one line, with at most {LONGEST} characters.")
    return typed


def find_login(store: TrackerStore, typed: str) -> str:
    """Return the login as the tracker spells it, if the person has shown up. An address may lack its domain."""
    typed = typed.removeprefix("@")
    if key := store.mirror.key_of(typed):
        return store.mirror.login_of(key)
    return _match_login(typed, [each.login for each in store.catalogue.find_people(f"{typed}@", 20)]) or typed


def find_account(context: Context, typed: str, must_be_assignable: bool = False) -> str:
    """Return the tracker's spelling of a login. The tracker is asked about anyone whom the bot has not seen.

    Where there is no tracker, or it does not tell, a login is accepted unless it is very like a known one.
    Call this outside any transaction, since it may wait for the tracker.
    """
    store = context.store
    if store.mirror.key_of(login := find_login(store, one_name(typed))):
        return login
    if not login or is_pattern(login):
        raise UserError("Give one person's login. Patterns belong under [people] in the configuration.")
    names = _ask(context, login, lambda tracker: tracker.list_names([login])) if context.settings else KnownNames()
    if found := _match_login(login, names.logins | names.outsiders):
        if must_be_assignable and not _ask(context, login, lambda tracker: tracker.assignable([Person(found, found)])):
            raise UserError(f'"{found}" has an account, but cannot be assigned a report on {store.name}.')
        return found
    known = {*names.logins, *(each.login for each in store.mirror.recent_owners(RECENT_OWNERS))}
    if login in names.checked_logins:
        guess = f' Did you mean "{nearest}"?' if (nearest := find_nearest(login, known)) else ""
        raise UserError(f'{store.name} has no account "{login}".{guess}')
    if nearest := find_nearest(login, known, MISSPELT):
        raise Unanswered(f'The bot has not seen "{login}", and no tracker can confirm it. Did you mean "{nearest}"?')
    return login


def _ask(context: Context, login: str, question: Callable[[Tracker], Answer]) -> Answer:
    try:
        return context.reading_client.read(lambda: question(context.reading_client.tracker), PAGE_PATIENCE)
    except (MustWait, TrackerError):
        problem = f'The bot has not seen "{login}", and {context.store.name} cannot be asked about that login just now.'
        raise Unanswered(f"{problem} Try again later.") from None


def _match_login(typed: str, logins: Collection[str]) -> str | None:
    """Return the login that was typed, or else the only address that has it before the @."""
    same = [login for login in logins if login.casefold() == typed.casefold()]
    found = same or [login for login in logins if login.casefold().startswith(f"{typed.casefold()}@")]
    return found[0] if len(found) == 1 else None


def refuse_misspelling(what: str, typed: str, known: Collection[str]) -> None:
    if typed not in known and (nearest := find_nearest(typed, known, MISSPELT)):
        raise UserError(f'There is no {what} "{typed}". Did you mean "{nearest}"?')
