"""In a mass edit, one account changes at least 15 old reports with no long pause."""

from typing import Any

from models.domain.reports import DAY
from models.state.snapshots import Stateful

PAUSE = 120
"""A pause of more seconds than this ends a run of edits."""
FEWEST_EDITS = 15
OLD = 14 * DAY


class MassEdits(Stateful):
    def __init__(self, pause: float = PAUSE, old: float = OLD) -> None:
        self.pause, self.old = pause, old
        self._latest: dict[int, tuple[float, list[int]]] = {}

    def add(self, person: int, at: float, position: int, filed_at: float) -> list[int]:
        """Record an edit, and return the positions that are now known to be part of a mass edit."""
        if at - filed_at < self.old:
            return []
        last, positions = self._latest.get(person, (at, []))
        positions = positions if abs(at - last) <= self.pause else []
        if position not in positions[-1:] and len(positions) <= FEWEST_EDITS:
            positions.append(position)
        self._latest[person] = at, positions
        if len(positions) < FEWEST_EDITS:
            return []
        return positions if len(positions) == FEWEST_EDITS else [position]

    def snapshot(self) -> Any:
        return [[person, *run] for person, run in self._latest.items()]

    def restore(self, state: Any) -> None:
        self._latest = {person: (at, positions) for person, at, positions in state}
