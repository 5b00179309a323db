"""Decides from an issue's steps who had it and how it was resolved, at each moment."""

from dataclasses import dataclass, field

from adapters.github.timeline import Step
from models.domain.events import Assigned, Change, Reopened, Resolved
from models.domain.reports import HOUR

NEAR_CLOSE = HOUR
"""How long before or after a close a comment can explain it."""


@dataclass
class _State:
    """An issue part of the way through its steps."""

    number: int
    assignees: list[str]
    close: Step | None = None
    completed_by_assignee: bool = False
    mark: Step | None = None
    claims: list[Step] = field(default_factory=list)

    def take(self, step: Step) -> None:
        key = step.person.key if step.person else None
        match step.kind:
            case "assigned" if key and key not in self.assignees:
                self.assignees.append(key)
            case "unassigned" if key and key in self.assignees:
                self.assignees.remove(key)
            case "closed":
                self.close, self.completed_by_assignee = step, bool(self.assignees)
                self.assignees.sort(key=lambda assignee: assignee != key)  # of several, the fixer is the owner
            case "reopened":
                self.close, self.mark, self.claims = None, None, []
            case "marked":
                self.mark = step
            case "unmarked":
                self.mark, self.claims = None, []
            case "claimed":
                self.claims.append(step)

    def name_assignee(self) -> str | None:
        """Of several, the one who has had the report longest."""
        return self.assignees[0] if self.assignees else None

    def resolve(self, at: float) -> Resolved | None:
        """None while open. "Completed" is the default for any close, so alone it proves no fix."""
        close = self.close
        if close is None:
            return None
        link = self.mark or next((claim for claim in reversed(self.claims) if _explains(claim, close)), None)
        if link or close.text == "duplicate":
            return Resolved(at, self.number, "duplicate", duplicate_of=link.original if link else None)
        if close.text != "not_planned" and (close.by_change or self.completed_by_assignee):
            return Resolved(at, self.number, "fixed", fixer=close.person.key if close.person else None)
        return Resolved(at, self.number, "other")


def derive_changes(number: int, created_at: float, assignees: list[str], steps: list[Step]) -> tuple[Change, ...]:
    """The changes of an issue that was filed with `assignees` and then went through `steps`."""
    state = _State(number, list(assignees))
    changes: list[Change] = []
    for step in steps:
        at = max(step.at, created_at)
        assignee, resolved = state.name_assignee(), state.resolve(at)
        state.take(step)
        if state.name_assignee() != assignee:
            _append(changes, Assigned(at, number, state.name_assignee()))
        if state.resolve(at) != resolved:
            _append(changes, state.resolve(at) or Reopened(at, number))
    return tuple(changes)


def _explains(claim: Step, close: Step) -> bool:
    if close.text == "duplicate" and claim.at <= close.at:
        return True  # the close already says that it is one; the comment only adds of what
    by_closer = claim.actor is not None and claim.actor == close.actor
    return (claim.by_maintainer or by_closer) and abs(claim.at - close.at) <= NEAR_CLOSE


def _append(changes: list[Change], change: Change) -> None:
    """One action can be two events, as when a report is handed over; only its result is a change."""
    if changes and type(changes[-1]) is type(change) and changes[-1].at == change.at:
        changes.pop()
    changes.append(change)
