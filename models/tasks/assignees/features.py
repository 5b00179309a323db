from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from models.domain.reports import DAY
from models.learning.features import Columns, Features
from models.learning.weights import cubed, decay, log_share, sharpen, weigh_scopes
from models.state.arrays import Array
from models.state.report_table import State
from models.tasks.assignees.shortlist import HALF_LIVES, Shortlist
from models.tasks.sample import days_before
from models.text.corpus import Query, blank_query

FILINGS = 2000
"""People's own filings are counted among this many of the latest reports."""


def activity(shortlist: Shortlist) -> Columns:
    table, work = shortlist.table, shortlist.work
    filers = table.reporter.values[-FILINGS:]
    days = days_before(shortlist.query, table.created_at.values[-FILINGS:])
    filings = {
        "filings lately": np.exp2(-np.minimum(days / 14, 40)),
        "similar filings": np.exp2(-days / 240) * shortlist.query.cosines("text")[-FILINGS:] ** 2,
    }
    return {
        **shortlist.shares(
            {"all": (work.latest, HALF_LIVES[:4]), "handed over": (work.latest & shortlist.handed_over, (14, 240))}
        ),
        **{name: log_share(shortlist.by_person(filers, each) / (each.sum() + 1e-9)) for name, each in filings.items()},
        "idle": shortlist.days_since(work.days >= 0),
    }


def habits(shortlist: Shortlist) -> Columns:
    """Describe how a person gets and closes reports. Someone who only takes their own is seldom handed one."""
    work, weights = shortlist.work, shortlist.decay[240]
    kinds = {
        "open": work.states == State.OPEN.value,
        "fixed": work.fixed,
        "preassigned": shortlist.preassigned,
        "self-owned": shortlist.self_owned,
        "assigned": shortlist.assigned,
    }
    total, *parts = shortlist.sums([weights, *(weights * kind for kind in kinds.values())])[:, :-1]
    rates = {f"share {name}": (part + 0.3) / (total + 1) for name, part in zip(kinds, parts, strict=True)}
    return rates | {"workload": np.log1p(total) / 3}


def place(shortlist: Shortlist) -> Columns:
    work = shortlist.work
    likely = shortlist.query.component_shares[shortlist.table.component_now.values[work.positions]]
    labels = np.zeros(len(work.positions), np.float32)
    labels[work.in_product] = shortlist.query.cosines_with("labels", work.positions[work.in_product])
    scopes = {
        "component": (work.in_component, HALF_LIVES),
        "handed over in component": (work.in_component & shortlist.handed_over, (14, 60, 240)),
        "assigned in component": (work.in_component & shortlist.assigned, (60,)),
        "likely component": (likely.astype(np.float32) ** 2, (14, 240)),
        "product": (work.in_product, (3, 14, 60, 240)),
        "area": (cubed(shortlist.area), (14, 60, 1000)),
        "labels": (cubed(labels), (14, 240)),
    }
    return {**shortlist.shares(scopes), "idle in component": shortlist.days_since(work.in_component)}


def reporter(shortlist: Shortlist) -> Columns:
    work, is_reporter = shortlist.work, shortlist.is_reporter
    cases = shortlist.decay[240] * (work.fixed & ~shortlist.preassigned)
    own = cases * shortlist.self_owned
    usual = (own.sum() + 0.2) / (cases.sum() + 1)
    count = cases @ work.by_reporter
    rate = (own @ work.by_reporter + 0.2 * usual) / (count + 1)
    code = np.array([shortlist.table.people.find(shortlist.report.reporter)])
    length = np.log1p(len(shortlist.query.reading.bags["text"].terms)) / 3
    return {
        **shortlist.shares({"from reporter": (work.by_reporter, HALF_LIVES[:4])}),
        "idle for reporter": shortlist.days_since(work.by_reporter),
        "is reporter": is_reporter,
        "is reporter, by own rate": is_reporter * rate,
        "is reporter, by length": is_reporter * length,
        "length": length,
        "reporter's own rate": rate,
        "reporter's fixed reports": np.log1p(count) / 3,
        "reporter's reports": np.log1p(len(shortlist.query.by_reporter)) / 3,
        "usual own rate": usual,
        "component's own rate": (own @ work.in_component + usual) / (cases @ work.in_component + 1),
        "by a developer": shortlist.table.are_active(code, shortlist.report.created_at)[0],
        "reporter known": shortlist.report.reporter is not None,
    }


def mentions(shortlist: Shortlist) -> Columns:
    cited, authors = shortlist.query.cited, shortlist.changes.cited_authors
    return {
        "mentioned": [code in shortlist.mentioned for code in shortlist.codes.tolist()],
        "owns a cited report": shortlist.by_person(shortlist.table.owners(cited), np.ones(len(cited))) > 0,
        "wrote a cited change": shortlist.by_person(authors, np.ones(len(authors))) / max(len(authors), 1),
    }


