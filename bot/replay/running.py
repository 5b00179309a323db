"""This module runs the triage loop over stored reports, and scores its rankings."""

import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from adapters.settings import Clone
from adapters.tracker import Source
from bot.actions.comments.drafting import Drafter, primary_rankings
from bot.actions.comments.rendering import Renderer
from bot.common.errors import UserError
from bot.common.progress import progress
from bot.store.tracker_store import TrackerStore
from bot.sync.clones import CloneReader
from bot.triage.triage import ChangeListener, Listener, Triage
from models.domain.rankings import ChangeSuggestion, Key, Suggestion
from models.metrics.outcomes import SCORED
from models.metrics.scoring import Figures, score
from models.tasks.engine import Engine
from models.tasks.registry import TASKS


@dataclass(frozen=True, slots=True)
class Scores:
    """These are each model's figures on the last 30% of the history, the primary first."""

    reports: int
    figures: dict[str, dict[str, Figures]]
    printed: dict[str, tuple[str, ...]]


def fill_store(
    store: TrackerStore, source: Source, clones: Sequence[Path] = (), aliases: Mapping[str, str] | None = None
) -> None:
    with progress(f"Storing {store.name}") as update:
        count = 0
        for page in source.scan(None):
            store.save_page(page)
            update(count := count + len(page.records), page.progress)
    if not len(store.mirror):
        raise UserError(f"{store.name} holds no reports.")
    CloneReader(store, [Clone(path=path) for path in clones], aliases or {}).read()
    store.end_scan()


def replay(
    triage: Triage, listener: Listener = lambda _: None, change_listener: ChangeListener = lambda _: None
) -> Engine:
    triage.catch_up(listener=listener, change_listener=change_listener)
    assert triage.loop
    engine, suggestions = triage.loop.engine, triage.store.suggestions
    with triage.store.database.transaction():
        for task, judge in engine.judges.items():
            suggestions.lapse(task, engine.table.now - (judge.missed_after or math.inf))
        for id, _ in suggestions.undecided():
            suggestions.set_handling(id, "replay")
    return engine


def score_replay(store: TrackerStore, engine: Engine) -> Scores:
    scored = engine.table.ids[int(len(engine.table) * SCORED[0]) :]
    figures: dict[str, dict[str, Figures]] = {task: {} for task in engine.judges}
    for model in (model for model in engine.models.values() if not model.ranker.is_idle):
        figures[model.task][model.name] = score(
            engine.judges[model.task], store.suggestions.rankings.by_model(model.task, model.name, scored)
        )
    return Scores(len(scored), figures, {task: judge.figures for task, judge in engine.judges.items()})


def line_writer(store: TrackerStore, renderer: Renderer, out: TextIO) -> Callable[[Suggestion], None]:
    def write(suggestion: Suggestion) -> None:
        """A report that could not be ranked or drafted still gets its line."""
        line: dict[str, Any] = {"id": suggestion.id, **{task: [] for task in TASKS}, "comment": None}
        with store.problems.isolating(suggestion.id, "drafted"):
            line |= _line(store, renderer, suggestion)
        print(json.dumps(line), file=out)

    return write


def change_line_writer(task: str, out: TextIO) -> ChangeListener:
    def write(suggestion: ChangeSuggestion) -> None:
        """A change that could not be ranked still gets its line. An id that is a number is written as one."""
        ranked = (each.candidates for each in suggestion.rankings if each.task == task and not each.shadow)
        reports = [{"id": each.key, "probability": each.probability} for each in next(ranked, ())]
        is_number = re.fullmatch(r"0|[1-9][0-9]{0,17}", suggestion.change)
        id = int(suggestion.change) if is_number else suggestion.change
        print(json.dumps({"id": id, "reports": reports}), file=out)

    return write


def _line(store: TrackerStore, renderer: Renderer, suggestion: Suggestion) -> dict[str, Any]:
    record = store.mirror.record(suggestion.id) if suggestion.speaks else None
    draft = record and Drafter(store.mirror, record).draft(suggestion)
    shown = {(named.task, named.candidate.key) for named in draft or ()}

    def label(task: str, key: Key) -> dict[str, Key]:
        return TASKS[task].describe(store.mirror.login_of(str(key)) if TASKS[task].subject == "person" else key)

    lists = {
        task: [
            label(task, each.key) | {"probability": each.probability, "shown": (task, each.key) in shown}
            for each in ranking.candidates
        ]
        for task, ranking in primary_rankings(suggestion).items()
    }
    return lists | {"comment": renderer.render(draft) if draft else None}
