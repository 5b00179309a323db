"""The triage loop. The daemon and a replay both run it; they differ only in where the log's events came from."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

from bot.store.tracker_store import TrackerStore
from bot.triage.retraining import Retrainer
from bot.triage.roster import Roster
from models.domain.events import Event, Filed, Revised
from models.domain.rankings import Suggestion
from models.domain.reports import Report, ReportId
from models.state.snapshots import Stateful
from models.tasks.engine import Engine
from models.text.corpus import Query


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

    def run(
        self, events: Sequence[Event], through: int, beat: Callable[[], None]
    ) -> tuple[list[Suggestion], set[ReportId]]:
        """Take in the events up to a position. Returns the suggestions, and the reports whose outcome may have changed.

        All the texts are read first, so that another thread embeds them while the earlier ones are ranked.
        """
        suggestions, touched = [], set()
        for event, query in [self._read(event) for event in events]:
            if event.at >= self.ranked_from:
                self.retrainer.keep_schedule(event, self.lock)
            with self.lock:
                if isinstance(event, Filed) and event.at >= self.ranked_from:
                    suggestions.append(self._rank(event.id, query))
                touched |= self.engine.observe(event, query)
            beat()
        self.position = through
        return suggestions, touched

    def consult(self, report: Report) -> Suggestion:
        """What the models make of a report now. Nothing is logged or remembered."""
        with self.lock:
            self.roster.refresh_declared()
            return self.engine.consult(self.roster.translate_report(report))

    def _read(self, stored: Event) -> tuple[Event, Query | None]:
        """A report whose text cannot be read keeps its place, blank, so that its outcome and its links still count."""
        if not isinstance(stored, Filed | Revised):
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
