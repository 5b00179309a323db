"""What a triager decides about a report, and taking any decision back."""

import math
from collections.abc import Collection
from dataclasses import astuple, replace

from adapters.tracker import EditKind, Record
from bot.actions.edits.naming import resolve
from bot.actions.reviewer import Conflict, Reviewer
from bot.common.errors import UserError
from bot.config.schema import Config
from bot.store.actions.decisions import Decision
from bot.store.actions.log import Action
from bot.store.inbox import MIRRORED_WITHIN
from bot.store.tracker_store import TrackerStore
from models.domain.reports import HOUR, ReportId

ASIDE = ("dismissed", "put off")
UNDOABLE = ("acted", "approved", "rejected", *ASIDE)


class Triager(Reviewer):
    def __init__(self, store: TrackerStore, who: str, config: Config, allowed: Collection[EditKind]) -> None:
        super().__init__(store, who, config.review.undo_seconds)
        self.expire_seconds = config.comments.expire_hours * HOUR
        self.allowed = allowed
        self.undone: list[tuple[ReportId, Decision]] = []

    def act(self, kind: EditKind, id: ReportId, typed: str, seen_through: float = math.inf) -> Action:
        """`seen_through` is the time of the last change to the report that the triager saw."""
        if kind not in self.allowed:
            raise UserError(
                f'The action "{kind}" is not allowed on {self.store.name}. Add it to `actions` under [[trackers]].'
            )
        store = self.store
        with store.database.transaction():
            record = self._open(id)
            wanted = resolve(store, record, kind, typed)
            if wanted.count_changes(each for each in record.changes if each.at > seen_through):
                raise Conflict(f"Someone changed that on report {id} since you saw it. Look at it again.")
            self._refuse_second(record, wanted.kind, wanted.value)
            added = store.actions.add(kind, id, now := store.now())
            action = added and store.actions.change(
                added,
                state="ready" if store.state.sends else "noted",
                approver=self.who,
                not_before=now + self.undo_seconds,
                arguments=astuple(replace(wanted, seen=wanted.count_changes(record.changes))),
            )
            assert action
            self.log(id, "acted", target=action.id)
        return action

    def dismiss(self, id: ReportId) -> None:
        """None of the guesses is right, so a comment that waits is rejected with them."""
        with self.store.database.transaction():
            self._open(id)
            comment = self.store.actions.comment_on(id)
            rejected = comment and comment.state == "waiting" and self.store.actions.change(comment, state="rejected")
            self.store.inbox.set_aside(id, math.inf)
            self.log(id, "dismissed", target=rejected.id if rejected else None)

    def put_off(self, id: ReportId, seconds: float) -> None:
        with self.store.database.transaction():
            self._open(id)
            self.store.inbox.set_aside(id, self.store.now() + seconds)
            self.log(id, "put off")

    def undo(self, id: ReportId, at: float | None = None) -> Decision:
        """The decision of that time, or else the latest that stands."""
        store = self.store
        with store.database.transaction():
            standing = [each for each in store.decisions.on(id) if each.action in UNDOABLE and not each.undone]
            decision = next((each for each in reversed(standing) if at in (None, each.at)), None)
            if decision is None:
                raise Conflict(f"There is no decision on report {id} to undo.")
            if not self.can_undo(id, decision):
                raise TooLate(id, decision)
            action = self.target(id, decision)
            if action and decision.action == "acted":
                store.actions.change(action, state="undone")
            elif action and not self._has_expired(id):
                store.actions.change(action, state="waiting", approver=None, not_before=0)
            if decision.action in ASIDE:
                store.inbox.bring_back(id)
            store.decisions.mark_undone(id, decision)
            store.decisions.log(id, Decision(store.now(), self.who, "undone"))
        self.undone.append((id, decision))
        return decision

    def can_undo(self, id: ReportId, decision: Decision) -> bool:
        """An edit or an approval until it is sent, and a rejection until the comment would expire."""
        if decision.undone or decision.action not in UNDOABLE:
            return False
        if decision.action in ASIDE:
            return self.store.inbox.aside_until(id) > self.store.now()
        action = self.target(id, decision)
        if decision.action == "rejected":
            return action is not None and action.state == "rejected" and not self._has_expired(id)
        return action is not None and action.state in ("ready", "noted") and not action.attempts

    def target(self, id: ReportId, decision: Decision) -> Action | None:
        if decision.action in ("approved", "rejected"):
            return self.store.actions.comment_on(id)
        return None if decision.target is None else self.store.actions.get(decision.target)

    def _has_expired(self, id: ReportId) -> bool:
        return (self.store.suggestions.filed_at(id) or 0) < self.store.now() - self.expire_seconds

    def _open(self, id: ReportId) -> Record:
        if (record := self.store.mirror.record(id)) is None:
            raise Conflict(f"There is no report {id} that the bot may see. Check the number.")
        if not record.is_open:
            raise Conflict(f"Report {id} is closed.")
        return record

    def _refuse_second(self, record: Record, kind: EditKind, value: ReportId) -> None:
        """Two colleagues who decide at once would otherwise overwrite each other. One may correct oneself."""
        id = record.report.id
        for other in pending_edits(self.store, record):
            theirs = other.wanted
            if theirs.kind == "duplicate" or (theirs.kind == kind and (kind != "label" or theirs.value == value)):
                own = next((each for each in self.store.decisions.on(id) if each.target == other.id), None)
                if own and own.who == self.who and theirs.kind == kind and self.can_undo(id, own):
                    self.undo(id, own.at)
                    continue
                raise Conflict(f"{other.approver} has just decided that on report {id}, and it does not show yet.")


def pending_edits(store: TrackerStore, record: Record) -> list[Action]:
    """Those that stand, but that the mirror does not show."""
    state, login_of = store.state, store.mirror.login_of
    return [
        each
        for each in store.actions.edits_on(record.report.id)
        if each.state in ("ready", "sending", None if state.sends else "noted")
        or (
            each.state == "posted"
            and (each.sent_at or 0) > (state.synced_at or 0) - MIRRORED_WITHIN
            and not each.wanted.find(record.changes, each.queued_at, login_of)
        )
    ]


class TooLate(Conflict):
    def __init__(self, id: ReportId, decision: Decision) -> None:
        super().__init__(f"That decision on report {id} can no longer be undone.")
        self.id, self.decision = id, decision
