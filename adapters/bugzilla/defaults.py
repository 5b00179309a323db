"""Whom each component gives its bugs to, now and in the past.

Bugzilla tells only the present default. Earlier ones are remembered from when they were in force, or inferred from
a run of filings that no series of choices would explain.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from adapters.bugzilla.history import Fields, Json, Timeline
from adapters.bugzilla.people import is_automation, is_placeholder, is_same_login, looks_shared
from models.domain.reports import Person

RUN_LENGTH = 5
RUN_REPORTERS = 3

Component = tuple[str, str]
Term = tuple[str, str, str, float, float]
"""Product, component, login, and the first and last filing known to have had that login as its default."""


@dataclass(slots=True)
class _Run:
    """Consecutive filings in a component that all went to one account."""

    login: str
    start: float
    length: int = 0
    reporters: set[str] = field(default_factory=set)


Runs = dict[Component, _Run]
"""How far one pass over the filings has come."""


class Defaults:
    def __init__(self, products: Iterable[Json] = ()) -> None:
        self._terms: dict[Component, dict[str, tuple[float, float]]] = {}
        self._runs: Runs = {}
        self.update(products)

    def update(self, products: Iterable[Json]) -> None:
        """Take the present defaults from product objects."""
        self._present = {
            (product["name"], component["name"]): component["default_assigned_to"]
            for product in products
            for component in product.get("components") or ()
            if component.get("default_assigned_to")
        }
        self._inboxes = {login for login in self._present.values() if looks_shared(login)}

    def is_default(self, fields: Fields, at: float) -> bool:
        """Whether the assignee in `fields` was the default of the component in `fields` at that time."""
        terms = self._terms.get(_get_component(fields), {})
        return self.is_present_default(fields) or any(
            start <= at <= end and is_same_login(login, fields["assigned_to"])
            for login, (start, end) in tuple(terms.items())
        )

    def is_inbox(self, login: str) -> bool:
        """Whether this is a shared mailbox that some component has as its default."""
        return looks_shared(login) and any(is_same_login(login, inbox) for inbox in self._inboxes)

    def is_nobody(self, person: Person) -> bool:
        """Whether the account is a placeholder, automation or an inbox."""
        return is_placeholder(person) or is_automation(person.login) or self.is_inbox(person.login)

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

    def save(self) -> tuple[Term, ...]:
        """All that was remembered or inferred."""
        return tuple(
            (*component, login, start, end)
            for component, terms in sorted(self._terms.items())
            for login, (start, end) in sorted(terms.items())
        )

    def restore(self, terms: Iterable[Term]) -> None:
        """Add these terms, widening any that is known already."""
        for product, component, login, start, end in terms:
            known = self._terms.setdefault((product, component), {})
            known_start, known_end = known.get(login, (start, end))
            known[login] = (min(start, known_start), max(end, known_end))

    def is_present_default(self, fields: Fields) -> bool:
        default = self._present.get(_get_component(fields))
        return default is not None and is_same_login(default, fields["assigned_to"])


def _get_component(fields: Fields) -> Component:
    return fields["product"], fields["component"]
