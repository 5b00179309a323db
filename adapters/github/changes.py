from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from adapters.github.fields import BOT_SUFFIX, is_same_name
from adapters.github.timeline import Step
from adapters.tracker import in_order, name_own_commenter
from models.domain.events import Assigned, Change, Commented, Edited, Labelled, Reopened, Resolved
from models.domain.reports import HOUR, Person

NEAR_CLOSE = HOUR
"""A comment can explain a close within this time before or after it."""

_TRIAGE = ("assigned", "unassigned", "labeled", "unlabeled", "marked", "unmarked")
"""After an issue is filed, GitHub lets only people with a role in the repository take these steps."""


@dataclass
class _State:
    number: int
    assignees: list[str]
    has_role: Callable[[str], bool]
    triagers: set[str] = field(default_factory=set)
    """These people have triaged the issue or were assigned to it so far."""
    close: Step | None = None
    completed_by_assignee: bool = False
    mark: Step | None = None
    claims: list[Step] = field(default_factory=list)

    def take(self, step: Step) -> None:
        key = step.person.key if step.person else None
        if step.kind in _TRIAGE:
            self.triagers.update(person.key for person in (step.actor, step.person) if person)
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
        """Of several assignees, the one who has had the report longest counts."""
        return self.assignees[0] if self.assignees else None

    def resolve(self, at: float) -> Resolved | None:
        """Return None while the issue is open. "Completed" is the default for any close, so alone it proves no fix."""
        close = self.close
        if close is None:
            return None
        claims = sorted(self.claims, key=lambda claim: claim.original is not None)
        link = self.mark or next((claim for claim in reversed(claims) if self._explains(claim, close)), None)
        if link or close.text == "duplicate":
            return Resolved(at, self.number, "duplicate", duplicate_of=link.original if link else None)
        if close.text != "not_planned" and (close.by_change or self.completed_by_assignee):
            return Resolved(at, self.number, "fixed", fixer=close.person.key if close.person else None)
        return Resolved(at, self.number, "other")

    def _explains(self, claim: Step, close: Step) -> bool:
        """GitHub shows a private member of an organisation as an outsider, so other signs of a role count too."""
        is_near = abs(claim.at - close.at) <= NEAR_CLOSE
        if close.text == "duplicate":  # The close says that it is a duplicate, and the comment only adds of what.
            return is_near or claim.at <= close.at
        if not is_near:
            return False
        if claim.by_maintainer or claim.is_by(close.actor):
            return True
        if close.by_change or claim.actor is None:
            return False
        if close.actor is None or close.actor.login.endswith(BOT_SUFFIX):
            return claim.at <= close.at  # The author may be the closer, or a bot may have obeyed the comment.
        return claim.actor.key in self.triagers or self.has_role(claim.actor.login)


def derive_changes(
    number: int,
    created_at: float,
    assignees: list[str],
    steps: list[Step],
    own_login: str,
    has_role: Callable[[str], bool],
) -> tuple[Change, ...]:
    """`assignees` are those at filing."""
    state = _State(number, list(assignees), has_role, set(assignees))
    plain: list[Change] = []
    outcomes: list[Change] = []
    for step in steps:
        at, by = max(step.at, created_at), _name_step_actor(step, own_login)
        plain += _read_plain(step, at, number, by)
        assignee, resolved = state.name_assignee(), state.resolve(at)
        state.take(step)
        if state.name_assignee() != assignee:
            _append(outcomes, Assigned(at, number, state.name_assignee(), by))
        if state.resolve(at) != resolved:
            _append(outcomes, replace(state.resolve(at) or Reopened(at, number), by=by))
    return in_order([*plain, *outcomes])


def name_actor(actor: Person | None) -> str | None:
    return None if not actor or actor.login.endswith(BOT_SUFFIX) else actor.key


def _name_step_actor(step: Step, own_login: str) -> str | None:
    """Any App may have posted for a triager, since a dump names no login of ours and a team can change its App."""
    person = name_actor(step.actor)
    if step.kind == "commented" and step.actor and (person is None or is_same_name(step.actor.login, own_login)):
        return name_own_commenter(step.text, person)
    return person


def _read_plain(step: Step, at: float, number: int, by: str | None) -> Iterator[Change]:
    """Yield the changes that do not depend on earlier steps."""
    if step.kind == "commented":
        yield Commented(at, number, by, step.text)
    elif step.kind == "renamed" and step.text:
        yield Edited(at, number, step.text, by)
    elif step.kind in ("labeled", "unlabeled"):
        labels = (step.previous, False), (step.text, step.kind == "labeled")
        yield from (Labelled(at, number, label, added, by) for label, added in labels if label)


def _append(changes: list[Change], change: Change) -> None:
    """One action can be two events, as when a report is handed over; only its result is a change."""
    if changes and type(changes[-1]) is type(change) and changes[-1].at == change.at:
        changes.pop()
    changes.append(change)
