"""The triage loop. The daemon and a replay both run it; they differ only in where the log's events came from."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.store.tracker_store import TrackerStore
from bot.triage.retraining import Retrainer
from bot.triage.roster import Roster
from models.domain.events import Event, Extended, Filed, Revised
from models.domain.rankings import SecondLook, Suggestion
from models.domain.reports import Report, ReportId
from models.state.snapshots import Stateful
from models.tasks.engine import Engine
from models.text.corpus import Query


class Results(NamedTuple):
    suggestions: list[Suggestion]
    second_looks: list[SecondLook]
    touched: set[ReportId]
    """The reports whose outcome may have changed."""


class Loop(Stateful):
    """Its state, and every suggestion that it makes, follow from the log and the settings alone."""

    kept = ("engine", "retrainer", "position", "ranked_from")

    def __init__(
        self, store: TrackerStore, engine: Engine, retrainer: Retrainer, roster: Roster, ranked_from: float
    ) -> None:
        self.store = store
        self.engine = engine
        self.retrainer = retrainer
        self.roster = roster
        self.ranked_from = ranked_from
        """Reports filed earlier are only indexed."""
        self.position = 0
        self.lock = threading.Lock()
        """Held while the engine changes, or is consulted."""

    def run(self, events: Sequence[Event], through: int, beat: Callable[[int], None]) -> Results:
        """Take in the events up to a position. After each, `beat` is told about how far in the log that is.

        All the texts are read first, so that another thread embeds them while the earlier ones are ranked.
        """
        results, waiting = Results([], [], set()), deque(map(self._read, events))
        for count in range(1, len(events) + 1):
            event, query = waiting.popleft()  # a query that has been ranked holds arrays as long as the tracker
            if event.at >= self.ranked_from:
                self.retrainer.keep_schedule(event, self.lock)
            with self.lock:
                if isinstance(event, Filed) and event.at >= self.ranked_from:
                    results.suggestions.append(self._rank(event.id, query))
                elif isinstance(event, Extended) and query and event.report.created_at >= self.ranked_from:
                    with self.store.problems.isolating(event.id, "ranked"):
                        results.second_looks.extend(filter(None, [self.engine.look_again(event, query)]))
                results.touched.update(self.engine.observe(event, query))
            beat(self.position + (through - self.position) * count // len(events))
        self.position = through
        return results

    def consult(self, report: Report) -> Suggestion:
        """What the models make of a report now. Nothing is logged or remembered."""
        with self.lock:
            self.roster.refresh_declared()
            report = replace(report, markup=self.store.events.complete(report).markup)
            return self.engine.consult(self.roster.translate_report(report))

    def _read(self, stored: Event) -> tuple[Event, Query | None]:
        """A report whose text cannot be read keeps its place, blank, so that its outcome and its links still count."""
        if not isinstance(stored, Filed | Revised | Extended):
            return (other := self.roster.translate(stored)), self.engine.read(other)
        with self.store.problems.isolating(stored.id, "read"), self.lock:
            return (event := self.roster.translate(stored)), self.engine.read(event)
        return replace(stored, report=Report(stored.id, stored.report.created_at, "")), None

    def _rank(self, id: ReportId, query: Query | None) -> Suggestion:
        """One without rankings, if the report is passed over."""
        if query:
            with self.store.problems.isolating(id, "ranked"):
                return self.engine.triage(query)
        return Suggestion(id, ())
