"""The triage loop. The daemon and a replay both run it; they differ in where the mirror's events come from."""

import json
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from itertools import islice

from bot.config.schema import Config
from bot.embedding.embedder import Embedder
from bot.embedding.encoder import load_encoder
from bot.engines import build_engine, signature
from bot.retraining import Fit, Retrainer
from bot.roster import Roster
from bot.store.desk import Desk
from models.engine import memos_of
from models.rankings import Suggestion
from models.reports import Event, Filed, Hidden, Report, ReportId
from models.truths import truth

BATCH = 200
"""Suggestions are committed this many at a time."""
AHEAD = 200


@dataclass(frozen=True, slots=True)
class Horizon:
    """The earliest filing times of the reports that get ranked."""

    record: float
    """For the models to learn from and the gates to judge by."""
    new: float
    """For a comment, if the report has not been handled."""


EVERYTHING = Horizon(-math.inf, -math.inf)
NOTHING = Horizon(math.inf, math.inf)


class Triage:
    def __init__(self, desk: Desk, config: Config, fit: Fit = lambda job: job()) -> None:
        self.desk = desk
        self.roster = Roster(desk, config.people)
        self.engine = build_engine(config, self.roster)
        encoder = load_encoder(config.embeddings) if self.engine.uses_embeddings else None
        self.embedder = Embedder(encoder, desk.cache)
        self.engine.corpus.embed = self.embedder
        self.retrainer = Retrainer(desk, self.engine, config.training, fit)
        self.on_report: Callable[[Report, Suggestion | None], None] = lambda report, suggestion: None
        """Called for each filing, with its suggestion if one was just made."""
        self.memos_since = -math.inf
        """What the models remember is cached only for reports filed from then on."""
        self._unreadable: set[ReportId] = set()
        self._seen = 0
        self._remembered: set[ReportId] = set()
        self._unsaved: list[tuple[Report, Suggestion]] = []
        self._signature = signature(config, encoder.identity if encoder else None)
        self._cached = desk.cache is not None and desk.cache.fits(self._signature)
        if self._cached:
            self.retrainer.restore()

    def recall(self) -> None:
        """Take in the mirror's new events without suggesting or writing anything."""
        self.embedder.read_only = True
        self._take_in(self.desk.mirror.last_event(), NOTHING, retrain=False)

    def consult(self, report: Report) -> Suggestion:
        """What the models make of a report now. Nothing is logged or remembered."""
        return self.engine.suggest(self.roster.translate_report(report))

    def catch_up(self, horizon: Horizon, retrain: bool) -> None:
        """Take in the mirror's new events, suggest for the reports within the horizon, and revise outcomes.

        With `retrain`, models are retrained in line, on the clock of the events.
        """
        if self.desk.cache and not self._cached:
            self.desk.cache.reset(self._signature)
            self._cached = True
        self.embedder.read_only = False
        last = self.desk.mirror.last_event()
        touched = self._take_in(last, horizon, retrain)
        self.embedder.save()
        self._save()
        self._judge(touched, last)

    def _take_in(self, last: int, horizon: Horizon, retrain: bool) -> set[ReportId]:
        """Returns the reports whose logged outcomes may be out of date."""
        self.roster.refresh()
        judged = self.desk.state.judged_through
        touched: set[ReportId] = set()
        for number, event in self._read_ahead(self.desk.mirror.events(self._seen, last)):
            if isinstance(event, Filed):
                event = self._readable(event)
                self.on_report(event.report, self._triage(event.report, horizon, retrain))
            elif isinstance(event, Hidden) and self.desk.cache and horizon is not NOTHING:
                self.desk.cache.remove(event.id)  # again, in case it was purged while it was being read
            changed = self.engine.observe(event)
            if number > judged:
                touched |= changed
        self._seen = last
        return touched

    def _read_ahead(self, events: Iterable[tuple[int, Event]]) -> Iterator[tuple[int, Event]]:
        """Announce each filing some way ahead, so that another thread embeds it while earlier ones are ranked."""
        ahead: deque[tuple[int, Event]] = deque()
        for number, stored in events:
            ahead.append(
                (number, self._announce(stored) if isinstance(stored, Filed) else self.roster.translate(stored))
            )
            if len(ahead) > AHEAD:
                yield ahead.popleft()
        yield from ahead

    def _announce(self, stored: Filed) -> Filed:
        self._unreadable.discard(stored.id)
        with self.desk.problems.isolating(stored.id, "read"):
            event = replace(stored, report=self.roster.translate_report(stored.report))
            self.engine.corpus.expect(event.report)
            return event
        return self._blank(stored)

    def _readable(self, event: Filed) -> Filed:
        with self.desk.problems.isolating(event.id, "read"):
            self.engine.prepare(event.report)
            return event
        return self._blank(event)

    def _blank(self, event: Filed) -> Filed:
        """A report whose text cannot be read keeps its place, so that its outcome and its links still count."""
        self._unreadable.add(event.id)
        return replace(event, report=Report(event.id, event.report.created_at, ""))

    def _triage(self, report: Report, horizon: Horizon, retrain: bool) -> Suggestion | None:
        """Recall what the models made of a report, or have them rank it."""
        handled = self.desk.journal.has(report.id)
        if handled:
            if report.id in self._remembered:
                return None
            if self._cached and self.desk.cache and (memos := self.desk.cache.memos(report.id)):
                self._remembered.add(report.id)
                self.engine.remember(memos)
                return None
        if report.id in self._unreadable:
            return None
        if report.created_at < (horizon.record if handled else min(horizon.record, horizon.new)):
            return None
        if retrain:
            self.retrainer.keep_schedule(report.created_at)
        suggestion = None
        with self.desk.problems.isolating(report.id, "ranked"):
            suggestion = self.engine.suggest(report)
        if suggestion is None:
            return None
        self._remembered.add(report.id)
        self.engine.remember(memos_of(suggestion))
        self._unsaved.append((report, suggestion))
        if len(self._unsaved) >= BATCH:
            self._save()
        return suggestion

    def _save(self) -> None:
        if cache := self.desk.cache:
            with cache.file.transaction():
                for report, suggestion in self._unsaved:
                    if report.created_at >= self.memos_since:
                        cache.save_memos(report.id, report.created_at, memos_of(suggestion))
        with self.desk.store.transaction():
            failed = {failure.report for failure in self.desk.problems.failures()}
            for report, suggestion in self._unsaved:
                if report.id in failed:
                    self.desk.problems.absolve(report.id, ("read", "ranked"))
                self.desk.journal.log(suggestion, report.created_at)
        self._unsaved.clear()

    def _judge(self, touched: set[ReportId], last: int) -> None:
        ledger, journal = self.engine.ledger, self.desk.journal
        pending = iter((touched if len(touched) < BATCH else touched & journal.ids()) | journal.unjudged())
        while batch := list(islice(pending, 5 * BATCH)):
            with self.desk.store.transaction():
                for id in batch:
                    journal.judge(id, lambda task, id: truth(task, ledger, id))
        standing = {
            lane.task: asdict(lane.gate.review()) | asdict(lane.gate.targets) for lane in self.engine.lanes if lane.gate
        }
        self.desk.update(judged_through=last, standing=json.dumps(standing))
