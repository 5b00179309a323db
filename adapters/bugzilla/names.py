import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial

from adapters.bugzilla.client import Client, list_named
from adapters.bugzilla.errors import Absent, Declined, LoginRequired, UnknownUser
from adapters.bugzilla.history import COLUMN_NAMES, Json
from adapters.bugzilla.people import read_person, strip_domain
from adapters.bugzilla.reader import Reader
from adapters.bugzilla.records import LABEL_FIELDS, write_label
from adapters.tracker import Choices, KnownNames, Listing, is_pattern

SAMPLE = 200
"""The people of this many latest bugs are candidates for "Did you mean"."""
SHORTEST_MATCH = 3
MOST_MATCHES = 100
"""A search for accounts that finds this many may have been cut off."""


def list_names(reader: Reader, logins: Collection[str], former: Collection[str]) -> KnownNames:
    client = reader.client
    products = client.read_products(reader.products, with_versions=True)
    components = [component for product in products for component in product.get("components") or ()]
    accounts = _Accounts(client, _sample_logins(reader, components) if logins else set())
    checked = frozenset(login for login in logins if accounts.look_for(login))
    accounts.logins.update(login for login in former if _was_assignee(reader, login))
    return KnownNames(
        labels=_list_labels(client, products),
        components=Listing(frozenset(component["name"] for component in components), complete=True),
        logins=frozenset(accounts.logins),
        checked_logins=checked,
    )


def list_choices(reader: Reader) -> Choices:
    products = reader.client.read_products(reader.products, with_versions=True)
    labels = _list_labels(reader.client, products, active_only=True)
    components = frozenset(
        (product["name"], name)
        for product in products
        for name in list_named(product.get("components"), active_only=True)
    )
    return Choices(components, labels.names if labels.complete else None)


def _list_labels(client: Client, products: list[Json], *, active_only: bool = False) -> Listing:
    """The site's list of versions covers all its products, so those come from ours."""
    columns = {field: column for column, field in COLUMN_NAMES.items()}
    read = partial(client.read_values, active_only=active_only)
    values = {prefix: read(columns.get(field, field)) for prefix, field in LABEL_FIELDS.items() if field != "version"}
    values["version"] = [
        name for product in products for name in list_named(product.get("versions"), active_only=active_only)
    ]
    keywords = read("keywords")
    labels = (write_label(prefix, value) for prefix, listed in values.items() for value in listed or ())
    return Listing(frozenset(filter(None, [*labels, *(keywords or ())])), None not in (keywords, *values.values()))


def _sample_logins(reader: Reader, components: list[Json]) -> set[str]:
    roles = ("creator", "assigned_to")
    bugs = reader.client.search(("id", *roles), product=list(reader.products), order="bug_id DESC", limit=SAMPLE)
    logins = [bug.get(role) for bug in bugs for role in roles] + [
        each.get("default_assigned_to") for each in components
    ]
    return {login for login in logins if login and isinstance(login, str)}


def _was_assignee(reader: Reader, login: str) -> bool:
    """History keeps an assignee's login as text, also after the account has taken another."""
    with suppress(Absent, Declined):
        for operator in ("changedto", "changedfrom"):
            terms = {"f1": "assigned_to", "o1": operator, "v1": login, "limit": 1}
            for bug in reader.client.search(["id"], product=list(reader.products), **terms):
                if login.casefold() in _list_assignees(reader.client.read_histories([bug["id"]])[bug["id"]]):
                    return True
    return False


def _list_assignees(history: list[Json]) -> Iterator[str]:
    for change in (change for entry in history for change in entry["changes"]):
        if change["field_name"] == "assigned_to":
            yield from f"{change['removed']} {change['added']}".casefold().split()


class _Accounts:
    """This collects logins as the bot sees them. For an anonymous bot, the e-mail filter may cut off domains."""

    def __init__(self, client: Client, sample: set[str]) -> None:
        self.logins = sample
        self._client = client
        self._filtered = client.is_anonymous and any("@" not in login for login in sample)

    def look_for(self, login: str) -> bool:
        """Add the accounts that match or resemble the login. Return True if no match can have been missed."""
        try:
            if is_pattern(login):
                return self._search(max(re.split(r"[*?]", login), key=len))
            if not any(self._read(spelling) for spelling in dict.fromkeys((login, login.lower()))):
                self._search(f"{strip_domain(login)}@")
                self._search(login[:SHORTEST_MATCH])
        except (Declined, LoginRequired):
            return False
        return "@" in login or not self._filtered

    def _read(self, login: str) -> bool:
        with suppress(UnknownUser):
            return self._add(self._client.read_users("names", [login])) > 0
        return False

    def _search(self, part: str) -> bool:
        """Only accounts may search."""
        if len(part) >= SHORTEST_MATCH and not self._client.is_anonymous:
            with suppress(Declined):
                return self._add(self._client.search_users(part, MOST_MATCHES)) < MOST_MATCHES
        return False

    def _add(self, users: list[Json]) -> int:
        self.logins.update(read_person(user).login for user in users)
        return len(users)
