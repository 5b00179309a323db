"""This module turns a name that a triager typed into the tracker's spelling."""

from collections.abc import Collection

from adapters.nearest import find_nearest
from bot.common.errors import UserError
from bot.store.files import codec
from bot.store.tracker_store import TrackerStore

LONGEST = 300
MISSPELT = 0.8
"""An unknown name that is this similar to a known one is taken as misspelt. Any other is left to the tracker."""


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
    logins = (each.login for each in store.catalogue.find_people(f"{typed}@", 20))
    addresses = [login for login in logins if login.casefold().startswith(f"{typed.casefold()}@")]
    return addresses[0] if len(addresses) == 1 else typed


def refuse_misspelling(what: str, typed: str, known: Collection[str]) -> None:
    if typed not in known and (nearest := find_nearest(typed, known, MISSPELT)):
        raise UserError(f'There is no {what} "{typed}". Did you mean "{nearest}"?')
