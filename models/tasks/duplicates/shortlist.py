"""A cheap prescore chooses the 64 earlier reports that get features."""

from functools import cached_property

import numpy as np

from models.domain.reports import DAY
from models.state.arrays import NONE, Array, best, with_older
from models.text.corpus import Query
from models.text.index import Match

SIZE = 64
LATEST, NEAREST, ALL_UP_TO = 4000, 2000, 25_000
"""Above 25,000 reports, only the latest 4,000 and the 2,000 most similar get a prescore."""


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
        prescore = (
            6 * likeness[near] + 10 + np.sqrt(query.cosines("grams")[near]) + np.sqrt(query.cosines("clues")[near])
        )
        prescore -= 0.25 * self.log_days(table.created_at.values[near], either_way=True)
        prescore -= 0.3 * self.log_days(table.closed_at.values[near])
        prescore += np.float32(0.5) * self.in_component[near] + np.float32(0.5) * self.in_product[near]
        prescore += np.float32(0.7) * (table.group_size.values[near] > 1)
        chosen = best(prescore * (query.meaning[near] > 0), SIZE)
        self.positions, self.prescore = chosen if isinstance(near, slice) else near[chosen], prescore[chosen]
        reporter = table.people.find(report.reporter)
        self.same_reporter = (table.reporter.values[self.positions] == reporter) & (reporter != NONE)

    def log_days(self, times: Array, either_way: bool = False) -> Array:
        """Return the log of the days before the filing, or also after it if `either_way`. NaN gives zero."""
        seconds = (self.query.filing[1] - times).astype(np.float32)
        days: Array = np.log1p(np.fmax(np.abs(seconds) if either_way else seconds, 0) / np.float32(DAY))
        return days

    def match(self, field: str, ours: str | None = None) -> Match:
        """Compare each candidate's `field` with the same field of the new report, or with `ours`."""
        return self.query.corpus.indexes[field].compare(self.query.reading.bags[ours or field], self.positions)

    @cached_property
    def text(self) -> Match:
        return self.match("text")

    @cached_property
    def groups(self) -> list[list[int]]:
        """Each group lists positions in filing order."""
        table, sizes = self.table, self.table.group_size.values[self.positions].tolist()
        return [
            table.group_positions(table.ids[position]) if size > 1 else [position]
            for position, size in zip(self.positions.tolist(), sizes, strict=True)
        ]

    @cached_property
    def same_group(self) -> Array:
        firsts = np.array([group[0] for group in self.groups], int)
        mask: Array = firsts[:, None] == firsts
        return mask
