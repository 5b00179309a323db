"""Reads many issues a request over GraphQL: their histories, or just whether they are still there."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from adapters.github import queries
from adapters.github.client import PAGE_SIZE, Client
from adapters.github.fields import Json, dig, is_refusal, list_nodes
from adapters.github.timeline import read_original
from adapters.tracker import Refused, TrackerError, Unavailable

LARGEST_BATCH = 50
SMALLEST_BATCH = 5


@dataclass(frozen=True, slots=True)
class Found:
    """A number in neither field is not an issue of the repository."""

    nodes: dict[int, dict[str, Any]] = field(default_factory=dict)
    failed: set[int] = field(default_factory=set)


class Graph:
    """Remembers which fields the server has, and how heavy a query it bears."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._optional = list(queries.OPTIONAL)
        self._batch = LARGEST_BATCH

    def read_histories(self, repository: str, numbers: Sequence[int]) -> Found:
        """Timelines come whole, comments included."""
        found, batch = Found(), self._batch
        try:
            for start in range(0, len(numbers), batch):
                self._read_batch(repository, numbers[start : start + batch], found)
        except Unavailable:
            self._batch = max(batch // 2, SMALLEST_BATCH)  # GitHub answers a query that is too heavy with a 502
            raise
        if len(numbers) >= batch:
            self._batch = min(batch + 1, LARGEST_BATCH)
        for number, node in found.nodes.items():
            self._complete_timeline(repository, number, node)
        return found

    def find_present(self, repository: str, numbers: Sequence[int]) -> set[int]:
        """Those that are issues of the repository now. Any doubt is raised, never taken for absence."""
        found = Found()
        for start in range(0, len(numbers), PAGE_SIZE):
            batch = numbers[start : start + PAGE_SIZE]
            data, errors = self._ask(repository, queries.write_presence_query(batch))
            self._sort_out(repository, batch, data, errors, found)
            if found.failed:
                raise self._explain(repository, [error for error in errors if error.get("type") != "NOT_FOUND"])
        return set(found.nodes)

    def look_up(self, repository: str, query: str, variables: Json) -> Json:
        """Fields of the repository, less any that the server lacks or the token may not see."""
        data, errors = self._ask(repository, query, **variables)
        if failures := [error for error in errors if not is_refusal(error)]:
            raise self._explain(repository, failures)
        return data.get("repository") or {}

    def _read_batch(self, repository: str, numbers: Sequence[int], found: Found) -> None:
        data, errors = self._ask(repository, queries.write_history_query(numbers, self._optional))
        complaints = " ".join(str(error.get("message")) for error in errors if not data)
        if lacking := [name for name in self._optional if name in complaints]:
            self._optional = [name for name in self._optional if name not in lacking]
            data, errors = self._ask(repository, queries.write_history_query(numbers, self._optional))
        self._sort_out(repository, numbers, data, errors, found)
        if len(found.failed.intersection(numbers)) > max(len(numbers) // 10, 1):
            raise self._explain(repository, errors)  # the trouble is the server's, not one issue's

    def _sort_out(self, repository: str, numbers: Sequence[int], data: Json, errors: list[Json], found: Found) -> None:
        issues = data.get("repository")
        if not issues or any(error.get("type") == "RESOURCE_LIMITS_EXCEEDED" for error in errors):
            raise self._explain(repository, errors)
        troubled = {part for error in errors if error.get("type") != "NOT_FOUND" for part in error.get("path") or ()}
        for number in numbers:
            node = issues.get(f"i{number}")
            if node is None and f"i{number}" in troubled:
                found.failed.add(number)
            elif node and (not node.get("repository") or read_original(node, repository) == number):
                found.nodes[number] = node

    def _complete_timeline(self, repository: str, number: int, node: dict[str, Any]) -> None:
        page = node.get("timelineItems")
        events = list_nodes(page)
        while dig(page, "pageInfo", "hasNextPage"):
            after = dig(page, "pageInfo", "endCursor")
            query = queries.write_timeline_query(self._optional)
            data, errors = self._ask(repository, query, number=number, after=after)
            page = dig(data, "repository", "issue", "timelineItems")
            if page is None:
                raise self._explain(repository, [error for error in errors if error.get("type") != "NOT_FOUND"])
            events += list_nodes(page)
        node["timelineItems"] = events

    def _ask(self, repository: str, query: str, **variables: Any) -> tuple[Json, list[Json]]:
        owner, name = repository.split("/")
        return self._client.ask_graphql(query, {"owner": owner, "name": name, **variables})

    def _explain(self, repository: str, errors: list[Json]) -> TrackerError:
        error = errors[0] if errors else {}
        reason = self._client.quote(str(error.get("message") or ""))
        said = f"GitHub at {self._client.root} did not answer a query on {repository}{reason}."
        if error.get("type") in ("NOT_FOUND", "FORBIDDEN", "INSUFFICIENT_SCOPES"):
            return Refused(f"{said} Check `repository`, and that the token can read its issues.")
        return Unavailable(f"{said} Try again later.")
