"""A triager's edit as the arguments of an action, and knowing it again among a report's changes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from adapters.tracker import EditKind
from models.domain.events import TRIAGER, Assigned, Change, Labelled, Moved, Reopened, Resolved
from models.domain.reports import ReportId, split_component

SLACK = 10
"""Seconds by which the tracker's stamp on a change may precede our own on its action."""


@dataclass(frozen=True, slots=True)
class Wanted:
    """`kind` differs from the action's own where a tracker without components has a label for one."""

    kind: EditKind
    value: ReportId
    """A login, the original's id, a component's key or a label. Empty once a report that it concerns is hidden."""
    seen: int = 0
    """How often others had changed the field when the triager looked."""

    def count_changes(self, changes: Iterable[Change]) -> int:
        """Of the field, by others. Labels with one prefix, such as `severity:`, are one field."""
        if self.kind == "label":
            field = _prefix(str(self.value))
            ours: Iterable[Change] = (c for c in changes if isinstance(c, Labelled) and _prefix(c.label) == field)
        else:
            kinds = {"assign": (Assigned,), "component": (Moved,), "duplicate": (Resolved, Reopened)}[self.kind]
            ours = (change for change in changes if isinstance(change, kinds))
        return sum(change.by != TRIAGER for change in ours)

    def find(self, changes: Sequence[Change], since: float, login_of: Callable[[str], str]) -> Change | None:
        """The change that the bot's account made for it."""
        unowned = (each for each in changes if each.by in (None, TRIAGER) and each.at >= since - SLACK)
        return next((each for each in unowned if self._is(each, login_of)), None)

    def attribute(self, changes: Sequence[Change], since: float, login_of: Callable[[str], str]) -> list[Change]:
        """With the triager as the actor of that change, and of any label that it displaced."""
        found = self.find(changes, since, login_of)
        return [
            replace(each, by=TRIAGER)
            if found and (each.at, type(each), each.by) == (found.at, type(found), None)
            else each
            for each in changes
        ]

    def _is(self, change: Change, login_of: Callable[[str], str]) -> bool:
        text = str(self.value)
        match self.kind, change:
            case "assign", Assigned(assignee=str(key)):
                return login_of(key).casefold() == text.casefold()
            case "duplicate", Resolved(resolution="duplicate"):
                return change.duplicate_of == self.value
            case "component", Moved():
                return (change.product, change.component) == split_component(text)
            case "label", Labelled(added=True):
                return change.label.casefold() == text.casefold()
        return False


def _prefix(label: str) -> str:
    return label.partition(":")[0].casefold()
