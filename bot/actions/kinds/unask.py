"""The flag that a triager's question set on a report comes off when the reporter answers."""

from adapters.tracker import Edit, Record, Tracker
from bot.actions.kind import Context
from bot.actions.triager_kind import LoginOf, Request, TriagerKind
from bot.store.actions.log import Action
from models.domain.events import TRIAGER, Change, Labelled


class Unask(TriagerKind):
    name, option, permission = "unask", None, "reply"
    description, reversal = "clear the request for information", "ask again"

    def resolve(self, context: Context, record: Record, typed: str) -> list[Request]:
        return [Request(self, True)]

    def field(self, value: bool) -> str:
        return "request for information"

    def edit(self, action: Action) -> Edit:
        return Edit("unask", action.report, "")

    def find_effect(self, record: Record, action: Action, login_of: LoginOf) -> Change | None:
        """No change records a flag, so the effect is that the record shows none."""
        cleared = Labelled(action.queued_at, action.report, "", added=False, by=TRIAGER)
        return cleared if record.asked_at is None else None

    def is_effect(self, change: Change, value: bool, login_of: LoginOf) -> bool:
        return False

    def check(self, tracker: Tracker) -> None:
        tracker.check_editing("unask")


UNASK = Unask()
