"""This action assigns a report to a person."""

from adapters.tracker import Edit, Record, Tracker
from bot.actions.fields import ASSIGNEE
from bot.actions.kind import Context
from bot.actions.names import Unanswered, find_account, find_login, one_name
from bot.actions.triager_kind import LoginOf, Request, TriagerKind
from bot.common.errors import UserError
from bot.store.actions.log import Action
from models.domain.events import Assigned, Change


class Assign(TriagerKind):
    name, option, metavar, help = "assign", "--assign", "LOGIN", "Give the report to this person"
    description, reversal = "assign to {}", "on the tracker unassign the report"

    def look_up(self, context: Context, typed: str) -> str:
        """A login that cannot be checked now is checked when the action is sent."""
        try:
            return find_account(context, typed)
        except Unanswered:
            return typed

    def resolve(self, context: Context, record: Record, typed: str) -> list[Request]:
        store = context.store
        login = find_login(store, one_name(typed))
        if record.holder and store.mirror.login_of(record.holder) == login:
            raise UserError(f"{login} has report {record.report.id} already.")
        return [Request(self, login)]

    def field(self, value: str) -> str:
        return ASSIGNEE

    def edit(self, action: Action) -> Edit:
        return Edit("assign", action.report, action.arguments)

    def is_effect(self, change: Change, value: str, login_of: LoginOf) -> bool:
        return isinstance(change, Assigned) and login_of(change.assignee or "").casefold() == value.casefold()

    def check(self, tracker: Tracker) -> None:
        tracker.check_editing("assign")


ASSIGN = Assign()
