"""This module feeds new events to the loop, and stores its suggestions, outcomes and checkpoint."""

import json
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, dataclass, replace
from itertools import islice

from bot.common.progress import progress
from bot.store.tracker_store import TrackerStore
from bot.triage.checkpoints import UNREADABLE, Checkpoint
from bot.triage.embedder import Embedder
from bot.triage.loop import Loop, LoopOutput
from models.domain.events import Hidden, Revised
from models.domain.rankings import ChangeSuggestion, Suggestion
from models.domain.reports import Report, ReportId

BATCH = 2000
"""This many events are read, and their suggestions committed, at a time."""
FEWEST_FOR_A_BAR = 100
FEWEST_FOR_A_WORKER = 10_000
"""Models are fitted in another process while at least this many events are worked through."""
EMBEDDED_AT_ONCE = 20_000
"""Reports older than this many are embedded in the background, and found by their words meanwhile."""
SAVE_AT_END_SECONDS, SAVE_MIDWAY_SECONDS = 1, 120
"""A checkpoint is saved once this many seconds of work would otherwise be done again."""


Listener = Callable[[Suggestion], object]
ChangeListener = Callable[[ChangeSuggestion], object]


@dataclass(eq=False)
class Triage:
    """This keeps a tracker's loop up to date with its event log. Without `writes`, it stores no suggestions."""

    store: TrackerStore
    build: Callable[[], Loop]
    embedder: Embedder
    checkpoint: Checkpoint | None
    signature: str
    writes: bool

    def __post_init__(self) -> None:
        self.loop: Loop | None = None
        """This is None until the loop has caught up with the event log."""
        self._provisional: Loop | None = None
        """The small loop of a first sync goes on answering until the loop of the whole history is ready."""
        self._log_id = ""
        self._unsaved_seconds = 0.0
        self._working = threading.RLock()

    @property
    def working(self) -> AbstractContextManager[bool]:
        """While this is held, no other thread reads the log or stores suggestions."""
        return self._working

    @property
    def is_behind(self) -> bool:
        return self.loop is None or self.loop.position != len(self.store.events)

    def catch_up(
        self,
        on_progress: Callable[[], None] = lambda: None,
        listener: Listener | None = None,
        change_listener: ChangeListener = lambda _: None,
    ) -> None:
        """Process all new events. After a failure the loop is dropped, and restored from the checkpoint next time."""
        with self._working:
            state = self.store.state
            if state.ranked_from is None:
                return
            if state.log_id != self._log_id:
                self._provisional = self.loop if state.is_provisional else None
                self.loop, self._log_id = None, state.log_id
            loop = self.loop or self._restore(state.log_length)
            try:
                self._advance(loop, state.log_length, state.judged_through, on_progress, listener, change_listener)
            except BaseException:
                self.loop = None
                raise
            self.loop, self._provisional = loop, None

    def consult(self, report: Report) -> Suggestion | None:
        """Return what the loop would suggest for the report, without storing it, or None if no loop is ready."""
        loop = self.loop or self._provisional
        return loop.consult(report) if loop else None

    def embed_backlog(self) -> Iterator[None]:
        """Embed the reports that have no vector yet, and yield after every 100."""
        if loop := self.loop:
            steps = self.embedder.embed_missing(loop.engine.corpus, loop.lock)
            while True:
                with self._working:
                    started, mark = time.perf_counter(), self.store.changes.mark()
                    if self.loop is not loop or not list(islice(steps, 100)):
                        return
                    self.embedder.flush(mark, keep=True)
                    self._unsaved_seconds += time.perf_counter() - started
                    self._save(loop, SAVE_MIDWAY_SECONDS)
                yield

    def save(self) -> None:
        """Save a checkpoint, if enough work has been done since the last one."""
        with self._working:
            if self.loop:
                self._save(self.loop, SAVE_AT_END_SECONDS)

    def _restore(self, log_length: int) -> Loop:
        loop, self._unsaved_seconds = self.build(), 0
        if snapshot := self.checkpoint and self.checkpoint.load(self.signature + self._log_id):
            try:
                loop.restore(snapshot)
                if loop.position <= log_length:
                    return loop
            except (*UNREADABLE, IndexError):
                pass
            loop = self.build()
        if self.checkpoint and self.writes:
            self.checkpoint.delete()  # It may hold reports that have been hidden since.
        self._unsaved_seconds = SAVE_AT_END_SECONDS
        return loop

    def _advance(
        self,
        loop: Loop,
        end: int,
        judged: int,
        on_progress: Callable[[], None],
        listener: Listener | None,
        change_listener: ChangeListener,
    ) -> None:
        """Run the loop up to the position `end`. The stored outcomes already reflect the events up to `judged`."""
        start, touched, erased = loop.position, set[ReportId](), False
        if start == end and self.loop:
            return
        loop.roster.refresh()
        if end - start > EMBEDDED_AT_ONCE and loop.ranked_from > -math.inf:
            self.embedder.defer(self.store.mirror.filing_time(EMBEDDED_AT_ONCE) or -math.inf)
        with (
            progress(f"Learning from {self.store.name}", "events", quiet=end - start < FEWEST_FOR_A_BAR) as update,
            loop.retrainer.fitter.with_worker() if end - start >= FEWEST_FOR_A_WORKER else nullcontext(),
        ):

            def step(done: int) -> None:
                on_progress()
                update(done - start, (done - start) / (end - start))

            while loop.position < end:
                began, through = time.perf_counter(), min(loop.position + BATCH, end)
                mark, events = self.store.changes.mark(), self.store.events.read(loop.position, through)
                output = loop.run(events, through, step)
                erased |= any(isinstance(event, Hidden | Revised) for event in events)
                if through > judged:
                    touched |= output.touched.union(each.suggestion.id for each in output.second_looks)
                self.embedder.flush(mark, keep=self.writes)
                self._log(loop, output, mark)
                if listener:
                    for suggestion in output.suggestions:
                        listener(suggestion)
                for change_suggestion in output.change_suggestions:
                    change_listener(change_suggestion)
                self._unsaved_seconds += time.perf_counter() - began
                is_due = self._unsaved_seconds > SAVE_MIDWAY_SECONDS + len(loop.engine.table) / 1000
                if is_due and self.checkpoint and not listener:
                    self._judge(loop, touched, judged)
                    self._save(loop, 0)
        self.embedder.defer(-math.inf)
        self._judge(loop, touched, judged)
        self._save(loop, 0 if erased else SAVE_AT_END_SECONDS)

    def _log(self, loop: Loop, output: LoopOutput, mark: int) -> None:
        """Store the loop's output, without any text that was erased since the change `mark`."""
        retrains, loop.retrainer.done = loop.retrainer.done, []
        suggestions, second_looks = output.suggestions, output.second_looks
        if self.writes:
            with self.store.database.transaction():
                failed = {failure.report for failure in self.store.problems.failures()}
                for suggestion in self.store.without_purged([each for each in suggestions if each.rankings]):
                    if suggestion.id in failed:
                        self.store.problems.clear_failures(suggestion.id, ("read", "ranked"))
                    if self.store.suggestions.log(suggestion):
                        self.store.storms.join(suggestion)
                later = self.store.without_purged([each.suggestion for each in second_looks])
                for look, suggestion in zip(second_looks, later, strict=True):
                    self.store.look_again(replace(look, suggestion=suggestion))
                self.store.change_rankings.log(output.change_suggestions)
                for id in self.store.changes.erased_since(mark):
                    self.store.eraser.drop_stale_quotes(id)
                for retrain in retrains:
                    self.store.suggestions.log_retrain(retrain)

    def _judge(self, loop: Loop, touched: set[ReportId], judged: int) -> None:
        """Update the stored outcomes, unless the loop is still redoing events that they already reflect."""
        if not self.writes or loop.position < judged:
            return
        suggestions, engine = self.store.suggestions, loop.engine
        pending = iter((touched if len(touched) < BATCH else touched & suggestions.ids()) | suggestions.unjudged())
        while batch := list(islice(pending, BATCH)):
            with self.store.database.transaction():
                for id in batch:
                    suggestions.judge(id, engine.judges)
                self.store.second_looks.judge(batch, engine.judges)
        if change_judges := {task: each.judge for task, each in engine.changes.items() if not each.is_idle}:
            with self.store.database.transaction():
                self.store.change_rankings.judge(touched - self.store.changes.absent(touched), change_judges)
        touched.clear()
        standing = {
            task: asdict(policy.assess())
            | {"by_line": engine.judges[task].by_line, "share": 1.0, "idle": engine.is_idle(task)}
            | policy.settings.model_dump(exclude={"model", "shadow"})
            for task, policy in engine.policies.items()
        }
        standing |= {
            task: {"models": list(each.rankers), "idle": each.is_idle} for task, each in engine.changes.items()
        }
        self.store.update(judged_through=loop.position, standing=json.dumps(standing))

    def _save(self, loop: Loop, least_seconds: float) -> None:
        """Call this only once all suggestions are stored, since a restart will not make them again."""
        if self.checkpoint and self._unsaved_seconds >= least_seconds and (self.writes or self.store.state.is_replay):
            with loop.lock:
                self.checkpoint.save(self.signature + self._log_id, loop.snapshot())
            self._unsaved_seconds = 0
            self.store.update(saved_through=loop.position)
