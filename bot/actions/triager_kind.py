"""Every kind of action that a triager can ask for extends `TriagerKind`."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from adapters.tracker import Edit, Record, Tracker
from bot.actions.fields import RESOLUTION, count_changes, field_of
from bot.actions.kind import ActionKind, AlreadyDone, Context, Prepared, Withdrawn, with_refusal_deferred
from bot.actions.own_account import prepare_edit_as
from bot.store.actions.log import Action
from bot.store.tracker_store import TrackerStore
from bot.sync.mirroring import refresh
from models.domain.events import Change
from models.domain.reports import HOUR, ReportId

CLOCK_SLACK = 10
"""The tracker's time of a change may be this many seconds earlier than our time of its action."""

LoginOf = Callable[[str], str]


class Request(NamedTuple):
    """What a triager typed resolves to one or more of these."""

    kind: "TriagerKind"
    value: Any
    """It is stored as JSON, in the action's `arguments`."""
    cites: ReportId | None = None
    """If this other report is purged, the value is erased and the action is withdrawn."""
    text: str | None = None
    """A person's own words go here, where a purge finds what they quote."""


class TriagerKind(ActionKind):
    """A kind says what its action changes and how to make and recognise that change. The rest is done here."""

    option: str | None
    """This option of `triagist act` asks for the action. Without one, only another kind creates it."""
    has_own_form = False
    """The inbox gives a plain form to any kind that has none, and that takes no task's guesses."""
    needs_open_report = False
    """It makes no sense in a decision that also closes the report."""
    metavar = "NAME"
    help: str
    description: str
    """This describes an action, with `{}` for its value."""

    @property
    def permission(self) -> str:
        """A tracker's `actions` must list this name."""
        return self.name

    def look_up(self, context: Context, typed: str) -> str:
        """Check what was typed with the tracker, if need be. This runs before the decision's transaction."""
        return typed

    def from_command(self, record: Record, typed: str) -> str:
        """Return what the value of its option stands for."""
        return typed

    @abstractmethod
    def resolve(self, context: Context, record: Record, typed: str) -> Sequence[Request]:
        """Turn what the triager typed into actions. Raise a `UserError` if it names nothing, or changes nothing."""

    @abstractmethod
    def field(self, value: Any) -> str:
        """Return the field that the action changes, as `bot.actions.fields` names it."""

    @abstractmethod
    def edit(self, action: Action) -> Edit:
        """Return the write that the tracker is asked for."""

    @abstractmethod
    def is_effect(self, change: Change, value: Any, login_of: LoginOf) -> bool:
        """Return whether this change of its field is what the action asked for."""

    @abstractmethod
    def check(self, tracker: Tracker) -> None:
        """Raise `Refused` if it can be told, without writing, that the bot's account may not do this."""

    def depends_on(self, value: Any) -> set[str]:
        """Return the fields that bear on the action. If someone else changes one of them, nothing is sent."""
        return {self.field(value), RESOLUTION}

    def replaces(self, value: Any, earlier: Action) -> bool:
        """Return whether it takes the place of the same triager's unsent action on the same field."""
        return True

    def objection(self, store: TrackerStore, action: Action) -> str | None:
        """Return any reason of the kind's own not to send the action, after the reports have been read again."""
        return None

    def concerns(self, context: Context, action: Action) -> set[ReportId]:
        return {action.report} if action.cites is None else {action.report, action.cites}

    def prepare(self, context: Context, action: Action) -> Prepared:
        """The report is read last, so that nothing is overwritten that any of our reads could have shown."""
        store, tracker = context.store, context.client.tracker
        if action.arguments is None:
            raise Withdrawn("original-hidden")
        write = with_refusal_deferred(partial(prepare_edit_as, context, action.approver or "", self.edit(action)))
        record = self._read_again(context, action)
        seen = next((each.seen for each in store.decisions.on(action.report) if each.id == action.decision), {})
        counts = count_changes(record.changes)
        objections = {
            "not-allowed": action.permission not in context.allowed,
            "late": action.queued_at < tracker.now() - context.config.comments.expire_hours * HOUR,
            "closed": not record.is_open,
            "changed": any(counts[field] != count for field, count in seen.items()),
        }
        if why := next((why for why, holds in objections.items() if holds), self.objection(store, action)):
            raise Withdrawn(why)
        is_first_try = action.earlier_changes is None
        return Prepared(write, {"earlier_changes": len(self._changes_of(record, action))} if is_first_try else {})

    def look_for_effect(self, context: Context, action: Action) -> None:
        self._read_again(context, action)

    def find_effect(self, record: Record, action: Action, login_of: LoginOf) -> Change | None:
        """Return the change that an action which has been sent has made."""
        for change in self._changes_of(record, action)[action.earlier_changes :]:
            if change.at >= action.queued_at - CLOCK_SLACK and self.is_effect(change, action.arguments, login_of):
                return change
        return None

    def _changes_of(self, record: Record, action: Action) -> list[Change]:
        field = self.field(action.arguments)
        return [change for change in record.changes if field_of(change) == field]

    def _read_again(self, context: Context, action: Action) -> Record:
        """Saving a report marks each action whose effect it shows."""
        unreadable = refresh(context.client, self.concerns(context, action))
        record, current = context.store.mirror.record(action.report), context.store.actions.get(action.id)
        if record is None or current is None:
            raise Withdrawn("hidden")
        if current.effect_at is not None:
            raise AlreadyDone
        if unreadable or current.arguments is None:
            raise Withdrawn("unreadable" if unreadable else "original-hidden")
        return record
