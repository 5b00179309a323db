from collections.abc import Collection, Iterable
from typing import Any
from urllib.parse import quote

from adapters.github import queries
from adapters.github.client import PAGE_SIZE
from adapters.github.fields import Json, dig, list_nodes, read_person, read_text
from adapters.github.repository import LISTING, Repository
from adapters.github.timeline import read_type
from adapters.tracker import Choices, KnownNames, Listing, is_pattern


def list_names(repository: Repository, logins: Collection[str]) -> KnownNames:
    """GitHub's accounts cannot be listed, so no pattern is checked."""
    labels = read_all(repository, "labels")
    known = _list_logins(repository) if logins else set()
    spelt = {login.casefold() for login in known}
    checked = {login for login in logins if login.casefold() in spelt}
    outsiders: set[str] = set()
    for login in [login for login in logins if not is_pattern(login) and login not in checked]:
        reply = repository.client.send("GET", f"/users/{quote(login, safe='')}", expect=(403, 404))
        if reply.status in (200, 404):
            checked.add(login)
            outsiders |= _read_logins([reply.data])
    return KnownNames(
        labels=Listing(frozenset(read_text(dig(label, "name")) for label in labels or ()), labels is not None),
        components=Listing(frozenset(), complete=True),
        logins=frozenset(known),
        checked_logins=frozenset(checked),
        outsiders=frozenset(outsiders),
    )


def _list_logins(repository: Repository) -> set[str]:
    """List those who can be assigned, and the people of the latest issues."""
    latest = repository.client.send("GET", f"{repository.path}/issues", {**LISTING, "direction": "desc"})
    people = [[dig(issue, "user"), *list_nodes(dig(issue, "assignees"))] for issue in list_nodes(latest.data)]
    return set().union(*map(_read_logins, [read_all(repository, "assignees") or [], *people]))


def read_all(repository: Repository, name: str) -> list[Any] | None:
    """Return None if the token may not see the list."""
    pages = list(repository.client.read_pages(f"{repository.path}/{name}", {"per_page": PAGE_SIZE}, (403, 404)))
    return [item for page in pages for item in page.data] if pages else None


def _read_logins(accounts: Iterable[Any]) -> set[str]:
    return {person.login for account in accounts if (person := read_person(account))}


def list_choices(repository: Repository) -> Choices:
    labels = read_all(repository, "labels")
    if labels is None:
        return Choices(components=frozenset())
    names = {read_text(dig(label, "name")) for label in labels if not dig(label, "archived_at")}
    return Choices(frozenset(), frozenset(names.union(index_types(repository))))


def index_types(repository: Repository) -> dict[str, str]:
    """Map each enabled type to its node id. The server, the owner or the token may have no types."""
    nodes = list_nodes(_look_up(repository, queries.ISSUE_TYPES, {}).get("issueTypes"))
    return {read_type(node): node["id"] for node in nodes if node.get("isEnabled")}


def find_label(repository: Repository, name: str) -> str | None:
    """Return the label's node id. Letter case must match, although GitHub would ignore it."""
    label = _look_up(repository, queries.LABEL, {"label": name}).get("label")
    return str(label["id"]) if label and label.get("name") == name else None


def _look_up(repository: Repository, query: str, variables: Json) -> Json:
    return repository.graph.look_up(repository.name, query, variables) if repository.graph else {}
