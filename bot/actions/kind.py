"""What the executor needs to know of a kind of action. `bot/app.py` registers the kinds."""

from typing import Any, Protocol

from bot.store.actions.log import Action
from models.domain.reports import ReportId


class Withdrawn(Exception):
    """The action is no longer wanted. `why` is a key of the notes in `templates/verdicts.txt`."""

    def __init__(self, why: str) -> None:
        self.why = why


class Postponed(Exception):
    """It cannot go out as things stand, but may later."""


class Outdated(Exception):
    """What a reviewer approved no longer holds, so it goes back to review with these changes."""

    def __init__(self, **columns: Any) -> None:
        self.columns = columns


class ActionKind(Protocol):
    name: str
    is_reviewed: bool
    """Whether one that may not go out as it is waits for a reviewer. Otherwise it is withdrawn."""

    def needs_review(self, action: Action) -> bool:
        """Whether it must wait for a person, as things stand."""

    def has_room(self) -> bool:
        """Whether another may go out now."""

    def concerns(self, action: Action) -> set[ReportId]:
        """Return the reports that it changes or names."""

    def recheck(self, action: Action) -> dict[str, Any]:
        """Look at the tracker a last time. Returns the columns to store with the intent, or raises one of the above."""

    def find(self, action: Action) -> str | None:
        """The receipt, if the action's effect is on the tracker."""

    def send(self, action: Action) -> str:
        """One request, never retried. Returns the receipt."""
