"""This module converts between dataclasses and the JSON in the tables."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, get_args

from models.domain.changes import mentions, names_of, reverted_by
from models.domain.events import Change, Commented, Merged
from models.domain.rankings import Candidate, Key, Ranking, Reason
from models.domain.reports import Report

LONGEST_MERGE, MOST_PATHS = 2000, 40
"""This many characters of a merged change's description are kept, and this many of its paths."""

_FILED = ("title", "product", "component", "labels", "reporter", "assignee", "default_assignee")
_CHANGES: dict[str, type[Change]] = {kind.__name__.lower(): kind for kind in get_args(Change)}
Dumped = tuple[float, str, str | None, str]
"""These are an event's time, kind, actor and data."""


def dump(value: Any) -> str:
    """Replace any lone surrogate, which SQLite's JSON functions would turn into invalid text."""
    text = json.dumps(value, separators=(",", ":"))
    if "\\ud" in text:
        return json.dumps(json.loads(storable(json.dumps(value, ensure_ascii=False))), separators=(",", ":"))
    return text


def storable(text: str) -> str:
    """SQLite takes only valid Unicode, and JSON can spell half a surrogate pair."""
    return text.encode(errors="replace").decode()


def dump_filing(report: Report) -> str:
    fields = {name: getattr(report, name) for name in _FILED}
    return dump({name: value for name, value in fields.items() if value or name == "title"})


def load_report(row: sqlite3.Row) -> Report:
    filed = json.loads(row["filed"])
    labels = tuple(filed.pop("labels", ()))
    return Report(row["id"], row["created_at"], body=row["body"], labels=labels, **filed)


def dump_change(change: Change) -> Dumped:
    data = {name: getattr(change, name) for name in change.__slots__ if name not in ("at", "id", "by")}
    if isinstance(change, Commented):
        data = {name: value for name, value in data.items() if value}
    return change.at, type(change).__name__.lower(), change.by and storable(change.by), dump(data)


def load_change(row: sqlite3.Row) -> Change:
    data: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in json.loads(row["data"]).items()
    }
    return _CHANGES[row["kind"]](row["at"], row["report"], by=row["actor"], **data)


def dump_merge(change: Merged) -> str:
    text = change.title[:300], change.body[:LONGEST_MERGE]
    return dump([*text, change.commit, change.paths[:MOST_PATHS], change.is_from_clone])


def load_merge(row: sqlite3.Row) -> Merged:
    fields = (tuple(each) if isinstance(each, list) else each for each in json.loads(row["data"]))
    return Merged(row["at"], row["report"].removeprefix("merged:"), row["actor"], *fields)  # type: ignore[arg-type]


def links_of(change: Merged) -> Iterator[tuple[str, str, Key, str]]:
    """Yield the rows of `change_links`: the change, the kind of link, its target, and the target's project."""
    id = storable(change.id)
    yield from ((id, "is", storable(name), "") for name in names_of(change))
    yield from ((id, "reverts", name, "") for name in reverted_by(change))
    yield from ((id, "closes" if closes else "names", report, project) for report, closes, project in mentions(change))


def dump_candidates(ranking: Ranking) -> str:
    """Each candidate becomes a list that ends at its last set field. A shadow model's keep only their keys."""
    return dump([[each.key] if ranking.shadow else _dump_candidate(each) for each in ranking.candidates])


def keys_of(candidates: str) -> Iterator[Key]:
    """The JSON is parsed only if the keys are read."""
    yield from (each[0] for each in json.loads(candidates))


def passes_of(candidates: str) -> Iterator[tuple[Key, str | None]]:
    """Yield each candidate's key and why it was passed over. This is quicker than loading the ranking."""
    yield from ((each[0], each[5] if len(each) > 5 else None) for each in json.loads(candidates))


def load_ranking(row: sqlite3.Row) -> Ranking:
    return Ranking(
        row["task"],
        row["model"],
        tuple(_load_candidate(*fields) for fields in json.loads(row["candidates"])),
        row["version"],
        bool(row["shadow"]),
        tuple(json.loads(row["picks"])),
        row["confidence"],
        row["silence"],
    )


def _dump_candidate(each: Candidate) -> list[Any]:
    rest = each.state, each.passed_over, each.chance, each.may_take or None
    return _trim([each.key, round(each.score, 5), each.probability, list_reasons(each.reasons), *rest])


def list_reasons(reasons: Iterable[Reason]) -> list[list[Any]]:
    listed = ([r.kind, r.count, r.total, r.report, r.words, r.change, r.name, r.is_private or None] for r in reasons)
    return list(map(_trim, listed))


def load_reasons(listed: Iterable[list[Any]]) -> tuple[Reason, ...]:
    return tuple(_load_reason(*each) for each in listed)


def _load_reason(kind: str, count: int, total: int, report: Key | None = None, words: Any = (), *rest: Any) -> Reason:
    return Reason(kind, count, total, report, tuple(words), *rest)


def _trim(fields: list[Any]) -> list[Any]:
    while fields[-1] in (None, (), []):
        fields.pop()
    return fields


def _load_candidate(
    key: Key, score: float = 0, probability: float | None = None, reasons: Any = (), *rest: Any
) -> Candidate:
    state, passed_over, chance, may_take = (*rest, None, None, None, None)[:4]
    return Candidate(key, score, load_reasons(reasons), state, probability, passed_over, chance, bool(may_take))
