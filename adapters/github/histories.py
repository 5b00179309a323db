"""This module reads timelines in batches, and tells a broken issue from a heavy query and from an outage.

GitHub fails a whole query in the same way for all three. A batch that fails is halved. An issue counts as broken only
if it fails again, alone, just after the timeline of another issue was read.
"""

import math
import random
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from typing import Any

from adapters.github import queries
from adapters.github.fields import dig, list_nodes
from adapters.github.graph import Found, Graph
from adapters.tracker import Unavailable

LARGEST_BATCH = 50
OUTAGE_PROBES = 3
"""If the timelines of this many other issues fail too, GitHub has an outage."""


class Histories:
    def __init__(self, graph: Graph, list_issues: Callable[[], Collection[int]]) -> None:
        """`list_issues` gives the numbers of some issues without using GraphQL."""
        self.batch_size = LARGEST_BATCH
        self._graph, self._list_issues = graph, list_issues
        self._optional = list(queries.OPTIONAL)
        self._last_read: int | None = None

    def read(self, repository: str, numbers: Sequence[int]) -> Found:
        """Timelines come whole, comments included. An outage raises `Unavailable`."""
        found, left, size, probed = Found(), numbers, self.batch_size, False
        while batch := left[:size]:
            answer = self.read_once(repository, batch)
            if len(answer.failed) == len(batch) > 1:
                if not probed:
                    self._rule_out_outage(repository, batch)
                size, probed = math.ceil(len(batch) / 2), True
                continue
            found.nodes.update(answer.nodes)
            for number in sorted(answer.failed):
                self._rule_out_outage(repository, [number])
                found.add(self.read_once(repository, [number]))
            left = left[len(batch) :]
            size = min(2 * size, self.batch_size) if found.failed else min(size + 1, LARGEST_BATCH)
        if not found.failed:  # A broken issue says nothing of how heavy a query may be.
            self.batch_size = size
        return found

    def read_once(self, repository: str, numbers: Sequence[int]) -> Found:
        """If the query fails, for whatever reason, all of its issues count as failed."""
        try:
            found = self._read_first_pages(repository, numbers)
        except Unavailable:
            return Found(failed=set(numbers))
        for number, node in list(found.nodes.items()):
            node["timelineItems"] = self._complete_timeline(repository, number, node.get("timelineItems"))
            if node["timelineItems"] is None:
                del found.nodes[number]
                found.failed.add(number)
        self._last_read = min(found.nodes, default=self._last_read)
        return found

    def _read_first_pages(self, repository: str, numbers: Sequence[int]) -> Found:
        data, errors = self._graph.ask(repository, queries.write_history_query(numbers, self._optional))
        complaints = " ".join(str(error.get("message")) for error in errors if not data)
        if lacking := [name for name in self._optional if name in complaints]:
            self._optional = [name for name in self._optional if name not in lacking]
            data, errors = self._graph.ask(repository, queries.write_history_query(numbers, self._optional))
        return self._graph.read_reply(repository, numbers, data, errors)

    def _complete_timeline(self, repository: str, number: int, page: Any) -> list[Any] | None:
        """Return the items of this page and of all later ones, or None if any page fails."""
        items: list[Any] = []
        while dig(page, "nodes") is not None:
            items += list_nodes(page)
            if not dig(page, "pageInfo", "hasNextPage"):
                return items
            query, after = queries.write_timeline_query(number, self._optional), dig(page, "pageInfo", "endCursor")
            try:
                found = self._graph.read_reply(repository, [number], *self._graph.ask(repository, query, after=after))
            except Unavailable:
                return None
            page = dig(found.nodes.get(number), "timelineItems")
        return None

    def _rule_out_outage(self, repository: str, suspects: Sequence[int]) -> None:
        """Return once some other timeline was read. A repository with no other issue need only answer at all."""
        failure = None
        for number in islice(self._choose_probes(suspects), OUTAGE_PROBES):
            try:
                if self._read_first_pages(repository, [number]).nodes:
                    self._last_read = number
                    return
                failure = Unavailable(f"GitHub gives no timelines of the issues of {repository}. Try again later.")
            except Unavailable as error:
                failure = error
        if failure:
            raise failure
        self._graph.check_working(repository)

    def _choose_probes(self, suspects: Sequence[int]) -> Iterator[int]:
        """The issues likeliest to work come first. The rest are shuffled, so that broken ones are not always chosen."""
        if self._last_read and self._last_read not in suspects:
            yield self._last_read
        others = list(set(self._list_issues()).difference(suspects))
        yield from random.sample(others, len(others))
        if len(suspects) > 1:
            yield from random.sample(suspects, len(suspects))
