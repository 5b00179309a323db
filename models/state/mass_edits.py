"""Telling a mass edit: one account changing many old reports in a sitting."""

from typing import Any

from models.domain.reports import DAY
from models.state.snapshots import Stateful

PAUSE = 120
"""Seconds without an edit that end a sitting."""
MANY = 15
OLD = 14 * DAY


class MassEdits(Stateful):
    def __init__(self, pause: float = PAUSE, old: float = OLD) -> None:
        self.pause, self.old = pause, old
        self._latest: dict[int, tuple[float, list[int]]] = {}

    def note(self, person: int, at: float, position: int, filed_at: float) -> list[int]:
        """Returns the positions that are now known to be part of a mass edit."""
        if at - filed_at < self.old:
            return []
        last, positions = self._latest.get(person, (at, []))
        positions = positions if abs(at - last) <= self.pause else []
        if position not in positions[-1:] and len(positions) <= MANY:
            positions.append(position)
        self._latest[person] = at, positions
        return [] if len(positions) < MANY else positions if len(positions) == MANY else [position]

    def snapshot(self) -> Any:
        return [[person, *sitting] for person, sitting in self._latest.items()]

    def restore(self, state: Any) -> None:
        self._latest = {person: (at, positions) for person, at, positions in state}
