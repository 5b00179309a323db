"""This module looks accounts up, since history names people by login and we key them by id."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial

from adapters.bugzilla.client import Client, read_halving, split
from adapters.bugzilla.errors import Declined, Unclassified, UnknownUser
from adapters.bugzilla.history import Json
from adapters.bugzilla.people import is_placeholder, is_same_login, read_person, strip_domain
from models.domain.reports import Person

BATCH = 50
LONGEST_LOGIN = 255
_POWERLESS = {
    "admin",
    "canconfirm",
    "creategroups",
    "editclassifications",
    "editcomponents",
    "editkeywords",
    "editusers",
    "everyone",
    "tweakparams",
}
"""These built-in groups, and those named `bz_...`, grant no editing. An inherited editbugs is listed by itself."""


class Directory:
    def __init__(self, client: Client) -> None:
        self.accounts: dict[str, Person] = {}
        """This maps every spelling of a login that was asked for to its account."""
        self._unknown: set[str] = set()
        self.hidden: bool | None = None if client.is_anonymous else False
        """True means that the site hides its accounts from us. None means that it was not asked yet."""
        self._client = client

    def note(self, bug: Json) -> None:
        """Keep the people a bug describes, but not under a login that the e-mail filter may have cut short."""
        for detail in (bug.get("creator_detail"), bug.get("assigned_to_detail")):
            if detail and "id" in detail and "@" in (person := read_person(detail)).login:
                self.accounts[person.login] = person

    def look_up(self, logins: Collection[str]) -> None:
        """Add these to `accounts`, asking for each at most once. A former login is not found."""
        new = (login for login in logins if login not in self.accounts or self.hidden is None)
        wanted = {login for login in new if 0 < len(login) <= LONGEST_LOGIN and login.isprintable()} - self._unknown
        while wanted and not self.hidden:
            # Filtered replies have no domains, so namesakes go in separate requests.
            distinct = {strip_domain(login).lower(): login for login in sorted(wanted)}
            for person in map(read_person, self._read_if_shown(list(distinct.values()))):
                if (login := distinct.get(strip_domain(person.login).lower())) and is_same_login(login, person.login):
                    self.accounts[login] = person
            self._unknown.update(login for login in distinct.values() if login not in self.accounts)
            wanted.difference_update(distinct.values())

    def find_assignable(self, people: Iterable[Person]) -> set[str]:
        """Return the keys of enabled accounts. Bugzilla does not tell anonymous callers who is disabled."""
        logins = {person.key: person.login for person in people if not is_placeholder(person)}
        if self._client.is_anonymous:
            return set(logins)
        users = _read_users(partial(self._client.read_users, "names"), sorted(set(logins.values())))
        renamed = {key for key in logins if key.isdecimal()} - {str(user["id"]) for user in users}
        users += _read_users(partial(self._client.read_users, "ids"), sorted(renamed))
        enabled = (read_person(user) for user in users if user.get("can_login", True))
        return logins.keys() & {name for person in enabled for name in (person.key, person.login)}

    def _read_if_shown(self, logins: Sequence[str]) -> list[Json]:
        """Red Hat's site shows accounts only to accounts. People are then known from the bugs alone."""
        try:
            users, self.hidden = _read_users(self._client.identify, logins), False
        except Unclassified:
            if not self._client.is_anonymous:
                raise
            users, self.hidden = [], True
        return users


def _read_users(read: Callable[[Sequence[str]], list[Json]], values: Sequence[str]) -> list[Json]:
    return [
        user for batch in split(values, BATCH) for users in read_halving(UnknownUser, read, batch) for user in users
    ]


def cannot_edit(client: Client, login: str) -> bool:
    """A product can grant editbugs to any of the site's own groups. The API does not show that, so they may suffice."""
    with suppress(Declined):
        for user in client.read_users("names", [login]):
            if (groups := user.get("groups")) is not None:
                names = (str(group.get("name")) for group in groups)
                return all(name in _POWERLESS or name.startswith("bz_") for name in names)
    return False
