"""The label that a triager's question put on a report comes off when the reporter answers."""

from adapters.tracker import Edit
from bot.actions.kinds.label import Label
from bot.actions.triager_kind import LoginOf
from bot.store.actions.log import Action
from models.domain.events import Change, Labelled


class Unlabel(Label):
    name, option, permission = "unlabel", None, "reply"
    description, reversal = "take off the label {}", "on the tracker put the label back"

    def edit(self, action: Action) -> Edit:
        return Edit("unlabel", action.report, action.arguments)

    def is_effect(self, change: Change, value: str, login_of: LoginOf) -> bool:
        return isinstance(change, Labelled) and not change.added and change.label.casefold() == value.casefold()


UNLABEL = Unlabel()
