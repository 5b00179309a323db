"""A triager's edit as a kind of action."""

from collections.abc import Collection
from typing import Any

from adapters.tracker import Edit, EditKind, Record
from bot.actions.kind import Withdrawn
from bot.store.actions.log import Action
from bot.sync.client import TrackerClient
from bot.sync.mirroring import refresh
from models.domain.reports import ReportId, split_component


class EditAction:
    is_reviewed = False

    def __init__(
        self, name: EditKind, client: TrackerClient, allowed: Collection[EditKind], expire_seconds: float
    ) -> None:
        self.name: str = name
        self.client = client
        self.store, self.tracker = client.store, client.tracker
        self.allowed = allowed
        self.expire_seconds = expire_seconds

    def needs_review(self, action: Action) -> bool:
        return action.approver is None

    def has_room(self) -> bool:
        return True

    def concerns(self, action: Action) -> set[ReportId]:
        return {action.report, *([action.wanted.value] if action.wanted.kind == "duplicate" else [])}

    def recheck(self, action: Action) -> dict[str, Any]:
        """Nothing that someone did on the tracker since the triager looked is overwritten."""
        wanted = action.wanted
        original = [wanted.value] if wanted.kind == "duplicate" else []
        unreadable = refresh(self.client, {action.report, *original})
        if (record := self.store.mirror.record(action.report)) is None:
            raise Withdrawn("hidden")
        if self._receipt(action, record):
            return {}
        objections = {
            "unreadable": bool(unreadable),
            "original-hidden": any(self.store.mirror.report(id) is None for id in original),
            "not-allowed": self.name not in self.allowed,
            "late": action.queued_at < self.tracker.now() - self.expire_seconds,
            "closed": not record.is_open,
            "changed": wanted.count_changes(record.changes) != wanted.seen,
            "loop": any(self.store.mirror.leads_to(id, action.report, {}) for id in original),
        }
        if why := next((why for why, holds in objections.items() if holds), None):
            raise Withdrawn(why)
        return {}

    def find(self, action: Action) -> str | None:
        """One that is ready has just been rechecked."""
        if action.state != "ready" and refresh(self.client, {action.report}):
            raise Withdrawn("unreadable")
        record = self.store.mirror.record(action.report)
        if record is None or action.wanted.value == "":
            raise Withdrawn("hidden" if record is None else "original-hidden")
        return self._receipt(action, record)

    def send(self, action: Action) -> str:
        wanted = action.wanted
        product, value = split_component(str(wanted.value)) if wanted.kind == "component" else ("", wanted.value)
        self.tracker.prepare_edit(Edit(wanted.kind, action.report, value, product))()
        return wanted.kind

    def _receipt(self, action: Action, record: Record) -> str | None:
        found = action.wanted.find(record.changes, action.queued_at, self.store.mirror.login_of)
        return action.wanted.kind if found else None
