"""The report table holds what is known of every report now, except its text."""

import math
from collections.abc import Iterable
from enum import IntEnum
from itertools import compress
from typing import Any

import numpy as np

from models.domain import events
from models.domain.references import references
from models.domain.reports import DAY, NEW_FOR, UNDATED, Report, ReportId
from models.state.arrays import NONE, Array, Codes, Column
from models.state.groups import Groups
from models.state.links import Links
from models.state.mass_edits import MassEdits
from models.state.snapshots import Stateful
from models.state.sorting import Sorting
from models.state.takers import ANSWERED_WITHIN, Takers, include

ABSENCE = 180 * DAY


class State(IntEnum):
    """A report is open, or closed in one of three ways. Give NumPy the `value`, which compares ten times as fast."""

    OPEN = 0
    FIXED = 1
    DUPLICATE = 2
    OTHER = 3


class ReportTable(Stateful):
    """Each report has a row, in order of arrival. The row's number is the report's position in every index.

    A hidden report keeps a blank row, so positions never shift. Columns hold people, products and components as codes.
    """

    kept = (
        *("now", "ids", "groups", "people", "products", "components", "takers", "links", "cites", "mass_edits"),
        *("sorting", "visible", "created_at", "product", "component", "component_now", "reporter", "state"),
        *("closed_at", "assignee", "assigned_at", "preassigned", "fixer", "mass_edited", "group_size", "is_repeat"),
        *("active_at", "seen_at", "resolutions", "_last_filing"),
    )

    def __init__(self) -> None:
        self.now = -math.inf
        self.ids: list[ReportId] = []
        self.positions: dict[ReportId, int] = {}
        self.groups = Groups()
        self.people = Codes[str]()
        self.products = Codes[str]()
        self.components = Codes[tuple[str, str]]()

        self.takers = Takers()
        self.links = Links()
        """`links` holds the references in people's comments, and `cites` those in a report's own text."""
        self.cites = Links()
        self.mass_edits = MassEdits()
        self.sorting = Sorting()

        self.visible = Column(bool)
        self.created_at = Column(np.float64)
        self.product = Column(np.int32)
        self.component = Column(np.int32)
        """`product` and `component` are as filed."""
        self.component_now = Column(np.int32)
        self.reporter = Column(np.int32)
        self.state = Column(np.int8)
        self.closed_at = Column(np.float64)
        self.assignee = Column(np.int32)
        self.assigned_at = Column(np.float64)
        self.preassigned = Column(bool)
        """This is True while the report has the assignee that it was filed with, so there was nothing to suggest."""
        self.fixer = Column(np.int32)
        self.mass_edited = Column(bool)
        """This is True if the report's owner got it in a mass edit."""
        self.group_size = Column(np.int32)
        """It counts visible reports."""
        self.is_repeat = Column(bool)
        """This is True if the report's duplicate group has an earlier report."""

        self.active_at = Column(np.float64)
        self.seen_at = Column(np.float64)
        """A person is seen at any action, and active when they take or fix a report or have a change merged."""
        self.resolutions = 0
        self._last_filing = -math.inf

    def __len__(self) -> int:
        return len(self.ids)

    def observe(self, event: events.Event) -> set[ReportId]:
        """Apply an event, and return the visible reports whose outcome may have changed."""
        if isinstance(event, events.Dismissed):
            return set()
        if event.at != UNDATED and not isinstance(event, events.Hidden | events.Revised | events.Extended):
            self.now = max(self.now, event.at)
        if isinstance(event, events.Merged) and not (event.is_from_clone and self.people.find(event.by) == NONE):
            self._advance(self.active_at, event.by, event.at)
            self._advance(self.seen_at, event.by, event.at)
        if isinstance(event, events.Edited | events.Extended | events.Merged):
            return set()
        self.resolutions += isinstance(event, events.Resolved)
        touched, position = {event.id}, self.positions.get(event.id)
        if isinstance(event, events.Filed | events.Hidden) and position is not None:
            touched |= self._put(position, Report(event.id, self.created_at.values[position], ""))
            self.visible.values[self.positions.pop(event.id)] = False
        if isinstance(event, events.Filed):
            self.positions[event.id] = len(self)
            self.ids.append(event.id)
            touched |= self._put(len(self) - 1, event.report)
        elif isinstance(event, events.Revised) and position is not None:
            touched |= self._put(position, event.report)
            touched.update(*(self._change(position, change) for change in event.changes))
        elif position is not None:
            touched |= self._change(position, event)
        touched = {id for id in touched if id in self.positions}
        if isinstance(event, events.Commented | events.Attached | events.Assigned | events.Moved | events.Labelled):
            return touched
        self._count_groups(touched)
        return touched | {id for id in self.links.to(touched) | self.cites.to(touched) if id in self.positions}

    def restore(self, state: Any) -> None:
        super().restore(state)
        self.positions = dict(compress(zip(self.ids, range(len(self)), strict=True), self.visible.values.tolist()))

    def filed_before(self, report: Report) -> Array:
        """Return a mask of the visible reports filed before this one. The caller must not write to it."""
        if report.created_at >= self._last_filing and report.id not in self.positions:
            return self.visible.values
        created, own = self.created_at.values, self.positions.get(report.id, len(self))
        before = (created < report.created_at) | ((created == report.created_at) & (np.arange(len(self)) < own))
        before[own : own + 1] = False
        mask: Array = self.visible.values & before
        return mask

    def is_open_within(self, position: int, seconds: float) -> bool:
        """Return whether the report is open and was filed less than `seconds` ago."""
        is_open = self.state.values.item(position) == State.OPEN
        return bool(is_open and self.now - self.created_at.values.item(position) < seconds)

    def is_new(self, id: ReportId) -> bool:
        """Return whether the report is open, at most four days old, unassigned and not yet sorted."""
        position = self.positions.get(id)
        return position is not None and bool(
            self.now - self.created_at.values[position] <= NEW_FOR
            and self.state.values.item(position) == State.OPEN
            and self.assignee.values[position] == NONE
            and not self.sorting.is_sorted.values[position]
        )

    def owners(self, positions: Array) -> Array:
        """Return each report's assignee, or else its fixer."""
        assignee = self.assignee.values[positions]
        return np.where(assignee != NONE, assignee, self.fixer.values[positions])

    def takers_of(self, positions: Array) -> tuple[Array, Array]:
        """Return `Takers.of` for these reports and their fixers. A reporter is never their own report's taker."""
        fixers = self.fixer.values[positions]
        return self.takers.of(positions, np.where(fixers == self.reporter.values[positions], NONE, fixers))

    def are_active(self, people: Array, at: float) -> Array:
        """Return a mask of the people who took or fixed a report, or had a change merged, in the last `ABSENCE`."""
        active: Array = people != NONE
        active[active] = at - self.active_at.values[people[active]] <= ABSENCE
        return active

    def fixed(self) -> Array:
        """Return the positions of the fixed reports that have an owner."""
        positions = np.flatnonzero(self.state.values == State.FIXED.value)
        return np.compress(self.owners(positions) != NONE, positions)

    def resolved(self) -> Array:
        return np.flatnonzero(self.state.values != State.OPEN.value)

    def group_positions(self, id: ReportId) -> list[int]:
        """Return the visible members of a report's group, in filing order."""
        members = (self.positions[member] for member in self.groups.of(id) if member in self.positions)
        return sorted(members, key=lambda position: (self.created_at.values.item(position), position))

    def _put(self, position: int, report: Report) -> frozenset[ReportId]:
        """Reset the row to a report just filed. Return the reports whose group may have changed."""
        self._last_filing = max(self._last_filing, report.created_at)
        component = self.components.add((report.product, report.component))
        for column, value in (
            (self.visible, True),
            (self.created_at, report.created_at),
            (self.product, self.products.add(report.product)),
            (self.component, component),
            (self.component_now, component),
            (self.reporter, self._person_code(report.reporter)),
            (self.state, State.OPEN),
            (self.closed_at, np.nan),
            (self.assignee, self._advance(self.active_at, report.assignee, report.created_at)),
            (self.assigned_at, report.created_at if report.assignee else np.nan),
            (self.preassigned, report.assignee is not None),
            (self.fixer, NONE),
            (self.mass_edited, False),
            (self.group_size, 1),
            (self.is_repeat, False),
        ):
            column.put(position, value)
        self.takers.clear(position)
        self.sorting.put(position, report)
        self._add_taker(self.takers.assigned, position, self.assignee.values[position])
        linked = self._grouped_with(self.links.of(report.id))
        self.links.clear(report.id)
        self.cites.clear(report.id)
        self.cites.add(report.id, [id for id in references(f"{report.title} {report.body}") if id in self.positions])
        return self.groups.link(report.id, None) | self.groups.of(report.id) | linked

    def _change(self, position: int, event: events.Event) -> frozenset[ReportId]:
        """Apply the event to the row. Return the members of the groups that it changes or links to."""
        actor = self._advance(self.seen_at, getattr(event, "by", None), event.at)
        match event:
            case events.Commented() if event.by:
                if event.by != events.TRIAGER and event.at < self.created_at.values[position] + ANSWERED_WITHIN:
                    self._add_taker(self.takers.answered, position, actor)
                self.links.add(event.id, event.links)
                return self._grouped_with(event.links)
            case events.Moved() | events.Labelled():
                if isinstance(event, events.Moved):
                    self.component_now.values[position] = self.components.add((event.product, event.component))
                by_reporter = bool(actor == self.reporter.values[position])
                self.sorting.change(position, event, actor, self.created_at.values[position], by_reporter)
            case events.Assigned():
                self.assignee.values[position] = self._advance(self.active_at, event.assignee, event.at)
                self.assigned_at.values[position] = event.at if event.assignee else np.nan
                self.preassigned.values[position] = False
                self._add_taker(self.takers.assigned, position, self.assignee.values[position])
                self._check_mass_edit(position, self.assignee.values[position], event.at)
            case events.Resolved():
                fixer = event.fixer if event.resolution == "fixed" else None
                self.state.values[position] = State[event.resolution.upper()]
                self.closed_at.values[position] = event.at
                self.fixer.values[position] = self._advance(self.active_at, fixer, event.at)
                if self.assignee.values[position] == NONE or self.assigned_at.values[position] == event.at:
                    self._check_mass_edit(position, self.owners(np.array(position)).item(), event.at)
                return self.groups.link(event.id, event.duplicate_of)
            case events.Reopened():
                self.state.values[position] = State.OPEN
                self.closed_at.values[position] = np.nan
                self.fixer.values[position] = NONE
                return self.groups.link(event.id, None)
        return frozenset()

    def _add_taker(self, column: Column, position: int, person: int) -> None:
        if person not in (NONE, self.reporter.values[position]):
            include(column.values[position], person)

    def _check_mass_edit(self, position: int, owner: int, at: float) -> None:
        """Record that the report got this owner. If that reveals a mass edit, mark the reports in it."""
        self.mass_edited.values[position] = False
        if owner != NONE and at != UNDATED:
            edited = self.mass_edits.add(int(owner), at, position, self.created_at.values[position])
            self.mass_edited.values[edited] = True

    def _grouped_with(self, ids: Iterable[ReportId]) -> frozenset[ReportId]:
        return frozenset(member for id in ids for member in self.groups.of(id))

    def _count_groups(self, ids: set[ReportId]) -> None:
        for group in {self.groups.of(id) for id in ids}:
            members = self.group_positions(next(iter(group & ids)))
            self.group_size.values[members] = len(members)
            self.is_repeat.values[members] = True
            self.is_repeat.values[members[0]] = False

    def _person_code(self, person: str | None) -> int:
        code = self.people.add(person)
        if code == len(self.active_at):
            self.active_at.append(-math.inf)
            self.seen_at.append(-math.inf)
        return code

    def _advance(self, times: Column, person: str | None, at: float) -> int:
        """Move the person's time forward to `at`, and return their code."""
        code = self._person_code(person)
        if code != NONE and times.values[code] < at:
            times.values[code] = at
        return code
