from functools import cached_property

import numpy as np

from bot.config.schema import People
from bot.store.tracker_store import TrackerStore
from bot.triage.roster import Roster
from models.domain.events import Filed
from models.domain.reports import UNDATED, Report
from models.metrics.outcomes import SCORED
from models.papers.topics.documents import Documents, paper_words
from models.state.arrays import Array
from models.state.report_table import ReportTable

SLICES = 11


class Study:
    """A study holds the final state of every report, and its words."""

    def __init__(self, store: TrackerStore, people: People) -> None:
        self.store = store
        self.table, self.reports = ReportTable(), list[Report]()
        roster = Roster(store, people)
        for stored in store.events:
            self.table.observe(event := roster.translate(stored))
            if isinstance(event, Filed):
                self.reports.append(event.report)

    @cached_property
    def documents(self) -> Documents:
        documents = Documents()
        for report in self.reports:
            documents.put(len(documents), paper_words(report))
        return documents

    def split(self, run: int, least_reports: int) -> tuple[Array, Array]:
        """Return the fixed reports to train and to test on, of owners with at least `least_reports` to train on.

        Training uses only reports that were fixed before the test slice began.
        """
        table = self.table
        slices = np.array_split(table.fixed(), SLICES)
        train, test = np.concatenate(slices[:run]), slices[run]
        known_at = np.fmax(table.closed_at.values[train], table.assigned_at.values[train])
        train = train[known_at < (table.created_at.values[test[0]] if len(test) else -UNDATED)]
        counts = np.bincount(table.owners(train), minlength=len(table.people))
        return train[counts[table.owners(train)] >= least_reports], test[counts[table.owners(test)] >= least_reports]

    @property
    def first_tested(self) -> int:
        """Duplicates from this position on are sought; models are fitted on the reports before it."""
        return int(len(self.table) * SCORED[0])

    @property
    def repeats(self) -> Array:
        return self.first_tested + np.flatnonzero(self.table.is_repeat.values[self.first_tested :])
