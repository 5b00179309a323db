"""A category is a component or a label. A report is filed with it, or someone gives it later."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.domain.reports import Report, component_key, split_component
from models.state.arrays import NONE, Array
from models.state.report_table import ReportTable
from models.state.sorting import EditedBy

ENOUGH_EDITS = 100
"""A tracker relies on its own record alone once people have given this many categories."""


@dataclass(frozen=True)
class Memberships:
    """Each entry pairs a report, by its row in a sample, with a category that it has now."""

    rows: Array
    codes: Array
    given: Array
    """These were given after the filing."""
    editors: Array

    @cached_property
    def manual(self) -> Array:
        mask: Array = self.given & (self.editors == EditedBy.PERSON.value)
        return mask

    @cached_property
    def trusted(self) -> Array:
        """These did not come from a bot or a mass edit."""
        mask: Array = self.manual | ~self.given
        return mask


class Categories(ABC):
    def __init__(self, table: ReportTable) -> None:
        self.table = table

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def edits(self) -> int:
        """Return how many times a person has given a category."""

    @property
    def starting_share(self) -> float:
        """Return how much of a chance comes from the starting model, which is less with each edit."""
        return max(1 - self.edits / ENOUGH_EDITS, 0)

    @abstractmethod
    def of(self, positions: Array) -> Memberships: ...

    @abstractmethod
    def manual(self) -> Array:
        """Mark the reports that a person gave a category, other than in a mass edit."""

    @abstractmethod
    def codes_of(self, report: Report) -> list[int]: ...

    @abstractmethod
    def key(self, code: int) -> str: ...

    def matches_place(self, code: int, report: Report) -> tuple[bool, bool]:
        """Return whether the category has the report's product, and whether it has its component's name."""
        return False, False

    @abstractmethod
    def given(self, position: int, least: EditedBy) -> list[str]:
        """Return the categories that the report got from an editor of at least this kind."""


class Components(Categories):
    def __len__(self) -> int:
        return len(self.table.components)

    @property
    def edits(self) -> int:
        return self.table.sorting.moves

    def of(self, positions: Array) -> Memberships:
        table, now = self.table, self.table.component_now.values[positions]
        moved = now != table.component.values[positions]
        return Memberships(np.arange(len(positions)), now, moved, table.sorting.moved_by.values[positions])

    def manual(self) -> Array:
        moved = self.table.component_now.values != self.table.component.values
        mask: Array = moved & (self.table.sorting.moved_by.values == EditedBy.PERSON.value)
        return mask

    def codes_of(self, report: Report) -> list[int]:
        codes = (self.table.components.find(each) for each in ((report.product, report.component), ("", "")))
        return [code for code in codes if code != NONE]

    def key(self, code: int) -> str:
        return component_key(*self.table.components.names[code])

    def matches_place(self, code: int, report: Report) -> tuple[bool, bool]:
        product, component = split_component(self.key(code))
        return product == report.product, component == report.component

    def given(self, position: int, least: EditedBy) -> list[str]:
        table, now = self.table, self.table.component_now.values[position]
        moved = now != table.component.values[position]
        return [self.key(now)] if moved and table.sorting.moved_by.values.item(position) >= least else []


class Labels(Categories):
    def __len__(self) -> int:
        return len(self.table.sorting.labels)

    @property
    def edits(self) -> int:
        return self.table.sorting.labellings

    def of(self, positions: Array) -> Memberships:
        sorting = self.table.sorting
        both = np.concatenate([sorting.added.values[positions], sorting.filed.values[positions]], axis=1)
        rows, slots = np.nonzero(both != NONE)
        width = sorting.added.values.shape[1]
        editors = sorting.added_by.values[positions[rows], slots % width]
        return Memberships(rows, both[rows, slots], slots < width, editors)

    def manual(self) -> Array:
        editors = self.table.sorting.added_by.values
        mask: Array = (editors == EditedBy.PERSON.value).view(np.uint64).ravel() != 0  # a row is eight bytes
        return mask

    def codes_of(self, report: Report) -> list[int]:
        return [code for label in report.labels if (code := self.table.sorting.labels.find(label)) != NONE]

    def key(self, code: int) -> str:
        return self.table.sorting.labels.names[code]

    def given(self, position: int, least: EditedBy) -> list[str]:
        sorting = self.table.sorting
        codes, editors = sorting.added.values[position].tolist(), sorting.added_by.values[position].tolist()
        return [self.key(code) for code, by in zip(codes, editors, strict=True) if code != NONE and by >= least]
