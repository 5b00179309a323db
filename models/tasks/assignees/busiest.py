"""The simplest alternative to the model is to name whoever took up most of the latest reports."""

from functools import lru_cache

import numpy as np

from models.state.arrays import NONE, Array, latest
from models.text.corpus import Query

RECENT_REPORTS = 200


@lru_cache(1)
def usual_rates(query: Query) -> Array:
    """Return, by person code, the share of the last 200 reports that each person is known by now to have taken up."""
    table, positions = query.corpus.table, latest(query.before, RECENT_REPORTS)
    takers = table.takers_of(positions)[0]
    rates: Array = np.bincount(takers[takers != NONE], minlength=len(table.people)) / max(len(positions), 1)
    return rates


def busiest(query: Query) -> str | None:
    """Return the key of the person, other than the reporter, who took up most of the last 200 reports."""
    people, rates = query.corpus.table.people, usual_rates(query).copy()
    if (reporter := people.find(query.report.reporter)) != NONE:
        rates[reporter] = 0
    return people.names[int(rates.argmax())] if rates.any() else None
