"""A reply is a comment in a triager's own words."""

import re
from dataclasses import replace

from adapters.kinds import dialect_of
from adapters.quoting import JOINER
from adapters.tracker import MARKER, SIGNATURE, Edit, EditKind, Record, Tracker
from bot.actions.fields import THREAD
from bot.actions.kind import Context, Prepared
from bot.actions.triager_kind import CLOCK_SLACK, LoginOf, Request, TriagerKind
from bot.common.errors import UserError
from bot.store.actions.log import Action
from bot.store.actions.transitions import WRITTEN
from bot.store.files import codec
from models.domain.events import Change, Commented
from models.domain.references import references
from models.domain.reports import HOUR, ReportId

LONGEST = 60_000
"""Both trackers take about 65,000 characters."""
MOST_RECHECKED = 10
_WORD = re.compile(r"\w+")


class Reply(TriagerKind):
    name, option, metavar, help = "reply", "--reply", "TEXT", "Post this reply"
    description, reversal = "reply", "write again, or edit the reply on the tracker if it allows that"
    has_own_form = True
    edit_kind: EditKind = "reply"

    def resolve(self, context: Context, record: Record, typed: str) -> list[Request]:
        text = codec.storable(typed.replace("\r\n", "\n").replace("\0", "")).strip("\n").rstrip()
        if not 0 < len(text) <= LONGEST:
            raise UserError(f"A reply must have between 1 and {LONGEST:,} characters.")
        text, id = text.replace(MARKER, JOINER.join((MARKER[0], MARKER[1:]))), record.report.id
        recent = (each for each in context.store.actions.decided_on(id) if each.queued_at > context.store.now() - HOUR)
        if any(each.text == text and each.state in ("ready", "noted", *WRITTEN) for each in recent):
            raise UserError(f"Report {id} has just been given that very reply.")
        return [Request(self, True, text=text)]

    def field(self, value: bool) -> str:
        return THREAD

    def replaces(self, value: bool, earlier: Action) -> bool:
        return False

    def concerns(self, context: Context, action: Action) -> set[ReportId]:
        """A reply may quote the reports that it names, so they are read again, and purged if they are hidden."""
        named = references(action.text or "")[:MOST_RECHECKED]
        return {action.report, *set(named) - context.store.changes.absent(named)}

    def prepare(self, context: Context, action: Action) -> Prepared:
        return super().prepare(
            context, replace(action, text=as_posted(context, action.approver or "", action.text or ""))
        )

    def edit(self, action: Action) -> Edit:
        return Edit(self.edit_kind, action.report, action.text or "")

    def find_effect(self, record: Record, action: Action, login_of: LoginOf) -> Change | None:
        """A reply is known by its text, since comments can be deleted and so cannot be counted."""
        recent = (each for each in record.changes if each.at >= action.queued_at - CLOCK_SLACK)
        return next(
            (each for each in reversed(list(recent)) if self.is_effect(each, action.text or "", login_of)), None
        )

    def is_effect(self, change: Change, value: str, login_of: LoginOf) -> bool:
        """Trackers change spaces and line ends, so only the letters and digits are compared."""
        return isinstance(change, Commented) and _letters(change.text) == _letters(value)

    def check(self, tracker: Tracker) -> None:
        tracker.check_editing("reply")


def as_posted(context: Context, triager: str, text: str) -> str:
    """A reply that goes out from the bot's account says who wrote it, without their address."""
    if context.settings and triager in context.settings.triagers:
        return text
    return f"{text}\n\n{SIGNATURE} {dialect_of(context.store.state.markup)().quote(triager.partition('@')[0])}"


def _letters(text: str) -> str:
    """Return the letters and digits ahead of any signature, or the symbols of a text that has none."""
    text = text.partition(SIGNATURE)[0]
    return "".join(_WORD.findall(text) or text.split())


REPLY = Reply()
