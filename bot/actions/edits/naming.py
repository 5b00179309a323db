"""From what a triager typed or picked to what the tracker calls it."""

from difflib import get_close_matches

from adapters.tracker import EditKind, Record
from bot.common.errors import UserError
from bot.store.edits import Wanted
from bot.store.files import codec
from bot.store.tracker_store import TrackerStore
from models.domain.reports import component_key, split_component

LONGEST = 300
SLIP = 0.8
"""An unknown name is taken for a slip if it is this like a known one. Any other is left to the tracker."""


def resolve(store: TrackerStore, record: Record, kind: EditKind, typed: str) -> Wanted:
    """Raises a `UserError` if it names nothing, or would change nothing."""
    resolvers = {"assign": _person, "duplicate": _original, "component": _component, "label": _label}
    return resolvers[kind](store, record, checked(typed))


def checked(typed: str) -> str:
    if not 0 < len(typed := codec.storable(typed.strip())) <= LONGEST or len(typed.splitlines()) > 1 or "\0" in typed:
        raise UserError(f"Give a name of one line, with at most {LONGEST} characters.")
    return typed


def find_name(store: TrackerStore, kind: str, typed: str) -> str:
    """A label or a component, with or without its product, that the tracker has."""
    keys = store.catalogue.names(kind)
    names = {name.casefold(): name for key in keys for name in (key, split_component(key)[1])}
    if typed.casefold() not in names:
        _refuse_slip(kind, typed, list(names.values()))
        raise UserError(f'This tracker has no {kind} "{typed}".')
    return names[typed.casefold()]


def find_member(store: TrackerStore, typed: str) -> str:
    """Someone who has not shown up yet is taken as typed, unless that is very like someone who has."""
    login = find_login(store, typed)
    if store.mirror.key_of(login) is None:
        _refuse_slip("person", login, [each.login for each in store.mirror.recent_owners(300)])
    return login


def _person(store: TrackerStore, record: Record, typed: str) -> Wanted:
    login = find_login(store, typed)
    if record.holder and store.mirror.login_of(record.holder) == login:
        raise UserError(f"{login} has report {record.report.id} already.")
    return Wanted("assign", login)


def find_login(store: TrackerStore, typed: str) -> str:
    """As the tracker spells it, if the person has shown up. An address may lack its domain."""
    typed = typed.removeprefix("@")
    logins = [each.login for each in store.catalogue.find_people(f"{typed}@", 20)]
    short = [login for login in logins if login.casefold().startswith(f"{typed.casefold()}@")]
    key = store.mirror.key_of(typed)
    return store.mirror.login_of(key) if key else short[0] if len(short) == 1 else typed


def _original(store: TrackerStore, record: Record, typed: str) -> Wanted:
    if (original := store.mirror.find(typed)) is None:
        raise UserError(f"There is no report {typed} that the bot may see. Check the number.")
    if (id := original.report.id) == record.report.id:
        raise UserError("A report cannot be a duplicate of itself.")
    unsent = store.actions.in_state("ready", "sending", "noted", kind="duplicate")
    if store.mirror.leads_to(id, record.report.id, {each.report: each.wanted.value for each in unsent}):
        raise UserError(f"Report {id} is marked as a duplicate of this one, so that would make a loop.")
    return Wanted("duplicate", id)


def _component(store: TrackerStore, record: Record, typed: str) -> Wanted:
    """A bare name means the report's own product, or else the only one that has it."""
    places, own = store.catalogue.names("component"), component_key(record.product, typed)
    if not places:
        return _label(store, record, _label_for(store, typed))
    exact = [each for each in places if each.casefold() in (typed.casefold(), own.casefold())]
    found = exact or [each for each in places if split_component(each)[1].casefold() == typed.casefold()]
    if len(found) > 1:
        raise UserError(f"Several products have that component. Give one of: {', '.join(found)}.")
    if not found:
        _refuse_slip("component", split_component(typed)[1], [split_component(each)[1] for each in places])
    key = found[0] if found else typed if split_component(typed)[0] else own
    if key == component_key(record.product, record.component):
        raise UserError(f"Report {record.report.id} is in {record.component} already.")
    return Wanted("component", key)


def _label_for(store: TrackerStore, component: str) -> str:
    ends = tuple(f"{mark}{component}".casefold() for mark in (":", ": ", "/", "-", " "))
    labels = store.catalogue.names("label")
    found = [each for each in labels if each.casefold() == component.casefold()]
    if len(found := found or [each for each in labels if each.casefold().endswith(ends)]) != 1:
        advice = f"Choose one of {', '.join(found)}" if found else f'Make a label such as "component: {component}"'
        raise UserError(f"This tracker has no components, and no one label stands for {component}. {advice}.")
    return found[0]


def _label(store: TrackerStore, record: Record, typed: str) -> Wanted:
    labels = store.catalogue.names("label")
    label = typed if typed in labels else next((each for each in labels if each.casefold() == typed.casefold()), None)
    if label is None:
        _refuse_slip("label", typed, labels)
    if (label := label or typed) in record.labels:
        raise UserError(f"Report {record.report.id} has the label {label} already.")
    return Wanted("label", label)


def _refuse_slip(kind: str, typed: str, known: list[str]) -> None:
    if nearest := get_close_matches(typed, set(known) - {typed}, 1, SLIP):
        raise UserError(f'There is no {kind} "{typed}". Did you mean "{nearest[0]}"?')
