"""The earlier reports worth a closer look, by words, meaning, age and place together."""

from functools import cached_property

import numpy as np

from models.domain.reports import DAY
from models.state.arrays import NONE, Array, best, with_older
from models.text.corpus import Query
from models.text.index import Match

SIZE = 64
LATEST, NEAREST, ALL_UP_TO = 4000, 2000, 25_000
"""On a larger tracker, only this many of the latest reports and of those nearest in text are weighed."""


class Shortlist:
    def __init__(self, query: Query) -> None:
        self.query = query
        self.report = report = query.report
        self.table = table = query.corpus.table
        self.in_component = query.in_component
        self.in_product = table.product.values == table.products.find(report.product)
        likeness = np.sqrt(query.cosines("text")) + query.meaning
        likeness[query.cited] += 1 / 3
        near: Array | slice = slice(None)
        if len(table) > ALL_UP_TO:
            near = with_older(np.arange(len(table) - LATEST, len(table)), best(likeness, NEAREST))[0]
        promise = (
            6 * likeness[near] + 10 + np.sqrt(query.cosines("grams")[near]) + np.sqrt(query.cosines("clues")[near])
        )
        promise -= 0.25 * self.log_days(table.created_at.values[near], either_way=True)
        promise -= 0.3 * self.log_days(table.closed_at.values[near])
        promise += np.float32(0.5) * self.in_component[near] + np.float32(0.5) * self.in_product[near]
        promise += np.float32(0.7) * (table.group_size.values[near] > 1)
        chosen = best(promise * (query.meaning[near] > 0), SIZE)
        self.positions, self.promise = chosen if isinstance(near, slice) else near[chosen], promise[chosen]
        reporter = table.people.find(report.reporter)
        self.same_reporter = (table.reporter.values[self.positions] == reporter) & (reporter != NONE)

    def log_days(self, times: Array, either_way: bool = False) -> Array:
        """How long before the report was filed, or also after; zero for a time that is missing."""
        seconds = (self.query.filing[1] - times).astype(np.float32)
        days: Array = np.log1p(np.fmax(np.abs(seconds) if either_way else seconds, 0) / np.float32(DAY))
        return days

    def match(self, field: str, ours: str | None = None) -> Match:
        """A field of each candidate against the same field of the new report, or another."""
        return self.query.corpus.indexes[field].compare(self.query.reading.bags[ours or field], self.positions)

    @cached_property
    def text(self) -> Match:
        return self.match("text")

    @cached_property
    def groups(self) -> list[list[int]]:
        """Each candidate's group, as positions in filing order."""
        table, sizes = self.table, self.table.group_size.values[self.positions].tolist()
        return [
            table.group_positions(table.ids[position]) if size > 1 else [position]
            for position, size in zip(self.positions.tolist(), sizes, strict=True)
        ]

    @cached_property
    def together(self) -> Array:
        """Which candidates are in one group, as a square mask."""
        firsts = np.array([group[0] for group in self.groups], int)
        mask: Array = firsts[:, None] == firsts
        return mask
