"""The daemon and a replay both run this loop. They differ only in where the log's events come from."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from bot.store.tracker_store import TrackerStore
from bot.triage.retraining import Retrainer
from bot.triage.roster import Roster
from models.domain.events import Event, Extended, Filed, Merged, Revised
from models.domain.rankings import ChangeSuggestion, SecondLook, Suggestion
from models.domain.reports import Report, ReportId
from models.state.snapshots import Stateful
from models.tasks.engine import Engine
from models.text.corpus import Query

log = logging.getLogger(__name__)


class LoopOutput(NamedTuple):
    suggestions: list[Suggestion]
    second_looks: list[SecondLook]
    change_suggestions: list[ChangeSuggestion]
    touched: set[ReportId]
    """The outcomes of these reports may have changed."""


@dataclass(eq=False)
class Loop(Stateful):
    """The loop's state and suggestions depend only on the event log and the settings."""

    kept = ("engine", "retrainer", "position", "ranked_from")

    store: TrackerStore
    engine: Engine
    retrainer: Retrainer
    roster: Roster
    ranked_from: float
    """Reports filed earlier are only indexed."""
    position: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)

    def run(self, events: Sequence[Event], through: int, on_progress: Callable[[int], None]) -> LoopOutput:
        """Process the events up to log position `through`. After each, `on_progress` gets the estimated position.

        All the texts are read first, so that another thread embeds them while the earlier ones are ranked.
        """
        results, waiting = LoopOutput([], [], [], set()), deque(map(self._read, events))
        for count in range(1, len(events) + 1):
            event, query = waiting.popleft()  # A ranked query holds large arrays, so it is not kept.
            if event.at >= self.ranked_from:
                self.retrainer.retrain_if_due(event, self.lock)
            with self.lock:
                if isinstance(event, Filed) and event.at >= self.ranked_from:
                    results.suggestions.append(self._rank(event.id, query))
                elif isinstance(event, Extended) and query and event.report.created_at >= self.ranked_from:
                    with self.store.problems.isolating(event.id, "ranked"):
                        results.second_looks.extend(filter(None, [self.engine.look_again(event, query)]))
                results.touched.update(self.engine.observe(event, query))
                if isinstance(event, Merged) and self.engine.changes and event.at >= self.ranked_from:
                    results.change_suggestions.append(self._rank_change(event))
            on_progress(self.position + (through - self.position) * count // len(events))
        self.position = through
        return results

    def consult(self, report: Report) -> Suggestion:
        """Rank a report with the current models, without logging or remembering anything."""
        with self.lock:
            self.roster.refresh_declared()
            report = replace(report, markup=self.store.events.complete(report).markup)
            return self.engine.consult(self.roster.translate_report(report))

    def _read(self, stored: Event) -> tuple[Event, Query | None]:
        """A report whose text cannot be read keeps its place, blank, so that its outcome and its links still count."""
        if not isinstance(stored, Filed | Revised | Extended):
            other = self.roster.translate(stored)
            return other, self.engine.read(other)
        with self.store.problems.isolating(stored.id, "read"), self.lock:
            event = self.roster.translate(stored)
            return event, self.engine.read(event)
        return replace(stored, report=Report(stored.id, stored.report.created_at, "")), None

    def _rank(self, id: ReportId, query: Query | None) -> Suggestion:
        """Return a suggestion without rankings if the report cannot be read or ranked."""
        if query:
            with self.store.problems.isolating(id, "ranked"):
                return self.engine.triage(query)
        return Suggestion(id, ())

    def _rank_change(self, change: Merged) -> ChangeSuggestion:
        """One change that cannot be ranked stops nothing else. The log names only the error, which may quote text."""
        try:
            return self.engine.rank_change(change)
        except Exception as error:
            log.warning("%s: change %s could not be ranked (%s)", self.store.name, change.id, type(error).__name__)
            return ChangeSuggestion(change.id, ())
