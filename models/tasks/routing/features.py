from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from models.learning.features import Columns, Features
from models.learning.weights import log_share, sharpen, weigh_scopes
from models.tasks.routing.categories import Components
from models.tasks.routing.shortlist import Shortlist
from models.text.corpus import blank_query
from models.text.words import terms


def given(shortlist: Shortlist) -> Columns:
    """Measure how often related reports were given each category, and how often they were given any."""
    past = shortlist.past
    names, weights = weigh_scopes(
        {
            "all": (past.latest, (7, 45, 1000)),
            "component": (past.in_component, (7, 45, 1000)),
            "product": (past.in_product, (45,)),
            "reporter": (shortlist.past.by_reporter, (240,)),
            "area": (shortlist.in_area, (240,)),
            "text": (shortlist.text**2, (240,)),
            "near": (shortlist.near, (45, 1000)),
            "related": (shortlist.related, (45, 1000)),
        },
        shortlist.decay,
    )
    sums, given_any, total = shortlist.votes("given", weights)[:, :-2], weights @ past.manual, weights @ past.latest
    shares = log_share(sums / (given_any + 0.1 * weights.max(axis=1, initial=0) + 1e-9)[:, None])
    rates = (weights @ (past.manual & past.latest) + 0.02) / (total + 0.2)
    columns: dict[str, ArrayLike] = {f"given {name}": shares[row] for row, name in enumerate(names)}
    for row, name in enumerate(names):
        if name.endswith(("240 days", "1000 days")) or name == "component, 45 days":
            columns |= {f"rate {name}": 2 * np.sqrt(rates[row]), f"amount {name}": np.log(given_any[row] + 1e-2) / 4}
    return columns


def similar(shortlist: Shortlist) -> Columns:
    """Measure how many similar reports have each category, and how many have the report's own."""
    names, weights = weigh_scopes(
        {
            "all": (shortlist.past.latest, (45,)),
            "reporter": (shortlist.past.by_reporter, (240,)),
            "text": (shortlist.text**2, (45, 1000)),
            "nearest text": (np.square(shortlist.text**2), (1000,)),
            "meaning": (sharpen(shortlist.meaning, 15), (240,)),
            "nearest meaning": (sharpen(shortlist.meaning, 35), (1000,)),
            "title": (shortlist.title**2, (240,)),
            "near": (shortlist.near, (45, 1000)),
            "related": (shortlist.related, (240,)),
        },
        shortlist.decay,
    )
    shares = log_share(shortlist.votes("has", weights) / (weights.sum(axis=1, keepdims=True) + 1e-9))
    own = {f"own {name}": shares[row, -2] for row, name in enumerate(names) if not name.endswith("45 days")}
    return {f"has {name}": shares[row, :-2] for row, name in enumerate(names)} | own


def typical(shortlist: Shortlist) -> Columns:
    """Measure the mean and best similarity of each category's reports, which is fair to rare categories."""
    weights = shortlist.decay[1000]
    kinds = {"text": 30 * shortlist.text, "meaning": 10 * shortlist.meaning, "title": 30 * shortlist.title}
    count, *sums = shortlist.votes("has", [weights, *(weights * values for values in kinds.values())])
    columns: dict[str, ArrayLike] = {"use": np.log1p(count[:-2]) / 3}
    for (name, values), total in zip(kinds.items(), sums, strict=True):
        lifts = np.arcsinh((total - count * (weights @ values) / (weights.sum() + 1e-9)) / (count + 2))
        columns |= {f"usual {name}": lifts[:-2], f"own usual {name}": lifts[-2]}
    nearest, lately = (shortlist.highest("has", each) for each in (shortlist.near, 1 / (1 + shortlist.past.days)))
    return columns | {"nearest": np.sqrt(nearest[:-2]), "idle": -np.log(lately[:-2] + 1e-4) / 4}


def regression(shortlist: Shortlist) -> Columns:
    scores = shortlist.regression
    return {"regression": 3 * scores, "log regression": np.log(np.maximum(scores, 0) + 0.03) / 2 + 1}


def name(shortlist: Shortlist) -> Columns:
    index, title, text = shortlist.query.corpus.indexes["text"], shortlist.title_terms, shortlist.query.terms
    parts = [_terms_of(key) for key in shortlist.keys]
    every = [*set().union(*parts)]
    idfs = dict(zip(every, index.idf(np.array(every, int)).tolist(), strict=True))
    near = [shortlist.categories.matches_place(code, shortlist.report) for code in shortlist.codes.tolist()]
    return {
        "named in the title": [sum(idfs[each] for each in part & title) / 4 for part in parts],
        "named in the text": [sum(idfs[each] for each in part & text) / 4 for part in parts],
        "wholly named": [len(part & text) / (len(part) or 1) for part in parts],
        "same product": [product for product, _ in near],
        "same name": [component for _, component in near],
    }


def filing(shortlist: Shortlist) -> Columns:
    table, report = shortlist.table, shortlist.report
    return {
        "by a developer": table.are_active(np.array([table.people.find(report.reporter)]), report.created_at)[0],
        "reporter's reports": np.log1p(len(shortlist.query.by_reporter)) / 3,
        "filed with assignee": report.assignee is not None,
        "labels": np.log1p(len(report.labels)),
        "length": np.log1p(len(shortlist.query.reading.bags["text"].terms)) / 3,
    }


@lru_cache(1 << 12)
def _terms_of(key: str) -> frozenset[int]:
    return frozenset(terms(key[:200]))


FEATURES = Features(
    {
        "given": given,
        "similar reports": similar,
        "typical": typical,
        "regression": regression,
        "name": name,
        "filing": filing,
    },
    Shortlist(blank_query(), Components, np.zeros(0)),
)
