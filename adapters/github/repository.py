"""This module reads issues as records. REST gives their present state, and GraphQL their history."""

import logging
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from statistics import median
from typing import Any
from urllib.parse import quote

from adapters.github.address import find_site
from adapters.github.client import PAGE_SIZE, Client, Reply
from adapters.github.fields import Json, dig, is_pull_request, is_same_name, list_nodes, read_number, read_repository
from adapters.github.graph import Found, Graph
from adapters.github.histories import Histories
from adapters.github.issues import MalformedIssue, read_issue
from adapters.tracker import Record, Refused, Unavailable

log = logging.getLogger(__name__)

GONE = (301, 302, 307, 404, 410)
LISTING = {"state": "all", "sort": "created", "direction": "asc", "per_page": PAGE_SIZE}
"""In filing order, an edit during a scan moves nothing onto a page that was already read."""


@dataclass(frozen=True, slots=True)
class Batch:
    records: list[Record] = field(default_factory=list)
    hidden: list[int] = field(default_factory=list)
    unreadable: list[int] = field(default_factory=list)

    def add(self, other: "Batch") -> None:
        self.records.extend(other.records)
        self.hidden.extend(other.hidden)
        self.unreadable.extend(other.unreadable)


class Repository:
    """Without a token there is no GraphQL, and records hold only what REST tells."""

    def __init__(self, client: Client, name: str, description: Reply, login: str | None) -> None:
        self.login = login
        self.client = client
        self.name = name
        self.site = find_site(client.root)
        self.graph = Graph(client) if login else None
        self.histories = Histories(self.graph, self._list_some_issues) if self.graph else None
        self.unreadable: set[int] = set()
        """These issues could not be read when this process last tried."""
        self._adopt(description)

    @property
    def path(self) -> str:
        return f"/repos/{self.name}"

    def refresh(self) -> None:
        """Notice a new name or archiving. Raise if access is lost, which makes every issue look deleted."""
        self._adopt(self.client.send("GET", self.path))

    def read_issue(self, number: int) -> Json | None:
        """Return None if it is deleted, transferred or a pull request. Trust that only after a `refresh`."""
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
        """Yield the comments oldest first, or none if the issue is gone."""
        for page in self.client.read_pages(f"{self.path}/issues/{number}/comments", {"per_page": PAGE_SIZE}, GONE):
            yield from list_nodes(page.data)

    def read_records(self, issues: Sequence[Json]) -> Batch:
        """An issue that cannot be read is logged and left out."""
        numbers = [issue["number"] for issue in issues]
        batch = self._build_records(issues, self.histories.read(self.name, numbers) if self.histories else Found())
        for number in batch.unreadable:
            log.warning("Skipped issue %s of %s, which could not be read.", number, self.name)
        return self._remember(batch)

    def read_numbers(self, numbers: Sequence[int]) -> Batch:
        """Read issues that no listing has supplied. Trust the hidden ones only after a `refresh`."""
        issues, batch = self._read_issues(numbers)
        self._remember(batch).add(self.read_records(issues))
        return batch

    def read_again(self, number: int) -> Batch:
        """Try an unreadable issue once, without asking why it fails."""
        batch = Batch(unreadable=[number])
        with suppress(Unavailable):
            if issue := self.read_issue(number):
                found = self.histories.read_once(self.name, [number]) if self.histories else Found()
                batch = self._build_records([issue], found)
            else:
                self.refresh()
                batch = Batch(hidden=[number])
        return self._remember(batch)

    def find_present(self, numbers: Sequence[int]) -> set[int]:
        """Return those that `read_issue` would return, less any that neither GraphQL nor REST can answer for."""
        if self.graph:
            found = self.graph.find_present(self.name, numbers)
            present, unknown = set(found.nodes), sorted(found.failed)
        else:
            present = self._find_listed(set(numbers)).intersection(numbers)
            unknown = [number for number in numbers if number not in present]
        return present.union(issue["number"] for issue in self._read_issues(unknown)[0])

    def _read_issues(self, numbers: Sequence[int]) -> tuple[list[Json], Batch]:
        """Return the issues that REST gives, and what became of the others.

        An issue is unreadable only if it fails again just after another was read. An outage raises.
        """
        issues, others = [], Batch()
        for number in numbers:
            try:
                issue = self.read_issue(number)
            except Unavailable:
                if not (probes := self._list_some_issues().difference([number], self.unreadable, others.unreadable)):
                    raise
                self.read_issue(random.choice(list(probes)))
                try:
                    issue = self.read_issue(number)
                except Unavailable:
                    others.unreadable.append(number)
                    continue
            if issue:
                issues.append(issue)
            else:
                others.hidden.append(number)
        return issues, others

    def _list_some_issues(self) -> set[int]:
        numbers: set[int] = set()
        for direction in ("asc", "desc"):
            page = next(self.client.read_pages(f"{self.path}/issues", {**LISTING, "direction": direction}))
            numbers.update(issue["number"] for issue in select_issues(page.data))
            if page.next_url is None:
                break
        return numbers

    def _build_records(self, issues: Sequence[Json], found: Found) -> Batch:
        """With a token, no issue is read without its timeline, since its comments would then look deleted."""
        batch, can_assign = Batch(), cache(self.can_assign)
        for issue in issues:
            number = issue["number"]
            history = found.nodes.get(number)
            if self.graph and history is None:
                is_gone = number not in found.failed and self.read_issue(number) is None
                (batch.hidden if is_gone else batch.unreadable).append(number)
            elif record := self._read_record(issue, history, can_assign):
                batch.records.append(record)
            else:
                batch.unreadable.append(number)
        return batch

    def _remember(self, batch: Batch) -> Batch:
        self.unreadable.difference_update(batch.hidden, (record.report.id for record in batch.records))
        self.unreadable.update(batch.unreadable)
        return batch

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

    def _read_record(self, issue: Json, history: Json | None, has_role: Callable[[str], bool]) -> Record | None:
        try:
            return read_issue(
                issue,
                history,
                repository=self.name,
                archived=self.archived,
                own_login=self.login or "",
                site=self.site,
                has_role=has_role,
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
    numbered = [item for item in items if read_number(dig(item, "number"))]
    if len(numbered) < len(items):
        log.warning("Skipped %d of the listed issues for lack of a number.", len(items) - len(numbered))
    return [item for item in numbered if not is_pull_request(item)]


def list_numbers(page: Sequence[Any]) -> list[int]:
    """The numbers include those of pull requests."""
    return [item["number"] for item in page if read_number(dig(item, "number"))]
