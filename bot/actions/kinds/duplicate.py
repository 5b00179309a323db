"""This action closes a report as a duplicate of another."""

from collections.abc import Mapping

from adapters.tracker import Edit, Record, Tracker
from bot.actions.fields import ASSIGNEE, RESOLUTION
from bot.actions.kind import Context
from bot.actions.names import one_name
from bot.actions.triager_kind import LoginOf, Request, TriagerKind
from bot.common.errors import UserError
from bot.store.actions.log import Action
from bot.store.notices import why_absent
from bot.store.tracker_store import TrackerStore
from models.domain.events import Change, Resolved
from models.domain.reports import ReportId

LONGEST_CHAIN = 50


class Duplicate(TriagerKind):
    name, option, metavar, help = "duplicate", "--duplicate-of", "ID", "Close it as a duplicate of this one"
    description = "mark as a duplicate of {}"
    reversal = "on the tracker reopen the report; on Bugzilla the note and the CC on the original stay"

    def resolve(self, context: Context, record: Record, typed: str) -> list[Request]:
        store = context.store
        if (original := store.mirror.find(one_name(typed))) is None:
            raise UserError(why_absent(store, typed))
        if (id := original.report.id) == record.report.id:
            raise UserError("A report cannot be a duplicate of itself.")
        unsent = {each.report: each.arguments for each in store.actions.pending(store.state) if each.kind == self.name}
        if _leads_to(store, id, record.report.id, unsent):
            raise UserError(f"Report {id} is marked as a duplicate of this one, so that would make a loop.")
        return [Request(self, id, cites=id)]

    def field(self, value: ReportId) -> str:
        return RESOLUTION

    def depends_on(self, value: ReportId) -> set[str]:
        return {RESOLUTION, ASSIGNEE}

    def objection(self, store: TrackerStore, action: Action) -> str | None:
        return "loop" if _leads_to(store, action.arguments, action.report, {}) else None

    def edit(self, action: Action) -> Edit:
        return Edit("duplicate", action.report, action.arguments)

    def is_effect(self, change: Change, value: ReportId, login_of: LoginOf) -> bool:
        return isinstance(change, Resolved) and change.duplicate_of == value

    def check(self, tracker: Tracker) -> None:
        tracker.check_editing("duplicate")


def _leads_to(store: TrackerStore, start: ReportId, end: ReportId, unsent: Mapping[ReportId, ReportId]) -> bool:
    """Return whether `start` is a duplicate of `end`, directly or through others, counting the unsent marks."""
    id: ReportId | None = start
    for _ in range(LONGEST_CHAIN):
        if id is None or id == end or (record := store.mirror.record(id)) is None:
            break
        id = record.resolution.duplicate_of if record.resolution else unsent.get(id)
    return id == end


DUPLICATE = Duplicate()
