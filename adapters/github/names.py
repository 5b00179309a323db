"""The labels and accounts that a repository has, to check settings against."""

from collections.abc import Collection, Iterable
from typing import Any
from urllib.parse import quote

from adapters.github.client import PAGE_SIZE
from adapters.github.fields import dig, list_nodes, read_person, read_text
from adapters.github.repository import LISTING, Repository
from adapters.tracker import Listing, Names, is_pattern


def list_names(repository: Repository, logins: Collection[str]) -> Names:
    """See `Tracker.list_names`. GitHub's accounts cannot be listed, so no pattern is checked."""
    labels = read_all(repository, "labels")
    known = _list_logins(repository) if logins else set()
    spelt = {login.casefold() for login in known}
    checked = {login for login in logins if login.casefold() in spelt}
    strangers: set[str] = set()
    for login in [login for login in logins if not is_pattern(login) and login not in checked]:
        reply = repository.client.send("GET", f"/users/{quote(login, safe='')}", expect=(403, 404))
        if reply.status in (200, 404):
            checked.add(login)
            strangers |= _read_logins([reply.data])
    return Names(
        labels=Listing(frozenset(read_text(dig(label, "name")) for label in labels or ()), labels is not None),
        components=Listing(frozenset(), complete=True),
        logins=frozenset(known),
        checked_logins=frozenset(checked),
        strangers=frozenset(strangers),
    )


def _list_logins(repository: Repository) -> set[str]:
    """Those who can be assigned, and the people of the latest issues."""
    latest = repository.client.send("GET", f"{repository.path}/issues", {**LISTING, "direction": "desc"})
    people = [[dig(issue, "user"), *list_nodes(dig(issue, "assignees"))] for issue in list_nodes(latest.data)]
    return set().union(*map(_read_logins, [read_all(repository, "assignees") or [], *people]))


def read_all(repository: Repository, name: str) -> list[Any] | None:
    """None if the token may not see the list."""
    pages = list(repository.client.read_pages(f"{repository.path}/{name}", {"per_page": PAGE_SIZE}, (403, 404)))
    return [item for page in pages for item in page.data] if pages else None


def _read_logins(accounts: Iterable[Any]) -> set[str]:
    return {person.login for account in accounts if (person := read_person(account))}
