"""What a reviewer can do to a waiting comment. Of two who act on the same revision, only the first succeeds."""

import getpass
from contextlib import suppress
from typing import Any

from bot.actions.comments.drafting import dropped_of, primaries
from bot.common.errors import UserError
from bot.store.actions.decisions import Decision
from bot.store.actions.log import Action
from bot.store.files import codec
from bot.store.tracker_store import TrackerStore
from models.domain.rankings import Key
from models.domain.reports import ReportId
from models.tasks.registry import TASKS

LONGEST_TEXT = 10_000
LONGEST_REASON = 500


class Conflict(UserError):
    """The comment is not as the reviewer saw it. Nothing was changed."""


def local_user() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return "local"


class Reviewer:
    def __init__(self, store: TrackerStore, who: str, undo_seconds: float) -> None:
        self.store = store
        self.who = who
        self.undo_seconds = undo_seconds
        self.made: list[tuple[ReportId, Decision]] = []
        """The decisions that it has logged."""

    def take(self, id: ReportId, revision: int | None = None) -> Action:
        """The waiting action, provided that it is at this revision."""
        action = self.store.actions.comment_on(id)
        if action is None:
            raise Conflict(f"Report {id} has no comment waiting.")
        if action.state != "waiting":
            state = "approved" if action.state in ("ready", "sending") else action.state
            raise Conflict(f"The comment on report {id} is already {state}.")
        if revision not in (None, action.revision):
            raise Conflict(f"The comment on report {id} has changed since you saw it. Look at it again.")
        return action

    def approve(self, action: Action) -> None:
        not_before = self.store.now() + self.undo_seconds
        self._decide(action, "approved", None, state="ready", approver=self.who, note=None, not_before=not_before)

    def reject(self, action: Action, reason: str) -> None:
        if len(reason) > LONGEST_REASON:
            raise UserError(f"A reason may have {LONGEST_REASON} characters at most.")
        self._decide(action, "rejected", reason.strip() or None, state="rejected", note=None)

    def edit(self, action: Action, text: str) -> None:
        text = codec.storable(text.replace("\r\n", "\n").strip())
        if not 0 < len(text) <= LONGEST_TEXT:
            raise UserError(f"A comment must have between 1 and {LONGEST_TEXT:,} characters.")
        self._decide(action, "edited", None, text=text, edited=True, note=None)

    def revert(self, action: Action) -> None:
        """Back to the bot's own text, with nothing dropped."""
        self._decide(action, "reverted", None, text=None, edited=False, arguments=[], note=None)

    def drop(self, action: Action, task: str, key: Key) -> None:
        """Leave out one name or duplicate."""
        suggestion = self.store.suggestion(action.report)
        shown = (
            {(each, named.key) for each, ranking in primaries(suggestion).items() for named in ranking.shown}
            if suggestion
            else set()
        )
        left = shown - set(dropped_of(action))
        if (task, key) not in left:
            raise Conflict(f"The comment on report {action.report} does not name that.")
        if action.edited and action.text:
            raise UserError("This comment was edited by hand. Take the line out of its text, or revert it first.")
        if len(left) == 1:
            raise UserError("That is all the comment says. Reject it instead.")
        note = self.store.mirror.person(str(key)).login if TASKS[task].subject == "person" else f"a line of {task}"
        self._decide(action, "dropped", note, arguments=[*dropped_of(action), (task, key)], text=None, edited=False)

    def _decide(self, action: Action, verb: str, remark: str | None, **changes: Any) -> None:
        with self.store.database.transaction():
            if not self.store.actions.change(action, **changes):
                self.take(action.report, action.revision)
            self.log(action.report, verb, remark)

    def log(self, id: ReportId, verb: str, remark: str | None = None, target: int | None = None) -> None:
        self.store.decisions.log(id, decision := Decision(self.store.now(), self.who, verb, remark, target))
        self.made.append((id, decision))
