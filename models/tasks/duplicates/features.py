import numpy as np

from models.domain.reports import DAY, HOUR
from models.learning.features import Columns, Features
from models.state.arrays import NONE, Array
from models.state.report_table import State
from models.tasks.duplicates.shortlist import Shortlist
from models.text.corpus import blank_query
from models.text.index import Match

LATELY = 3000
"""Rates are taken over this many of the latest reports."""


def words(shortlist: Shortlist) -> Columns:
    indexes, bags = shortlist.query.corpus.indexes, shortlist.query.reading.bags
    return {
        **_matched("text", shortlist.text),
        **_rank_features("text", np.sqrt(shortlist.text.cosine)),
        **_rank_features("prescore", (shortlist.prescore - 16) / 3),
        **_matched("title", shortlist.match("title")),
        **_matched("grams", shortlist.match("grams")),
        "title in their text": np.sqrt(shortlist.match("text", ours="title").covered),
        "text in their title": np.sqrt(shortlist.match("title", ours="text").cosine),
        **{f"their {field} length": np.log1p(indexes[field].lengths(shortlist.positions)) / 3 for field in _SIZED},
        **{f"{field} length": np.log1p(len(bags[field].terms)) / 3 for field in _SIZED},
    }


def meaning(shortlist: Shortlist) -> Columns:
    query = shortlist.query
    cosines = query.meaning[shortlist.positions]
    apart = query.corpus.vectors.centred_cosines(query.vector(), shortlist.positions)
    return {"meaning": cosines, **_rank_features("meaning", cosines), "meaning within the shortlist": apart}


def clues(shortlist: Shortlist) -> Columns:
    return {
        **_matched("clues", shortlist.match("clues")),
        "has frames": bool(shortlist.query.reading.clues.frames),
        "cited": (shortlist.positions[:, None] == shortlist.query.cited).any(axis=1),
    }


def age_and_state(shortlist: Shortlist) -> Columns:
    table, positions = shortlist.table, shortlist.positions
    (own, filed_at), created = shortlist.query.filing, table.created_at.values[positions]
    closed_at = table.closed_at.values[positions]
    state = np.where(closed_at > filed_at, State.OPEN.value, table.state.values[positions])
    age, closed = shortlist.log_days(created, either_way=True) / 4, shortlist.log_days(closed_at) / 4
    return {
        "age": age,
        "reports between": np.log(np.abs(own - positions)) / 5,
        "same hour": np.exp(-np.abs(created - filed_at) / HOUR),
        **{each.name.lower(): state == each.value for each in (State.OPEN, State.FIXED, State.DUPLICATE)},
        "time closed": closed,
        "time it was open": (age - closed) * (state != State.OPEN.value),
        "assigned": table.assignee.values[positions] != NONE,
    }


def place(shortlist: Shortlist) -> Columns:
    columns: dict[str, Array | float] = {}
    for name, mask in (("component", shortlist.in_component), ("product", shortlist.in_product)):
        lately = mask[-LATELY:]
        columns[name] = mask[shortlist.positions]
        columns[f"rare {name}"] = columns[name] * np.log((len(lately) + 1) / (lately.sum() + 1)) / 4
    columns["likely component"] = shortlist.query.component_shares[
        shortlist.table.component_now.values[shortlist.positions]
    ]
    for field in ("labels", "area"):
        match = shortlist.match(field)
        columns |= {field: match.cosine, f"rarest {field}": match.rarest}
    repeats = shortlist.table.is_repeat.values[-LATELY:][shortlist.in_component[-LATELY:]]
    return columns | {"component's duplicate rate": 5 * (repeats.sum() + 1) / (len(repeats) + 15)}


def reporter(shortlist: Shortlist) -> Columns:
    table, report = shortlist.table, shortlist.report
    code, theirs = table.people.find(report.reporter), table.reporter.values[shortlist.positions]
    filed = shortlist.query.by_reporter
    return {
        "same reporter": shortlist.same_reporter,
        "reporter's reports": np.log1p(len(filed)) / 4,
        "reporter's duplicate rate": 5 * (table.is_repeat.values[filed].sum() + 0.3) / (len(filed) + 4),
        "by a developer": table.are_active(np.array([code]), report.created_at)[0],
        "theirs by a developer": table.are_active(theirs, report.created_at),
        "filed with assignee": report.assignee is not None,
    }


def groups(shortlist: Shortlist) -> Columns:
    table, members = shortlist.table, shortlist.groups
    state, cosines = table.state.values, np.sqrt(shortlist.text.cosine)
    return {
        "group size": np.log(table.group_size.values[shortlist.positions]),
        "group's last filing": shortlist.log_days(table.created_at.values[[group[-1] for group in members]]) / 4,
        "group open": [State.OPEN in map(state.item, group) for group in members],
        "group on the shortlist": np.log(shortlist.same_group.sum(axis=1)),
        "group's best text": (shortlist.same_group * cosines).max(axis=1, initial=0) - cosines,
    }


def neighbourhood(shortlist: Shortlist) -> Columns:
    """Describe how the best candidates ended: some kinds of report get marked, and others only look alike."""
    table, positions = shortlist.table, shortlist.positions
    weights = np.exp(1.5 * (shortlist.prescore - shortlist.prescore.max(initial=0)))
    kinds = {
        "duplicates": table.is_repeat.values[positions],
        "in groups": table.group_size.values[positions] > 1,
        "open": table.state.values[positions] == State.OPEN.value,
        "closed unfixed": table.state.values[positions] == State.OTHER.value,
        "by the reporter": shortlist.same_reporter,
    }
    fresh = np.abs(shortlist.query.filing[1] - table.created_at.values[positions]) < 14 * DAY
    shares = {f"neighbours {name}": weights @ kind / (weights.sum() or 1) for name, kind in kinds.items()}
    return shares | {"fresh neighbours": fresh.sum() / 12}


_SIZED = ("text", "title", "clues")


def _matched(name: str, match: Match) -> Columns:
    return {name: np.sqrt(match.cosine), f"{name} covered": np.sqrt(match.covered), f"rarest {name}": match.rarest}


def _rank_features(name: str, values: Array) -> Columns:
    order = np.argsort(-values, kind="stable")
    return {
        f"{name} place": np.log1p(np.argsort(order)) / 3,
        f"best {name}": values[order[:1]].sum(),
        f"best ten {name}": values[order[:10]].sum() / 10,
    }


FEATURES = Features(
    {
        "words": words,
        "meaning": meaning,
        "clues": clues,
        "age and state": age_and_state,
        "place": place,
        "reporter": reporter,
        "groups": groups,
        "neighbourhood": neighbourhood,
    },
    Shortlist(blank_query()),
)
