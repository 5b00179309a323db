"""What is known of every report at the present moment, without its text."""

import math
from enum import IntEnum

import numpy as np

from models.arrays import NONE, Array, Codes, Column
from models.groups import Groups
from models.reports import DAY, UNDATED, Assigned, Event, Filed, Hidden, Reopened, Report, ReportId, Resolved

ABSENCE = 180 * DAY


class State(IntEnum):
    OPEN = 0
    FIXED = 1
    DUPLICATE = 2
    OTHER = 3


class Ledger:
    """One row a report, in order of arrival. A row's number is the report's position in every index.

    A hidden or refiled report keeps its row, blanked, so positions never shift.
    """

    def __init__(self) -> None:
        self.now = -math.inf
        self.ids: list[ReportId] = []
        self.positions: dict[ReportId, int] = {}
        self.groups = Groups()
        self.people = Codes[str]()
        self.products = Codes[str]()
        self.components = Codes[tuple[str, str]]()

        self.visible = Column(bool)
        self.created_at = Column(np.float64)
        self.product = Column(np.int32)
        self.component = Column(np.int32)
        self.reporter = Column(np.int32)
        self.state = Column(np.int8)
        self.closed_at = Column(np.float64)
        self.assignee = Column(np.int32)
        self.assigned_at = Column(np.float64)
        self.preassigned = Column(bool)
        """Whether it still has the assignee it was filed with, so that there was nothing to suggest."""
        self.fixer = Column(np.int32)
        self.group_size = Column(np.int32)
        """How many visible reports the group has."""
        self.repeats = Column(bool)
        """Whether the report's group has an earlier report."""

        self.active_at = Column(np.float64)
        """By person: when they last took or fixed a report."""
        self._last_filing = -math.inf

    def __len__(self) -> int:
        return len(self.ids)

    def observe(self, event: Event) -> set[ReportId]:
        """Apply an event. Returns the visible reports whose outcome may have changed."""
        if event.at != UNDATED and not isinstance(event, Hidden):
            self.now = max(self.now, event.at)
        touched = {event.id}
        if isinstance(event, Filed | Hidden) and event.id in self.positions:
            touched |= self._blank(event.id)
        if isinstance(event, Filed):
            self._add(event.report)
            touched |= self.groups.of(event.id)
        elif event.id in self.positions:
            touched |= self._change(self.positions[event.id], event)
        touched &= self.positions.keys()
        self._count_groups(touched)
        return touched

    def earlier(self, report: Report) -> Array:
        """A mask, not to be written to, of the visible reports filed before this one."""
        if report.created_at >= self._last_filing and report.id not in self.positions:
            return self.visible.values
        created, own = self.created_at.values, self.positions.get(report.id, len(self))
        before = (created < report.created_at) | ((created == report.created_at) & (np.arange(len(self)) < own))
        mask: Array = self.visible.values & before
        return mask

    def owners(self, positions: Array) -> Array:
        """Who has or fixed each report, as person codes: its assignee, else its fixer."""
        assignee = self.assignee.values[positions]
        return np.where(assignee != NONE, assignee, self.fixer.values[positions])

    def are_active(self, people: Array, at: float) -> Array:
        """Which of these person codes had lately taken or fixed a report."""
        active = people != NONE
        active[active] = at - self.active_at.values[people[active]] <= ABSENCE
        mask: Array = active
        return mask

    def fixed(self) -> Array:
        """Positions of the fixed reports that have an owner."""
        positions = np.flatnonzero(self.state.values == State.FIXED)
        return np.compress(self.owners(positions) != NONE, positions)

    def resolved(self) -> Array:
        """Positions of the closed reports."""
        return np.flatnonzero(self.state.values != State.OPEN)

    def group_positions(self, id: ReportId) -> list[int]:
        """The visible members of a report's group, in filing order."""
        members = (self.positions[member] for member in self.groups.of(id) if member in self.positions)
        return sorted(members, key=lambda position: (self.created_at.values[position], position))

    def _add(self, report: Report) -> None:
        self.positions[report.id] = len(self)
        self.ids.append(report.id)
        self._last_filing = max(self._last_filing, report.created_at)
        self.visible.append(True)
        self.created_at.append(report.created_at)
        self.product.append(self.products.add(report.product))
        self.component.append(self.components.add((report.product, report.component)))
        self.reporter.append(self._enrol(report.reporter))
        self.state.append(State.OPEN)
        self.closed_at.append(np.nan)
        self.assignee.append(self._credit(report.assignee, report.created_at))
        self.assigned_at.append(report.created_at if report.assignee else np.nan)
        self.preassigned.append(report.assignee is not None)
        self.fixer.append(NONE)
        self.group_size.append(1)
        self.repeats.append(False)

    def _change(self, position: int, event: Event) -> frozenset[ReportId]:
        match event:
            case Assigned():
                self.assignee.values[position] = self._credit(event.assignee, event.at)
                self.assigned_at.values[position] = event.at if event.assignee else np.nan
                self.preassigned.values[position] = False
            case Resolved():
                fixer = event.fixer if event.resolution == "fixed" else None
                self.state.values[position] = State[event.resolution.upper()]
                self.closed_at.values[position] = event.at
                self.fixer.values[position] = self._credit(fixer, event.at)
                return self.groups.link(event.id, event.duplicate_of)
            case Reopened():
                self.state.values[position] = State.OPEN
                self.closed_at.values[position] = np.nan
                self.fixer.values[position] = NONE
                return self.groups.link(event.id, None)
        return frozenset()

    def _blank(self, id: ReportId) -> frozenset[ReportId]:
        position = self.positions.pop(id)
        self.visible.values[position] = self.repeats.values[position] = False
        self.reporter.values[position] = NONE
        self._change(position, Assigned(self.now, id, None))
        return self._change(position, Reopened(self.now, id)) | self.groups.of(id)

    def _count_groups(self, ids: set[ReportId]) -> None:
        for group in {self.groups.of(id) for id in ids}:
            members = self.group_positions(next(iter(group & ids)))
            self.group_size.values[members] = len(members)
            self.repeats.values[members] = True
            self.repeats.values[members[0]] = False

    def _enrol(self, person: str | None) -> int:
        code = self.people.add(person)
        if code == len(self.active_at):
            self.active_at.append(-math.inf)
        return code

    def _credit(self, person: str | None, at: float) -> int:
        code = self._enrol(person)
        if code != NONE:
            self.active_at.values[code] = max(self.active_at.values[code], at)
        return code
