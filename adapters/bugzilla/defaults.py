"""This module tracks each component's default assignee, now and in the past.

Bugzilla tells only the present default. Earlier ones are remembered, or inferred when 5 filings in a row by at least 3
reporters all went to one account.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from adapters.bugzilla.history import Fields, Json, Timeline
from adapters.bugzilla.people import is_automation, is_placeholder, is_same_login, looks_shared
from models.domain.reports import Person

RUN_LENGTH = 5
RUN_REPORTERS = 3

Component = tuple[str, str]
Period = tuple[str, str, str, float, float]
"""A period has a product, component, default login, and the times of its first and last known filing."""


@dataclass(slots=True)
class _Run:
    """A run is a series of consecutive filings in a component that all went to one account."""

    login: str
    start: float
    length: int = 0
    reporters: set[str] = field(default_factory=set)


Runs = dict[Component, _Run]


class Defaults:
    def __init__(self, products: Iterable[Json] = ()) -> None:
        self._periods: dict[Component, dict[str, tuple[float, float]]] = {}
        self._runs: Runs = {}
        self.update(products)

    def update(self, products: Iterable[Json]) -> None:
        self._present = {
            (product["name"], component["name"]): component["default_assigned_to"]
            for product in products
            for component in product.get("components") or ()
            if component.get("default_assigned_to")
        }
        self._mailboxes = {login for login in self._present.values() if looks_shared(login)}

    def is_default(self, fields: Fields, at: float) -> bool:
        periods = self._periods.get(_get_component(fields), {})
        return self.is_present_default(fields) or any(
            start <= at <= end and is_same_login(login, fields["assigned_to"])
            for login, (start, end) in tuple(periods.items())
        )

    def is_default_mailbox(self, login: str) -> bool:
        return looks_shared(login) and any(is_same_login(login, mailbox) for mailbox in self._mailboxes)

    def is_nobody(self, person: Person) -> bool:
        return is_placeholder(person) or is_automation(person.login) or self.is_default_mailbox(person.login)

    def remember(self, timeline: Timeline) -> None:
        """Note a filing that went to the present default, for when that changes."""
        if self.is_present_default(timeline.first):
            at = timeline.created_at
            self.restore([(*_get_component(timeline.first), timeline.first["assigned_to"], at, at)])

    def infer(self, timeline: Timeline, reporter: str, runs: Runs | None = None) -> None:
        """Look for earlier defaults. The caller passes every filing in order, and `runs` if it makes several passes."""
        runs = self._runs if runs is None else runs
        component, login = _get_component(timeline.first), timeline.first["assigned_to"]
        if is_same_login(login, reporter):
            return  # taking one's own bug says nothing of the default
        run = runs.get(component)
        if run is None or not is_same_login(run.login, login):
            run = runs[component] = _Run(login, timeline.created_at)
        run.length += 1
        run.reporters.add(reporter)
        if run.length >= RUN_LENGTH and len(run.reporters) >= RUN_REPORTERS:
            self.restore([(*component, run.login, run.start, timeline.created_at)])

    def save(self) -> tuple[Period, ...]:
        return tuple(
            (*component, login, start, end)
            for component, periods in sorted(self._periods.items())
            for login, (start, end) in sorted(periods.items())
        )

    def restore(self, periods: Iterable[Period]) -> None:
        """Add these periods, widening any that is known already."""
        for product, component, login, start, end in periods:
            known = self._periods.setdefault((product, component), {})
            known_start, known_end = known.get(login, (start, end))
            known[login] = (min(start, known_start), max(end, known_end))

    def is_present_default(self, fields: Fields) -> bool:
        default = self._present.get(_get_component(fields))
        return default is not None and is_same_login(default, fields["assigned_to"])


def _get_component(fields: Fields) -> Component:
    return fields["product"], fields["component"]
