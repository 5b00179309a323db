"""Frozen dataclasses as the JSON in the tables, and back."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, get_args

from models.domain.events import Change, Commented, Merged
from models.domain.rankings import Candidate, Key, Ranking, Reason
from models.domain.reports import Report

_FILED = ("title", "product", "component", "labels", "reporter", "assignee", "default_assignee")
_CHANGES: dict[str, type[Change]] = {kind.__name__.lower(): kind for kind in get_args(Change)}

Dumped = tuple[float, str, str | None, str]
"""An event's time, kind, actor and data."""


def dump(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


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


def load_merge(row: sqlite3.Row) -> Merged:
    return Merged(row["at"], row["report"].removeprefix("merged:"), row["actor"], *json.loads(row["data"]))


def dump_candidates(candidates: Iterable[Candidate]) -> str:
    return dump([_dump_candidate(candidate) for candidate in candidates])


def keys_of(candidates: str) -> Iterator[Key]:
    """Parsed only if they are asked for."""
    yield from (each["key"] for each in json.loads(candidates))


def load_ranking(row: sqlite3.Row) -> Ranking:
    return Ranking(
        row["task"],
        row["model"],
        tuple(_load_candidate(**fields) for fields in json.loads(row["candidates"])),
        row["version"],
        bool(row["shadow"]),
        tuple(json.loads(row["picks"])),
        row["confidence"],
        row["silence"],
    )


def _dump_candidate(candidate: Candidate) -> dict[str, Any]:
    reasons = [
        [each.kind, each.count, each.total, each.report, each.words, each.change, each.name][
            : 7 if each.name else 6 if each.change else 5
        ]
        for each in candidate.reasons
    ]
    fields = {name: getattr(candidate, name) for name in ("key", "state", "probability", "passed_over", "chance")}
    fields |= {"score": round(candidate.score, 5), "reasons": reasons or None}
    return {name: value for name, value in fields.items() if value is not None}


def _load_candidate(reasons: Iterable[list[Any]] = (), **fields: Any) -> Candidate:
    loaded = tuple(
        Reason(kind, count, total, report, tuple(words), *rest) for kind, count, total, report, words, *rest in reasons
    )
    return Candidate(reasons=loaded, **fields)