def similar(shortlist: Shortlist) -> Columns:
    scopes = {
        "text": (shortlist.text**2, HALF_LIVES),
        "nearest text": (np.square(shortlist.text**2), (60, 1000)),
        "meaning": (sharpen(shortlist.meaning, 15), (14, 60, 1000)),
        "title": (shortlist.title**2, (14, 240)),
        "clues": (shortlist.clues**2, (14, 240)),
        "related": (shortlist.similarity, (3, 14, 60, 1000)),
        "related assigned": (shortlist.similarity * shortlist.assigned, (60,)),
        "related fixed unassigned": (shortlist.similarity * ~shortlist.assigned, (60,)),
        "related handed over": (shortlist.similarity * shortlist.handed_over, (60, 240)),
    }
    weights = shortlist.decay[240]
    sums = shortlist.sums([weights, weights * shortlist.text, weights * shortlist.meaning])
    (count, text, meaning), (_, usual_text, usual_meaning) = sums[:, :-1], sums.sum(axis=1) / (sums[0].sum() + 1e-9)
    return {
        **shortlist.shares(scopes),
        "their usual text": np.log((text / (usual_text + 1e-4) + 3) / (count + 3)),
        "their usual meaning": 10 * (meaning - usual_meaning * count) / (count + 2),
    }


def answers(shortlist: Shortlist) -> Columns:
    """Measure the share of related reports that each person took up, counting reports that no one took up."""
    uptake, table = shortlist.uptake, shortlist.table
    decays = {days: decay(uptake.days, days) * uptake.maturity for days in (5, 20, 60, 240)}
    scopes = {
        "all": (uptake.latest, (5, 60)),
        "product": (uptake.in_product, (20,)),
        "component": (uptake.in_component, (5, 20, 240)),
        "area": (cubed(uptake.area), (60,)),
        "reporter": (uptake.by_reporter, (20, 240)),
        "near": (shortlist.uptake_similarity, (20, 240)),
        "nearish": (np.sqrt(shortlist.uptake_similarity), (20,)),
    }
    names, weights = weigh_scopes(scopes, decays)
    totals = weights.sum(axis=1)
    smooth = totals + 0.3 * weights.max(axis=1, initial=0) + 1e-9
    shares = shortlist.sums_by(uptake.people, weights.take(uptake.rows, axis=1))[:, :-1] / smooth[:, None]
    taken, firm = weights @ uptake.taken / smooth, weights @ uptake.firm / smooth
    columns: dict[str, ArrayLike] = {}
    took, amounts = np.sqrt(shares) * 2, np.log(totals + 1e-2) / 4
    for row, name in enumerate(names):
        columns[f"took {name}"] = took[row]
        if name.endswith("240 days") or name == "all, 60 days":
            columns |= {f"taken {name}": taken[row], f"firmly taken {name}": firm[row], f"uptake {name}": amounts[row]}
    seen = np.append(table.seen_at.values, -np.inf)[shortlist.codes]
    return columns | {"unseen": np.log1p(np.clip((shortlist.report.created_at - seen) / DAY, 0, 1000)) / 3}


def merges(shortlist: Shortlist) -> Columns:
    changes = shortlist.changes
    scopes = {
        "merges": (changes.latest, (14, 120)),
        "merged text": (changes.text**2, (14, 120, 1000)),
        "nearest merged text": (np.square(changes.text**2), (30, 500)),
        "merged area": (cubed(changes.area), (14, 120, 1000)),
    }
    decays = {days: decay(changes.days, days) * changes.weights for days in (14, 30, 120, 500, 1000)}
    names, weights = weigh_scopes(scopes, decays)
    sums = shortlist.sums_by(changes.authors, weights)
    totals = sums.sum(axis=1, keepdims=True)
    shares = log_share(sums[:, :-1] / (totals + 1e-9)) - log_share(np.zeros(1))
    amounts = {f"amount of {name}": np.log1p(10 * totals[row]) / 4 for row, name in enumerate(names) if "1000" in name}
    return dict(zip(names, shares, strict=True)) | amounts


FEATURES = Features(
    {
        "activity": activity,
        "habits": habits,
        "place": place,
        "reporter": reporter,
        "mentions": mentions,
        "similar reports": similar,
        "answers": answers,
        "merges": merges,
    },
    Shortlist(blank_query()),
)


@lru_cache(1)
def tabulated(query: Query) -> tuple[Shortlist, Array]:
    shortlist = Shortlist(query)
    return shortlist, FEATURES.tabulate(shortlist, len(shortlist.keys))
