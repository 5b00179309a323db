from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

Json = Mapping[str, Any]
Fields = Mapping[str, str]
_Edit = tuple[float, str, list[tuple[str, str, str]]]
"""An edit has a time, a login, and each field's name with what was removed and added."""

MOST_AT_ONCE = 50
"""The true order is worked out for at most this many edits within one second."""
TRACKED = (
    "summary",
    "product",
    "component",
    "op_sys",
    "platform",
    "version",
    "severity",
    "keywords",
    "status",
    "resolution",
    "assigned_to",
)
COLUMN_NAMES = {"short_desc": "summary", "rep_platform": "platform", "bug_severity": "severity", "bug_status": "status"}


@dataclass(frozen=True, slots=True)
class Step:
    """A step is what one person changed in one second."""

    at: float
    who: str
    changed: frozenset[str]
    before: Fields
    after: Fields


@dataclass(frozen=True, slots=True)
class Timeline:
    created_at: float
    first: Fields
    steps: tuple[Step, ...]
    """The steps are in time order, and none comes before the filing."""
    now: Fields


def parse_time(text: str) -> float:
    moment = datetime.fromisoformat(text)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def rewind(bug: Json, history: Sequence[Json]) -> Timeline:
    """Undo the history from the present backwards, so that the last step always ends in the bug as it is."""
    created_at = parse_time(bug["creation_time"])
    entries = sorted(((parse_time(entry["when"]), entry) for entry in history), key=lambda pair: pair[0])
    edits = [(at, _read_field(entry.get("who")), _read_changes(entry)) for at, entry in entries]
    now = {name: added for _, _, changes in edits for name, _, added in changes}  # for fields a dump leaves out
    now = {name: _read_field(bug[name]) if name in bug else now.get(name, "") for name in TRACKED}
    steps = []
    after = now
    while edits:
        at, who, changes = edits.pop(_find_last(edits, after))
        before = dict(after)
        for name, removed, added in reversed(changes):
            before[name] = _undo(name, removed, added, before[name])
        if changes:
            steps.append(Step(max(at, created_at), who, frozenset(name for name, _, _ in changes), before, after))
        after = before
    return Timeline(created_at, after, tuple(reversed(steps)), now)


def split_keywords(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _read_field(value: object) -> str:
    """Keywords are a list everywhere; components and versions are too, on Red Hat's variant."""
    if isinstance(value, list):
        return ", ".join(value)
    if isinstance(value, str | None):
        return value or ""
    raise TypeError("a field is not text")


def _read_changes(entry: Json) -> list[tuple[str, str, str]]:
    changes = []
    for change in entry.get("changes") or ():
        name = COLUMN_NAMES.get(change.get("field_name"), change.get("field_name"))
        if name in TRACKED:
            changes.append((name, _read_field(change.get("removed")), _read_field(change.get("added"))))
    return changes


def _find_last(edits: Sequence[_Edit], fields: Fields) -> int:
    """Find the edit that left the fields like this. Bugzilla lists the edits within a second in any order."""
    for index in reversed(range(len(edits))[-MOST_AT_ONCE:]):
        at, _, changes = edits[index]
        if at != edits[-1][0]:
            break
        if all(name == "keywords" or f" {added}".endswith(f" {fields[name]}") for name, _, added in changes):
            return index
    return len(edits) - 1


def _undo(name: str, removed: str, added: str, value: str) -> str:
    """Return the earlier value. Bugzilla merges A to B and B to C within a second into "A B" to "B C"."""
    if name == "keywords":
        gained, lost = set(split_keywords(added)), set(split_keywords(removed))
        return ", ".join(sorted((set(split_keywords(value)) - gained) | lost))
    if name == "assigned_to":
        return removed.partition(" ")[0]
    if added != value and added.endswith(f" {value}"):
        between = added.removesuffix(f" {value}")
        return "" if removed == between else removed.removesuffix(f" {between}").strip()
    return removed.strip()
