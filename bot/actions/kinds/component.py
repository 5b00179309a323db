"""This action moves a report to another component. On a tracker without components, a label stands for one."""

from adapters.tracker import Edit, Record, Tracker
from bot.actions import fields
from bot.actions.kind import Context
from bot.actions.kinds.label import LABEL
from bot.actions.names import one_name, refuse_misspelling
from bot.actions.triager_kind import LoginOf, Request, TriagerKind
from bot.common.errors import UserError
from bot.store.actions.log import Action
from bot.store.tracker_store import TrackerStore
from models.domain.events import Change, Moved
from models.domain.reports import component_key, split_component


class Component(TriagerKind):
    name, option, help = "component", "--component", 'Move it there, or to "PRODUCT :: NAME"'
    description, reversal = "move to {}", "on the tracker move the report back"

    def resolve(self, context: Context, record: Record, typed: str) -> list[Request]:
        """A bare name means the component of the report's own product, or else of the only product that has it."""
        store = context.store
        keys, typed = store.catalogue.names("component"), one_name(typed)
        if not keys:
            return LABEL.resolve(context, record, _label_for(store, typed))
        in_own_product, (product, name) = component_key(record.product, typed), split_component(typed)
        exact = [each for each in keys if each.casefold() in (typed.casefold(), in_own_product.casefold())]
        found = exact or [each for each in keys if split_component(each)[1].casefold() == typed.casefold()]
        if len(found) > 1:
            raise UserError(f"Several products have that component. Give one of: {', '.join(found)}.")
        if not found:
            refuse_misspelling("component", name, [split_component(each)[1] for each in keys])
            found = [typed if product else in_own_product]
        if found[0] == component_key(record.product, record.component):
            raise UserError(f"Report {record.report.id} is in {record.component} already.")
        return [Request(self, found[0])]

    def field(self, value: str) -> str:
        return fields.COMPONENT

    def edit(self, action: Action) -> Edit:
        product, component = split_component(action.arguments)
        return Edit("component", action.report, component, product)

    def is_effect(self, change: Change, value: str, login_of: LoginOf) -> bool:
        return isinstance(change, Moved) and (change.product, change.component) == split_component(value)

    def check(self, tracker: Tracker) -> None:
        tracker.check_editing("component")


def _label_for(store: TrackerStore, component: str) -> str:
    endings = tuple(f"{mark}{component}".casefold() for mark in (":", ": ", "/", "-", " "))
    labels = store.catalogue.names("label")
    found = [each for each in labels if each.casefold() == component.casefold()]
    if len(found := found or [each for each in labels if each.casefold().endswith(endings)]) != 1:
        advice = f"Choose one of {', '.join(found)}" if found else f'Make a label such as "component: {component}"'
        raise UserError(f"This tracker has no components, and no one label stands for {component}. {advice}.")
    return found[0]


COMPONENT = Component()
