"""What a reviewer can do to a waiting comment. Of two who act on the same revision, only the first succeeds."""

import getpass
import time
from contextlib import suppress
from typing import Any

from bot.errors import UserError
from bot.store import codec
from bot.store.decisions import Decision
from bot.store.desk import Desk
from bot.store.outbox import Letter
from models.rankings import TASKS, Key, Task
from models.reports import ReportId

LONGEST_TEXT = 10_000
LONGEST_REASON = 500


class Conflict(UserError):
    """The comment is not as the reviewer saw it. Nothing was changed."""


def local_user() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return "local"


class Reviewer:
    def __init__(self, desk: Desk, who: str) -> None:
        self.desk = desk
        self.who = who

    def take(self, id: ReportId, revision: int | None = None) -> Letter:
        """The waiting letter, provided that it is at this revision."""
        letter = self.desk.outbox.get(id)
        if letter is None:
            raise Conflict(f"Report {id} has no comment waiting.")
        if letter.state != "waiting":
            state = "approved" if letter.state in ("ready", "sending") else letter.state
            raise Conflict(f"The comment on report {id} is already {state}.")
        if revision not in (None, letter.revision):
            raise Conflict(f"The comment on report {id} has changed since you saw it. Look at it again.")
        return letter

    def approve(self, letter: Letter) -> None:
        self._decide(letter, "approved", None, state="ready", approver=self.who, note=None)

    def reject(self, letter: Letter, reason: str) -> None:
        if len(reason) > LONGEST_REASON:
            raise UserError(f"A reason may have {LONGEST_REASON} characters at most.")
        self._decide(letter, "rejected", reason.strip() or None, state="rejected", note=None)

    def edit(self, letter: Letter, text: str) -> None:
        text = codec.storable(text.replace("\r\n", "\n").strip())
        if not 0 < len(text) <= LONGEST_TEXT:
            raise UserError(f"A comment must have between 1 and {LONGEST_TEXT:,} characters.")
        self._decide(letter, "edited", None, text=text, edited=True, note=None)

    def revert(self, letter: Letter) -> None:
        """Back to the bot's own text, with nothing dropped."""
        self._decide(letter, "reverted", None, text=None, edited=False, dropped=(), note=None)

    def drop(self, letter: Letter, task: Task, key: Key) -> None:
        """Leave out one name or duplicate."""
        suggestion = self.desk.journal.suggestion(letter.report)
        shown = {(each, named.key) for each in TASKS for named in suggestion.heard(each).shown} if suggestion else set()
        left = shown - set(letter.dropped)
        if (task, key) not in left:
            raise Conflict(f"The comment on report {letter.report} does not name that.")
        if letter.edited and letter.text:
            raise UserError("This comment was edited by hand. Take the line out of its text, or revert it first.")
        if len(left) == 1:
            raise UserError("That is all the comment says. Reject it instead.")
        note = self.desk.mirror.person(str(key)).login if task == "assignees" else "a duplicate"
        self._decide(letter, "dropped", note, dropped=(*letter.dropped, (task, key)), text=None, edited=False)

    def _decide(self, letter: Letter, action: str, remark: str | None, **changes: Any) -> None:
        with self.desk.store.transaction():
            if not self.desk.outbox.change(letter, **changes):
                self.take(letter.report, letter.revision)
            self.desk.decisions.log(letter.report, Decision(time.time(), self.who, action, remark))
