"""This module records each report's labels, and who labelled or moved it."""

from enum import IntEnum

import numpy as np

from models.domain.events import TRIAGER, Labelled, Moved
from models.domain.reports import UNDATED, Report
from models.domain.sorting import is_sorting
from models.state.arrays import NONE, Codes, Column
from models.state.mass_edits import MassEdits
from models.state.snapshots import Stateful
from models.state.takers import include

MOST_LABELS = 8
AT_ONCE = 3
"""Many edits at most this many seconds apart are a mass edit, however young the reports are."""


class EditedBy(IntEnum):
    NOBODY = 0
    """An edit by a bot also counts as nobody's."""
    MASS_EDIT = 1
    PERSON = 2


class Sorting(Stateful):
    """Each report has a row. Rows of labels hold codes, padded with `NONE`."""

    kept = ("labels", "filed", "added", "added_by", "moved_by", "is_sorted", "moves", "labellings", "_slow", "_fast")

    def __init__(self) -> None:
        self.labels = Codes[str]()
        self.filed = Column(np.int32, MOST_LABELS)
        self.added = Column(np.int32, MOST_LABELS)
        """These labels were added after the filing, and not removed."""
        self.added_by = Column(np.int8, MOST_LABELS)
        self.moved_by = Column(np.int8)
        self.is_sorted = Column(bool)
        """This is True once someone other than the reporter has moved or labelled the report."""
        self.moves = self.labellings = 0
        """These count only edits by people."""
        self._slow, self._fast = MassEdits(), MassEdits(AT_ONCE, 0)

    def put(self, position: int, report: Report) -> None:
        codes = [self.labels.add(label) for label in report.labels[:MOST_LABELS]]
        self.filed.put(position, codes + [NONE] * (MOST_LABELS - len(codes)))
        self.added.put(position, NONE)
        for column in (self.added_by, self.moved_by, self.is_sorted):
            column.put(position, 0)

    def change(self, position: int, event: Labelled | Moved, actor: int, filed_at: float, by_reporter: bool) -> None:
        edited_by = EditedBy.PERSON if event.by else EditedBy.NOBODY
        self.is_sorted.values[position] |= is_sorting(event, by_reporter)
        if isinstance(event, Moved):
            self.moved_by.values[position] = edited_by
            self.moves += bool(edited_by)
        elif not self._label(position, event, edited_by):
            return
        if edited_by and event.by != TRIAGER and event.at != UNDATED:
            bulk = [each for runs in (self._slow, self._fast) for each in runs.add(actor, event.at, position, filed_at)]
            if bulk and isinstance(event, Moved):
                self.moved_by.values[bulk] = np.minimum(self.moved_by.values[bulk], EditedBy.MASS_EDIT)
            elif bulk and isinstance(event, Labelled):
                rows, slots = np.nonzero(self.added.values[bulk] == self.labels.find(event.label))
                self.added_by.values[np.array(bulk)[rows], slots] = EditedBy.MASS_EDIT

    def _label(self, position: int, event: Labelled, edited_by: EditedBy) -> bool:
        """Apply the event, and return whether the report gained a label."""
        code, row = self.labels.add(event.label), self.added.values[position]
        if not event.added:
            self.added_by.values[position, row == code] = EditedBy.NOBODY
            row[row == code] = NONE
        elif code not in self.filed.values[position] and include(row, code):
            self.added_by.values[position, row == code] = edited_by
            self.labellings += bool(edited_by)
            return True
        return False
