"""What is known of every report at the present moment, without its text."""

import math
from collections.abc import Iterable
from enum import IntEnum
from itertools import compress
from typing import Any

import numpy as np

from models.domain.events import (
    Assigned,
    Attached,
    Commented,
    Edited,
    Event,
    Extended,
    Filed,
    Hidden,
    Labelled,
    Merged,
    Moved,
    Reopened,
    Resolved,
    Revised,
)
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
    """NumPy is given the `value`, since it takes ten times as long over a member."""

    OPEN = 0
    FIXED = 1
    DUPLICATE = 2
    OTHER = 3


class ReportTable(Stateful):
    """One row a report, in order of arrival. A row's number is the report's position in every index.

    A hidden report keeps its row, blanked, so positions never shift.
    """

    kept = (
        *("now", "ids", "groups", "people", "products", "components", "visible", "created_at", "product", "component"),
        *(
            "component_now",
            "reporter",
            "state",
            "closed_at",
            "assignee",
            "assigned_at",
            "preassigned",
            "fixer",
            "group_size",
        ),
        *(
            "is_repeat",
            "active_at",
            "resolutions",
            "_last_filing",
            "takers",
            "links",
            "cites",
            "mass_edits",
            "mass_edited",
            "seen_at",
            "sorting",
        ),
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
        """Made by people in comments."""
        self.cites = Links()
        """Made by the report's own text."""
        self.mass_edits = MassEdits()
        self.sorting = Sorting()

        self.visible = Column(bool)
        self.created_at = Column(np.float64)
        self.product = Column(np.int32)
        self.component = Column(np.int32)
        """As filed, like `product`."""
        self.component_now = Column(np.int32)
        """The component that it is in now."""
        self.reporter = Column(np.int32)
        self.state = Column(np.int8)
        self.closed_at = Column(np.float64)
        self.assignee = Column(np.int32)
        self.assigned_at = Column(np.float64)
        self.preassigned = Column(bool)
        """Whether it still has the assignee it was filed with, so that there was nothing to suggest."""
        self.fixer = Column(np.int32)
        self.mass_edited = Column(bool)
        """Whether its owner came by it in a mass edit."""
        self.group_size = Column(np.int32)
        """How many visible reports the group has."""
        self.is_repeat = Column(bool)
        """Whether the report's group has an earlier report."""

        self.active_at = Column(np.float64)
        """By person: when they last took or fixed a report, or had a change merged."""
        self.seen_at = Column(np.float64)
        """By person: when they last did anything."""
        self.resolutions = 0
        self._last_filing = -math.inf

    def __len__(self) -> int:
        return len(self.ids)

    def observe(self, event: Event) -> set[ReportId]:
        """Apply an event. Returns the visible reports whose outcome may have changed."""
        if event.at != UNDATED and not isinstance(event, Hidden | Revised | Extended):
            self.now = max(self.now, event.at)
        if isinstance(event, Merged):
            self._credit(event.by, event.at)
            self._see(event.by, event.at)
        if isinstance(event, Edited | Extended | Merged):
            return set()
        self.resolutions += isinstance(event, Resolved)
        touched, position = {event.id}, self.positions.get(event.id)
        if isinstance(event, Filed | Hidden) and position is not None:
            touched |= self._put(position, Report(event.id, self.created_at.values[position], ""))
            self.visible.values[self.positions.pop(event.id)] = False
        if isinstance(event, Filed):
            self.positions[event.id] = len(self)
            self.ids.append(event.id)
            touched |= self._put(len(self) - 1, event.report)
        elif isinstance(event, Revised) and position is not None:
            touched |= self._put(position, event.report)
            touched.update(*(self._change(position, change) for change in event.changes))
        elif position is not None:
            touched |= self._change(position, event)
        touched = {id for id in touched if id in self.positions}
        if isinstance(event, Commented | Attached | Assigned | Moved | Labelled):
            return touched
        self._count_groups(touched)
        return touched | {id for id in self.links.to(touched) | self.cites.to(touched) if id in self.positions}

    def restore(self, state: Any) -> None:
        super().restore(state)
        self.positions = dict(compress(zip(self.ids, range(len(self)), strict=True), self.visible.values.tolist()))

    def filed_before(self, report: Report) -> Array:
        """A mask, not to be written to, of the other visible reports filed before this one's time."""
        if report.created_at >= self._last_filing and report.id not in self.positions:
            return self.visible.values
        created, own = self.created_at.values, self.positions.get(report.id, len(self))
        before = (created < report.created_at) | ((created == report.created_at) & (np.arange(len(self)) < own))
        before[own : own + 1] = False
        mask: Array = self.visible.values & before
        return mask

    def is_open_within(self, position: int, seconds: float) -> bool:
        """Whether the report is open, and younger than this."""
        is_open = self.state.values.item(position) == State.OPEN
        return bool(is_open and self.now - self.created_at.values.item(position) < seconds)

    def is_new(self, id: ReportId) -> bool:
        """Whether the report is young and open, and no one has triaged it."""
        position = self.positions.get(id)
        return position is not None and bool(
            self.now - self.created_at.values[position] <= NEW_FOR
            and self.state.values.item(position) == State.OPEN
            and self.assignee.values[position] == NONE
            and not self.sorting.is_sorted.values[position]
        )

    def owners(self, positions: Array) -> Array:
        """Who has or fixed each report, as person codes: its assignee, else its fixer."""
        assignee = self.assignee.values[positions]
        return np.where(assignee != NONE, assignee, self.fixer.values[positions])

    def takers_of(self, positions: Array) -> tuple[Array, Array]:
        """See `Takers.of`."""
        fixers = self.fixer.values[positions]
        return self.takers.of(positions, np.where(fixers == self.reporter.values[positions], NONE, fixers))

    def are_active(self, people: Array, at: float) -> Array:
        """Which of these person codes had lately taken or fixed a report."""
        active = people != NONE
        active[active] = at - self.active_at.values[people[active]] <= ABSENCE
        mask: Array = active
        return mask

    def fixed(self) -> Array:
        """Positions of the fixed reports that have an owner."""
        positions = np.flatnonzero(self.state.values == State.FIXED.value)
        return np.compress(self.owners(positions) != NONE, positions)

    def resolved(self) -> Array:
        """Positions of the closed reports."""
        return np.flatnonzero(self.state.values != State.OPEN.value)

    def group_positions(self, id: ReportId) -> list[int]:
        """The visible members of a report's group, in filing order."""
        members = (self.positions[member] for member in self.groups.of(id) if member in self.positions)
        return sorted(members, key=lambda position: (self.created_at.values.item(position), position))

    def _put(self, position: int, report: Report) -> frozenset[ReportId]:
        """Make the row that of a report just filed. Returns those whose group may have changed."""
        self._last_filing = max(self._last_filing, report.created_at)
        component = self.components.add((report.product, report.component))
        for column, value in (
            (self.visible, True),
            (self.created_at, report.created_at),
            (self.product, self.products.add(report.product)),
            (self.component, component),
            (self.component_now, component),
            (self.reporter, self._enrol(report.reporter)),
            (self.state, State.OPEN),
            (self.closed_at, np.nan),
            (self.assignee, self._credit(report.assignee, report.created_at)),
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
        self._involve(self.takers.assigned, position, self.assignee.values[position])
        linked = self._grouped_with(self.links.of(report.id))
        self.links.clear(report.id)
        self.cites.clear(report.id)
        self.cites.add(report.id, [id for id in references(f"{report.title} {report.body}") if id in self.positions])
        return self.groups.link(report.id, None) | self.groups.of(report.id) | linked

    def _change(self, position: int, event: Event) -> frozenset[ReportId]:
        actor = self._see(getattr(event, "by", None), event.at)
        match event:
            case Commented() if event.by:
                if event.at < self.created_at.values[position] + ANSWERED_WITHIN:
                    self._involve(self.takers.answered, position, actor)
                self.links.add(event.id, event.links)
                return self._grouped_with(event.links)
            case Moved() | Labelled():
                if isinstance(event, Moved):
                    self.component_now.values[position] = self.components.add((event.product, event.component))
                by_reporter = bool(actor == self.reporter.values[position])
                self.sorting.change(position, event, actor, self.created_at.values[position], by_reporter)
            case Assigned():
                self.assignee.values[position] = self._credit(event.assignee, event.at)
                self.assigned_at.values[position] = event.at if event.assignee else np.nan
                self.preassigned.values[position] = False
                self._involve(self.takers.assigned, position, self.assignee.values[position])
                self._check_mass_edit(position, self.assignee.values[position], event.at)
            case Resolved():
                fixer = event.fixer if event.resolution == "fixed" else None
                self.state.values[position] = State[event.resolution.upper()]
                self.closed_at.values[position] = event.at
                self.fixer.values[position] = self._credit(fixer, event.at)
                if self.assignee.values[position] == NONE or self.assigned_at.values[position] == event.at:
                    self._check_mass_edit(position, self.owners(np.array(position)).item(), event.at)
                return self.groups.link(event.id, event.duplicate_of)
            case Reopened():
                self.state.values[position] = State.OPEN
                self.closed_at.values[position] = np.nan
                self.fixer.values[position] = NONE
                return self.groups.link(event.id, None)
        return frozenset()

    def _involve(self, column: Column, position: int, person: int) -> None:
        if person not in (NONE, self.reporter.values[position]):
            include(column.values[position], person)

    def _check_mass_edit(self, position: int, owner: int, at: float) -> None:
        self.mass_edited.values[position] = False
        if owner != NONE and at != UNDATED:
            self.mass_edited.values[
                self.mass_edits.note(int(owner), at, position, self.created_at.values[position])
            ] = True

    def _grouped_with(self, ids: Iterable[ReportId]) -> frozenset[ReportId]:
        return frozenset(member for id in ids for member in self.groups.of(id))

    def _count_groups(self, ids: set[ReportId]) -> None:
        for group in {self.groups.of(id) for id in ids}:
            members = self.group_positions(next(iter(group & ids)))
            self.group_size.values[members] = len(members)
            self.is_repeat.values[members] = True
            self.is_repeat.values[members[0]] = False

    def _enrol(self, person: str | None) -> int:
        code = self.people.add(person)
        if code == len(self.active_at):
            self.active_at.append(-math.inf)
            self.seen_at.append(-math.inf)
        return code

    def _see(self, person: str | None, at: float) -> int:
        code = self._enrol(person)
        if code != NONE and self.seen_at.values[code] < at:
            self.seen_at.values[code] = at
        return code

    def _credit(self, person: str | None, at: float) -> int:
        code = self._enrol(person)
        if code != NONE:
            self.active_at.values[code] = max(self.active_at.values[code], at)
        return code
