"""The simplest alternative to the model is to name whoever took up most of the latest reports."""

from functools import lru_cache

import numpy as np

from models.state.arrays import NONE, Array, latest
from models.state.report_table import ReportTable
from models.text.corpus import Query

RECENT_REPORTS = 200


@lru_cache(1)
def usual_rates(query: Query) -> Array:
    """Return, by person code, the share of the last 200 reports that each person is known by now to have taken up."""
    table, positions = query.corpus.table, latest(query.before, RECENT_REPORTS)
    takers = table.takers_of(positions)[0]
    rates: Array = np.bincount(takers[takers != NONE], minlength=len(table.people)) / max(len(positions), 1)
    return rates


def busiest(table: ReportTable, position: int) -> int:
    """Return the code of the person, other than its reporter, who took up most of the 200 reports before this one.

    Those reports count by what is known of them now. A tie goes by the earliest of them, and then by name.
    """
    takers = table.takers_of(latest(table.visible.values[:position], RECENT_REPORTS))[0]
    rows, columns = ((takers != NONE) & (takers != table.reporter.values[position])).nonzero()
    if not len(people := takers[rows, columns]):
        return NONE
    counts = np.bincount(people)[people]
    tied = people[(counts == counts.max()) & (rows == rows[counts.argmax()])]
    return int(min(tied.tolist(), key=table.people.names.__getitem__))
