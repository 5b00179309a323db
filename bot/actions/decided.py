"""This module joins a logged decision with its actions, to describe it and tell whether it can be undone."""

from dataclasses import dataclass
from functools import cached_property

from adapters.quoting import one_line
from bot.actions.fields import ASIDE, DISMISSED_FINDING
from bot.actions.kinds import KINDS, triager_kinds
from bot.store.actions.decisions import Decision, Step
from bot.store.actions.log import Action
from bot.store.actions.transitions import TRANSITIONS, WRITTEN
from bot.store.tracker_store import TrackerStore


def describe(kind: str, value: object) -> str:
    return triager_kinds()[kind].description.format("(hidden)" if value is None else one_line(str(value)))


@dataclass(frozen=True)
class LoggedDecision:
    store: TrackerStore
    decision: Decision
    expire_seconds: float
    """A comment expires when its report is this old."""

    @cached_property
    def steps(self) -> list[tuple[Step, Action]]:
        return [(step, action) for step in self.decision.steps if (action := self.store.actions.get(step.action))]

    @property
    def actions(self) -> list[Action]:
        return [action for _, action in self.steps if action.decision == self.decision.id]

    @property
    def description(self) -> str:
        return self.describe(self.actions)

    @staticmethod
    def describe(actions: list[Action]) -> str:
        return "; ".join(describe(each.kind, each.arguments) for each in actions)

    @property
    def failed(self) -> list[Action]:
        return [each for each in self.actions if each.state in ("withdrawn", "expired")]

    @property
    def written(self) -> list[Action]:
        return [action for step, action in self.steps if action.state in WRITTEN and step.event != "reject"]

    @property
    def reversal(self) -> str:
        return ", and ".join(KINDS[each.kind].reversal for each in self.written)

    @property
    def stands(self) -> bool:
        """It stands unless it was undone, or all its actions were replaced or withdrawn."""
        ended = [each.state in ("undone", "withdrawn", "expired") for each in self.actions]
        return not self.decision.undone and not (ended and all(ended))

    @property
    def reversible(self) -> list[tuple[Step, Action]]:
        """These steps' actions are still as the decision left them."""
        undoable = [(step, action) for step, action in self.steps if TRANSITIONS[step.event].can_be_undone]
        unchanged = [(step, action) for step, action in undoable if action.state == TRANSITIONS[step.event].target]
        return [(step, action) for step, action in unchanged if action.arguments is not None]

    @cached_property
    def is_overridden(self) -> bool:
        """A later decision on one of its fields must be undone first."""
        later = (each for each in self.store.decisions.on(self.decision.report) if each.id > self.decision.id)
        overlapping = (each for each in later if set(each.fields) & set(self.decision.fields))
        return any(LoggedDecision(self.store, each, self.expire_seconds).stands for each in overlapping)

    @property
    def can_undo(self) -> bool:
        """It can be undone until a write may have reached the tracker, and a rejection until its comment expires."""
        store, id = self.store, self.decision.report
        if self.decision.undone or self.written or self.is_overridden:
            return False
        if self.decision.verb == DISMISSED_FINDING:
            return True
        if ASIDE in self.decision.fields:
            return store.aside.until(id) > store.now()
        events = {step.event for step, _ in self.reversible} - {"replace"}
        has_expired = (store.suggestions.filed_at(id) or 0) < store.now() - self.expire_seconds
        return bool(events) and not ("reject" in events and has_expired)
