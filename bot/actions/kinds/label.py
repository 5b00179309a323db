"""This action adds a label to a report."""

from adapters.tracker import Edit, Record, Tracker
from bot.actions.fields import label_field
from bot.actions.kind import Context
from bot.actions.names import one_name, refuse_misspelling
from bot.actions.triager_kind import LoginOf, Request, TriagerKind
from bot.common.errors import UserError
from bot.store.actions.log import Action
from models.domain.events import Change, Labelled


class Label(TriagerKind):
    name, help = "label", "Add this label"
    option: str | None = "--label"
    description, reversal = "add the label {}", "on the tracker take the label off"

    def resolve(self, context: Context, record: Record, typed: str) -> list[Request]:
        store = context.store
        labels, label = store.catalogue.names("label"), one_name(typed)
        if label not in labels:
            label = next((each for each in labels if each.casefold() == label.casefold()), label)
            refuse_misspelling("label", label, labels)
        if label in record.labels:
            raise UserError(f"Report {record.report.id} has the label {label} already.")
        return [Request(self, label)]

    def field(self, value: str) -> str:
        return label_field(value)

    def replaces(self, value: str, earlier: Action) -> bool:
        """A report may have several labels with one prefix. Where it may not, the later label displaces the earlier."""
        return bool(earlier.arguments == value)

    def edit(self, action: Action) -> Edit:
        return Edit("label", action.report, action.arguments)

    def is_effect(self, change: Change, value: str, login_of: LoginOf) -> bool:
        return isinstance(change, Labelled) and change.added and change.label.casefold() == value.casefold()

    def check(self, tracker: Tracker) -> None:
        tracker.check_editing("label")


LABEL = Label()
