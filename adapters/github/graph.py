"""This module asks GraphQL about a repository, and tells which issues a reply's errors concern."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from adapters.github import queries
from adapters.github.client import Client
from adapters.github.fields import Json, is_refusal
from adapters.github.timeline import read_original
from adapters.tracker import Refused, TrackerError, Unavailable

PRESENCE_BATCH = 250
"""A query for this many issues asks for no connection, so it costs the minimum of one point."""
MOST_FAILED = 25
"""If GraphQL cannot say of more issues than this whether they exist, the trouble is the server's."""

_WITHHELD = ("NOT_FOUND", "FORBIDDEN", "INSUFFICIENT_SCOPES")
"""These errors say that something is deleted or is not for this token, so asking again would not help."""


@dataclass(frozen=True, slots=True)
class Found:
    """A number in neither field is not an issue of the repository."""

    nodes: dict[int, dict[str, Any]] = field(default_factory=dict)
    failed: set[int] = field(default_factory=set)

    def add(self, other: "Found") -> None:
        self.nodes.update(other.nodes)
        self.failed.update(other.failed)


class Graph:
    def __init__(self, client: Client) -> None:
        self._client = client

    def ask(self, repository: str, query: str, **variables: Any) -> tuple[Json, list[Json]]:
        owner, name = repository.split("/")
        return self._client.ask_graphql(query, {"owner": owner, "name": name, **variables})

    def look_up(self, repository: str, query: str, variables: Json) -> Json:
        """Return fields of the repository, without any that the server lacks or the token may not see."""
        data, errors = self.ask(repository, query, **variables)
        if failures := [error for error in errors if not is_refusal(error)]:
            raise self._explain(repository, failures)
        return data.get("repository") or {}

    def check_working(self, repository: str) -> None:
        """This query names no issue, so it fails only if the server does."""
        self.read_reply(repository, (), *self.ask(repository, queries.REPOSITORY))

    def find_present(self, repository: str, numbers: Sequence[int]) -> Found:
        """Find which numbers are issues of the repository now. A query that fails is halved, down to single issues."""
        found, checked = Found(), False
        batches = [numbers[start : start + PRESENCE_BATCH] for start in range(0, len(numbers), PRESENCE_BATCH)]
        while batches:
            batch = batches.pop()
            try:
                found.add(
                    self.read_reply(repository, batch, *self.ask(repository, queries.write_presence_query(batch)))
                )
            except Unavailable:
                if not checked:
                    self.check_working(repository)
                    checked = True
                if half := len(batch) // 2:
                    batches += [batch[:half], batch[half:]]
                else:
                    found.failed.update(batch)
            if len(found.failed) > MOST_FAILED:
                raise self._explain(repository, [])
        return found

    def read_reply(self, repository: str, numbers: Sequence[int], data: Json, errors: list[Json]) -> Found:
        """An issue with an error anywhere inside it has failed. Raise if the whole query has."""
        issues, aliases = data.get("repository"), {f"i{number}": number for number in numbers}
        if not issues:
            raise self._explain(repository, errors)
        found = Found()
        for error in errors:
            path = error.get("path") or []
            alias = path[1] if len(path) > 1 else ""
            if alias not in aliases or error.get("type") == "RESOURCE_LIMITS_EXCEEDED":
                raise self._explain(repository, [error])
            is_absent = error.get("type") == "NOT_FOUND" and len(path) == 2
            if not is_absent and not (error.get("type") in _WITHHELD and issues.get(alias)):
                found.failed.add(aliases[alias])
        for alias, number in aliases.items():
            node = None if number in found.failed else issues.get(alias)
            if node and (not node.get("repository") or read_original(node, repository) == number):
                found.nodes[number] = node
        return found

    def _explain(self, repository: str, errors: list[Json]) -> TrackerError:
        error = errors[0] if errors else {}
        reason = self._client.quote(str(error.get("message") or ""))
        said = f"GitHub at {self._client.root} did not answer a query on {repository}{reason}."
        if error.get("type") in _WITHHELD:
            return Refused(f"{said} Check `repository`, and that the token can read its issues.")
        return Unavailable(f"{said} Try again later.")
