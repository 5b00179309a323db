"""Components and labels as one thing: names that a report is filed with, or that someone gives it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.domain.reports import Report, read_place, spell_place
from models.state.arrays import NONE, Array
from models.state.report_table import ReportTable
from models.state.sorting import Hand


@dataclass(frozen=True)
class Names:
    """A pair for each name that each of some reports has now."""

    rows: Array
    codes: Array
    given: Array
    """Whether it got the name after its filing."""
    hands: Array
    """By whose hand, if so."""

    @cached_property
    def taught(self) -> Array:
        mask: Array = self.given & (self.hands == Hand.PERSON.value)
        return mask

    @cached_property
    def fair(self) -> Array:
        """Not given by a bot or in a mass edit."""
        mask: Array = self.taught | ~self.given
        return mask


class Routes(ABC):
    def __init__(self, table: ReportTable) -> None:
        self.table = table

    @abstractmethod
    def __len__(self) -> int:
        """How many names there have been."""

    @property
    @abstractmethod
    def edits(self) -> int:
        """How often a person has given one."""

    @abstractmethod
    def of(self, positions: Array) -> Names: ...

    @abstractmethod
    def taught(self) -> Array:
        """A mask of the reports that a person gave a name, and not in a mass edit."""

    @abstractmethod
    def had(self, report: Report) -> list[int]:
        """The codes of the names that the report has."""

    @abstractmethod
    def key(self, code: int) -> str: ...

    def is_near(self, code: int, report: Report) -> tuple[bool, bool]:
        """Whether the name is in the report's product, and whether it is called like the report's component."""
        return False, False

    @abstractmethod
    def given(self, position: int, least: Hand) -> list[str]:
        """The names that the report got from such a hand, or a better one."""


class Components(Routes):
    def __len__(self) -> int:
        return len(self.table.components)

    @property
    def edits(self) -> int:
        return self.table.sorting.moves

    def of(self, positions: Array) -> Names:
        table, placed = self.table, self.table.placed.values[positions]
        moved = placed != table.component.values[positions]
        return Names(np.arange(len(positions)), placed, moved, table.sorting.moved_by.values[positions])

    def taught(self) -> Array:
        table = self.table
        mask: Array = (table.sorting.moved_by.values == Hand.PERSON.value) & (
            table.placed.values != table.component.values
        )
        return mask

    def had(self, report: Report) -> list[int]:
        codes = (self.table.components.find(each) for each in ((report.product, report.component), ("", "")))
        return [code for code in codes if code != NONE]

    def key(self, code: int) -> str:
        return spell_place(*self.table.components.names[code])

    def is_near(self, code: int, report: Report) -> tuple[bool, bool]:
        product, component = read_place(self.key(code))
        return product == report.product, component == report.component

    def given(self, position: int, least: Hand) -> list[str]:
        table, placed = self.table, self.table.placed.values[position]
        is_given = placed != table.component.values[position] and table.sorting.moved_by.values.item(position) >= least
        return [self.key(placed)] if is_given else []


class Labels(Routes):
    def __len__(self) -> int:
        return len(self.table.sorting.labels)

    @property
    def edits(self) -> int:
        return self.table.sorting.labellings

    def of(self, positions: Array) -> Names:
        sorting = self.table.sorting
        both = np.concatenate([sorting.added.values[positions], sorting.filed.values[positions]], axis=1)
        rows, slots = np.nonzero(both != NONE)
        width = sorting.added.values.shape[1]
        return Names(rows, both[rows, slots], slots < width, sorting.added_by.values[positions[rows], slots % width])

    def taught(self) -> Array:
        hands = self.table.sorting.added_by.values
        mask: Array = (hands == Hand.PERSON.value).view(np.uint64).ravel() != 0  # a row is eight bytes
        return mask

    def had(self, report: Report) -> list[int]:
        return [code for label in report.labels if (code := self.table.sorting.labels.find(label)) != NONE]

    def key(self, code: int) -> str:
        return self.table.sorting.labels.names[code]

    def given(self, position: int, least: Hand) -> list[str]:
        codes, hands = (
            each.values[position].tolist() for each in (self.table.sorting.added, self.table.sorting.added_by)
        )
        return [self.key(code) for code, hand in zip(codes, hands, strict=True) if code != NONE and hand >= least]
