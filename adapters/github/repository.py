"""Reads one repository's issues as records: REST for how they are now, GraphQL for how they got there."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Any
from urllib.parse import quote

from adapters.github.address import find_site
from adapters.github.client import PAGE_SIZE, Client, Reply
from adapters.github.fields import (
    Json,
    dig,
    is_pull_request,
    is_same_name,
    list_nodes,
    read_number,
    read_repository,
)
from adapters.github.graph import Found, Graph
from adapters.github.issues import MalformedIssue, read_issue
from adapters.tracker import Record, Refused

log = logging.getLogger(__name__)

GONE = (301, 302, 307, 404, 410)
LISTING = {"state": "all", "sort": "created", "direction": "asc", "per_page": PAGE_SIZE}
"""In filing order, an edit during a scan moves nothing onto a page that was already read."""


@dataclass(frozen=True, slots=True)
class Reading:
    """What became of a batch of issues."""

    records: list[Record] = field(default_factory=list)
    hidden: list[int] = field(default_factory=list)
    unreadable: list[int] = field(default_factory=list)


class Repository:
    """Without a token there is no GraphQL, and records hold only what REST tells."""

    def __init__(self, client: Client, name: str, description: Reply, login: str | None) -> None:
        self.login = login
        self.client = client
        self.name = name
        self.site = find_site(client.root)
        self.graph = Graph(client) if login else None
        self._adopt(description)

    @property
    def path(self) -> str:
        return f"/repos/{self.name}"

    def refresh(self) -> None:
        """Notice a new name or archiving. Raises if access is lost, which makes every issue look deleted."""
        self._adopt(self.client.send("GET", self.path))

    def read_issue(self, number: int) -> Json | None:
        """None if it is deleted, transferred or a pull request. Trust that only after a `refresh`."""
        reply = self.client.send("GET", f"{self.path}/issues/{number}", expect=GONE)
        if reply.status in GONE:
            return None
        if not isinstance(reply.data, dict) or "number" not in reply.data:
            raise self.client.report_unreadable()
        here = reply.data["number"] == number and self.holds(reply.data)  # the library follows a transfer's redirect
        return reply.data if here and not is_pull_request(reply.data) else None

    def holds(self, issue: Json) -> bool:
        return is_same_name(read_repository(issue) or self.name, self.name)

    def can_assign(self, login: str) -> bool:
        if not login.strip("."):  # it would name another path
            return False
        return self.client.send("GET", f"{self.path}/assignees/{quote(login, safe='')}", expect=(404,)).status != 404

    def read_comments(self, number: int) -> Iterator[Json]:
        """All of an issue's comments, oldest first; none if it is gone."""
        for page in self.client.read_pages(f"{self.path}/issues/{number}/comments", {"per_page": PAGE_SIZE}, GONE):
            yield from list_nodes(page.data)

    def read_records(self, issues: Sequence[Json]) -> Reading:
        """An issue that cannot be read is logged and left out."""
        numbers = [issue["number"] for issue in issues]
        found = self.graph.read_histories(self.name, numbers) if self.graph else Found()
        reading = Reading()
        for number, issue in zip(numbers, issues, strict=True):
            history = found.nodes.get(number)
            if self.graph and history is None and self.read_issue(number) is None:
                reading.hidden.append(number)
            elif number not in found.failed and (record := self._read_record(issue, history)):
                reading.records.append(record)
            else:
                log.warning("Skipped issue %s of %s, which could not be read.", number, self.name)
                reading.unreadable.append(number)
        return reading

    def find_present(self, numbers: Sequence[int]) -> set[int]:
        """Those that `read_issue` would return."""
        if self.graph:
            return self.graph.find_present(self.name, numbers)
        listed = self._find_listed(set(numbers))
        return {number for number in numbers if number in listed or self.read_issue(number)}

    def _find_listed(self, wanted: set[int]) -> set[int]:
        """Page back from the newest issue while that may take fewer requests than reading the rest one by one."""
        listed: set[int] = set()
        if len(wanted) > 1:
            for page in self.client.read_pages(f"{self.path}/issues", {**LISTING, "direction": "desc"}):
                listed.update(issue["number"] for issue in select_issues(page.data))
                reached = median(list_numbers(page.data) or [0])  # an issue transferred in is out of order
                ahead = sorted((number for number in wanted - listed if number < reached), reverse=True)
                if not any(reached - number < count * PAGE_SIZE for count, number in enumerate(ahead, 1)):
                    break
        return listed

    def _read_record(self, issue: Json, history: dict[str, Any] | None) -> Record | None:
        try:
            return read_issue(
                issue, history, repository=self.name, archived=self.archived, own_login=self.login or "", site=self.site
            )
        except MalformedIssue:
            return None

    def _adopt(self, description: Reply) -> None:
        if not isinstance(description.data, dict):
            raise self.client.report_unreadable()
        self.name = description.data.get("full_name") or self.name
        self.archived = bool(description.data.get("archived"))
        self.permissions: Json = description.data.get("permissions") or {}
        if description.data.get("has_issues") is False:
            raise Refused(f"{self.name} has its issues switched off. Switch them on, or correct `repository`.")


def select_issues(items: list[Any]) -> list[Json]:
    """A listed page without its pull requests, and without items that have no number."""
    numbered = [item for item in items if read_number(dig(item, "number"))]
    if len(numbered) < len(items):
        log.warning("Skipped %d listed issues that have no number.", len(items) - len(numbered))
    return [item for item in numbered if not is_pull_request(item)]


def list_numbers(page: Sequence[Any]) -> list[int]:
    """Those of a page's issues and pull requests."""
    return [item["number"] for item in page if read_number(dig(item, "number"))]
