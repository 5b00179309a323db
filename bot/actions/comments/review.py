"""A triager can approve, reject or reword the bot's comment while it waits for review."""

from bot.actions.comments.drafting import dropped_of
from bot.actions.comments.unsent import draft_of
from bot.actions.decided import LoggedDecision
from bot.actions.triager import Conflict, Triager
from bot.common.errors import UserError
from bot.store.files import codec
from models.domain.rankings import Key
from models.domain.reports import ReportId
from models.tasks.registry import TASKS

LONGEST_TEXT = 10_000
LONGEST_REASON = 500


class Review:
    def __init__(self, triager: Triager, id: ReportId, revision: int | None = None) -> None:
        """Raise unless the report has a waiting comment, at the revision that the triager saw."""
        if (comment := triager.store.actions.comment_on(id)) is None:
            raise Conflict(f"Report {id} has no comment waiting.")
        if comment.state != "waiting":
            state = "approved" if comment.state in ("ready", "sending") else comment.state
            raise Conflict(f"The comment on report {id} is already {state}.")
        if revision not in (None, comment.revision):
            raise Conflict(f"The comment on report {id} has changed since you saw it. Look at it again.")
        self.triager, self.store, self.comment = triager, triager.store, comment

    def approve(self) -> LoggedDecision:
        if not self._lines():
            raise Conflict(f"Nothing in the comment on report {self.comment.report} holds any longer. Reject it.")
        not_before = self.store.now() + self.triager.undo_seconds
        who = self.triager.who
        return self.triager.review(self.comment, "approve", "approved", approver=who, not_before=not_before)

    def reject(self, reason: str) -> LoggedDecision:
        if len(reason) > LONGEST_REASON:
            raise UserError(f"A reason may have {LONGEST_REASON} characters at most.")
        return self.triager.review(self.comment, "reject", "rejected", reason.strip() or None)

    def edit(self, text: str) -> LoggedDecision:
        text = codec.storable(text.replace("\r\n", "\n").strip())
        if not 0 < len(text) <= LONGEST_TEXT:
            raise UserError(f"A comment must have between 1 and {LONGEST_TEXT:,} characters.")
        return self.triager.review(self.comment, "reword", "edited", text=text, edited=True)

    def revert(self) -> LoggedDecision:
        """Go back to the bot's own text, with no line dropped."""
        return self.triager.review(self.comment, "reword", "reverted", text=None, edited=False, arguments=[])

    def drop(self, task: str, key: Key) -> LoggedDecision:
        """Leave out the line about one person, report or name."""
        comment, left = self.comment, self._lines()
        if (task, key) not in left:
            raise Conflict(f"The comment on report {comment.report} does not name that.")
        if comment.edited and comment.text:
            raise UserError("This comment was edited by hand. Take the line out of its text, or revert it first.")
        if len(left) == 1:
            raise UserError("That is all the comment says. Reject it instead.")
        remark = self.store.mirror.login_of(str(key)) if TASKS[task].subject == "person" else f"a line of {task}"
        dropped = [*dropped_of(comment), (task, key)]
        return self.triager.review(comment, "reword", "dropped", remark, arguments=dropped, text=None, edited=False)

    def _lines(self) -> set[tuple[str, Key]]:
        return {named.line for named in draft_of(self.store, self.triager.context.roster(), self.comment) or ()}
