"""Rankers sample the earlier reports, so that a ranking costs the same on any tracker."""

import numpy as np

from models.domain.reports import DAY
from models.state.arrays import NONE, Array, with_older
from models.text.corpus import Query


class Sample:
    """Each array has a row for each sampled report. `latest` marks the `recent` ones."""

    def __init__(self, query: Query, recent: Array, others: Array) -> None:
        self.table = table = query.corpus.table
        self.positions, self.latest = with_older(recent, others)
        self.in_component = query.in_component[self.positions]
        self.in_product = table.product.values[self.positions] == table.products.find(query.report.product)
        self.reporters = table.reporter.values[self.positions]
        self.by_reporter = (self.reporters == table.people.find(query.report.reporter)) & (self.reporters != NONE)


def days_before(query: Query, times: Array) -> Array:
    days: Array = (np.maximum(query.report.created_at - times, 0) / DAY).astype(np.float32)
    return days


def maturity(has_outcome: Array, days: Array, mature_days: int) -> Array:
    """The weight of a report without an outcome grows with its age, up to 1."""
    return np.where(has_outcome, 1, np.minimum(days / mature_days, 1)).astype(np.float32)
