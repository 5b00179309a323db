"""Closing resolves a report for a reason, which each tracker maps to its own."""

from typing import get_args

from adapters.tracker import CloseReason, Edit, Record, Tracker
from bot.actions.fields import ASSIGNEE, RESOLUTION, THREAD
from bot.actions.kind import Context
from bot.actions.triager_kind import LoginOf, Request, TriagerKind
from bot.common.errors import UserError
from bot.store.actions.log import Action
from models.domain.events import Change, Resolved

REASONS: tuple[str, ...] = get_args(CloseReason)


class Close(TriagerKind):
    name, option, metavar, help = "close", "--close", "REASON", f"Close it as one of: {', '.join(REASONS)}"
    description, reversal = "close as {}", "on the tracker reopen the report"
    has_own_form = True

    def resolve(self, context: Context, record: Record, typed: str) -> list[Request]:
        if (reason := "-".join(typed.lower().replace("_", " ").split())) not in REASONS:
            raise UserError(f"A report can be closed as {', '.join(REASONS[:-1])} or {REASONS[-1]}.")
        return [Request(self, reason)]

    def field(self, value: str) -> str:
        return RESOLUTION

    def depends_on(self, value: str) -> set[str]:
        return {RESOLUTION, ASSIGNEE, THREAD}

    def edit(self, action: Action) -> Edit:
        return Edit("close", action.report, action.arguments)

    def is_effect(self, change: Change, value: str, login_of: LoginOf) -> bool:
        return isinstance(change, Resolved)

    def check(self, tracker: Tracker) -> None:
        tracker.check_editing("close")


CLOSE = Close()
