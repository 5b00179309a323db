"""GitHub's listings of comments, events and pull requests, turned into what the adapter reads."""

from adapters.dumps.times import Times
from adapters.github.fields import Json, dig, pick, read_number
from adapters.github.merges import read_merges
from models.domain.events import Merged
from models.domain.reports import Person

_NAMED_ALIKE = ("assigned", "unassigned", "labeled", "unlabeled", "closed", "reopened")
_EVENTS = {name: f"{name.title()}Event" for name in _NAMED_ALIKE} | {"renamed": "RenamedTitleEvent"}
"""A mark as a duplicate names no original over REST, so the comment that made it is read instead."""


def read_entry(item: Json) -> tuple[int, str, Json] | None:
    """The issue's number, `comment` or `event`, and the entry. None if it names no issue, or is of no use."""
    tail = str(item.get("issue_url")).rpartition("/")[2]
    number = read_number(int(tail) if tail.isdecimal() else dig(item, "issue", "number"))
    kind = item.get("event", "commented")
    if number and kind == "commented":
        return number, "comment", {key: item.get(key) for key in ("created_at", "user", "author_association", "body")}
    if not number or kind not in _EVENTS:
        return None
    node = {
        "__typename": _EVENTS[kind],
        "createdAt": item.get("created_at"),
        "actor": pick(item, "assigner", "actor"),
        "assignee": item.get("assignee"),
        "label": item.get("label"),
        "previousTitle": dig(item, "rename", "from"),
        "currentTitle": dig(item, "rename", "to"),
        "stateReason": item.get("state_reason"),
        "closer": {"__typename": "Commit"} if item.get("commit_id") else None,
    }
    return number, "event", node


def read_pull(pull: Json, times: Times) -> tuple[Merged, Person | None] | None:
    """With its author, if it was merged. From the listing of issues, that of pull requests, or `gh pr list`."""
    at = pick(pull, "mergedAt", "merged_at") or dig(pull, "pull_request", "merged_at")
    if not at or str(at).startswith("0001-"):
        return None
    merged = {"user": pick(pull, "user", "author"), "pull_request": {"merged_at": times.read(at).isoformat()}}
    merges, authors = read_merges([{**pull, **merged}])
    return (merges[0], authors[0] if authors else None) if merges else None
