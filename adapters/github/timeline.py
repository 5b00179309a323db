from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from adapters.github.claims import find_claim
from adapters.github.fields import (
    Json,
    dig,
    is_same_name,
    list_nodes,
    pick,
    read_human,
    read_number,
    read_person,
    read_text,
    read_time,
)
from models.domain.reports import UNDATED, Person

Kind = Literal[
    "assigned", "unassigned", "labeled", "unlabeled", "renamed", "closed", "reopened", "marked", "unmarked",
    "commented", "claimed",
]  # fmt: skip

_JUNK = {"spam", "abuse"}
_MAINTAINERS = {"OWNER", "MEMBER", "COLLABORATOR"}
_KINDS: dict[str, Kind] = {
    "AssignedEvent": "assigned",
    "UnassignedEvent": "unassigned",
    "LabeledEvent": "labeled",
    "UnlabeledEvent": "unlabeled",
    "IssueTypeAddedEvent": "labeled",
    "IssueTypeChangedEvent": "labeled",
    "IssueTypeRemovedEvent": "unlabeled",
    "RenamedTitleEvent": "renamed",
    "ClosedEvent": "closed",
    "ReopenedEvent": "reopened",
    "MarkedAsDuplicateEvent": "marked",
    "UnmarkedAsDuplicateEvent": "unmarked",
}


@dataclass(frozen=True, slots=True)
class Step:
    """A step is one thing that happened. Its `kind` decides which optional fields matter."""

    kind: Kind
    at: float
    actor: Person | None = None
    """The actor may be a bot."""
    person: Person | None = None
    """This is the assignee, or the author of the closing change."""
    text: str = ""
    """This is the label, the new title, the comment, or the reason for closing in lower case."""
    previous: str = ""
    """`text` replaces this title or type."""
    original: int | None = None
    """A duplicate mark or a claim names this issue of the same repository."""
    by_change: bool = False
    """A commit or pull request did the closing."""
    by_maintainer: bool = False
    """GitHub shows that the comment's author has a role in the repository. False does not show that they have none."""
    inferred: bool = False
    """No event records it: the issue's present state shows that it had happened by `at`."""

    def is_by(self, person: Person | None) -> bool:
        return self.actor is not None and person is not None and self.actor.login == person.login


def read_steps(issue: Json, history: Json, repository: str) -> list[Step]:
    """Steps of one second keep the timeline's order. Together they end in the issue's present state."""
    events = list_nodes(history.get("timelineItems"))
    steps = [step for event in events if (step := _read_event(event, issue["number"], repository))]
    comments = [event for event in events if event.get("__typename") == "IssueComment"]
    comments = comments or list_nodes(issue.get("comments"))
    said = [step for comment in comments for step in _read_comment(comment, issue["number"], repository)]
    steps = [*said, *_infer_assignments(issue, steps), *steps, *_infer_state(issue, steps)]
    return sorted(steps, key=lambda step: step.at)


def read_original(target: Any, repository: str) -> int | None:
    """Return a GraphQL issue's number only if it is in this repository, since another may be private."""
    home = dig(target, "repository", "nameWithOwner")
    return read_number(target.get("number")) if home and is_same_name(home, repository) else None


def read_type(type: Any) -> str:
    return f"type:{read_text(name)}" if (name := dig(type, "name")) else ""


def is_by_maintainer(issue_or_comment: Json) -> bool | None:
    """Tell whether GitHub shows its author as an owner, member or collaborator. None means that it does not say."""
    role = pick(issue_or_comment, "authorAssociation", "author_association")
    return None if role is None else role in _MAINTAINERS


def _read_event(event: Json, number: int, repository: str) -> Step | None:
    kind, at = _KINDS.get(event.get("__typename", "")), read_time(event, "createdAt")
    if kind is None or at is None:
        return None
    actor = read_person(event.get("actor"))
    match kind:
        case "assigned" | "unassigned":
            person = read_human(event.get("assignee"))
            return Step(kind, at, actor, person) if person else None
        case "labeled" | "unlabeled":
            label = read_text(dig(event, "label", "name")) or read_type(event.get("issueType"))
            return Step(kind, at, actor, text=label, previous=read_type(event.get("prevIssueType")))
        case "renamed":
            title, previous = read_text(event.get("currentTitle")), read_text(event.get("previousTitle"))
            return Step(kind, at, actor, text=title, previous=previous)
        case "closed":
            closer = event.get("closer")
            fixer = read_human(dig(closer, "author", "user") or dig(closer, "author"))
            by_change = dig(closer, "__typename") in ("Commit", "PullRequest")
            return Step(kind, at, actor, fixer, read_text(event.get("stateReason")).lower(), by_change=by_change)
        case "marked" | "unmarked":
            original = read_original(event.get("canonical"), repository)
            return None if original == number else Step(kind, at, actor, original=original)  # the original shows it too
    return Step(kind, at, actor)


def _read_comment(comment: Json, number: int, repository: str) -> Iterator[Step]:
    """Yield the comment and any duplicate claim in it, unless it was hidden as spam or abuse."""
    at = read_time(comment, "createdAt", "created_at")
    if at is None or read_text(comment.get("minimizedReason")).lower() in _JUNK:
        return
    author, text = read_person(pick(comment, "author", "user")), read_text(comment.get("body"))
    yield Step("commented", at, author, text=text, by_maintainer=bool(is_by_maintainer(comment)))
    if (claim := find_claim(text, repository)) and claim.original != number:
        by_maintainer = is_by_maintainer(comment) is not False
        yield Step("claimed", at, author, original=read_number(claim.original), by_maintainer=by_maintainer)


def _read_update_time(issue: Json) -> float:
    return read_time(issue, "updated_at", "updatedAt") or UNDATED


def _read_close_or_update_time(issue: Json) -> float:
    closed_at = read_time(issue, "closed_at", "closedAt") if _is_closed(issue) else None
    return closed_at or _read_update_time(issue)


def _is_closed(issue: Json) -> bool:
    return str(issue.get("state") or ("closed" if pick(issue, "closed_at", "closedAt") else "")).lower() == "closed"


def _infer_assignments(issue: Json, steps: list[Step]) -> Iterator[Step]:
    """Imports and dumps have assignees that no event explains. An event newer than the issue's JSON prevails."""
    accounts = list_nodes(issue.get("assignees")) or [issue.get("assignee")]
    present = {person.key: person for account in accounts if (person := read_human(account))}
    latest = {step.person.key: step for step in steps if step.person and step.kind in ("assigned", "unassigned")}
    for key, person in present.items():
        if key not in latest:
            yield Step("assigned", _read_close_or_update_time(issue), person=person, inferred=True)
    for key, step in latest.items():
        if step.kind == "assigned" and key not in present and step.at < _read_update_time(issue):
            yield Step("unassigned", _read_update_time(issue), person=step.person, inferred=True)


def _infer_state(issue: Json, steps: list[Step]) -> Iterator[Step]:
    """Yield a close or reopening that no event records. An event newer than the issue's JSON prevails."""
    last = next((step for step in reversed(steps) if step.kind in ("closed", "reopened")), None)
    if last and last.at > _read_update_time(issue):
        return
    at = max(_read_close_or_update_time(issue), last.at if last else 0)
    was_closed = last is not None and last.kind == "closed"
    if _is_closed(issue) and not was_closed:
        yield Step("closed", at, read_person(issue.get("closed_by")), inferred=True)
    elif was_closed and not _is_closed(issue):
        yield Step("reopened", at, inferred=True)
