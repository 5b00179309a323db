"""A dry run: the triage loop over a mirror of past reports, on their own clock."""

import json
import math
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, TextIO

from adapters.tracker import Markup, Source
from bot.comments.drafting import Drafter
from bot.comments.rendering import Renderer
from bot.config.schema import Config
from bot.errors import UserError
from bot.progress import progress
from bot.store.desk import Desk
from bot.store.trackers import REPLAY, Trackers
from bot.triage import EVERYTHING, Triage
from models.ledger import Ledger
from models.rankings import TASKS, Suggestion, Task
from models.reports import Report
from models.scoring import SCORED, Figures, score

RECORD_KEPT = 3500
"""A kept database remembers enough guesses for its site to speak as the bot would have at the end."""


@dataclass(frozen=True, slots=True)
class Scores:
    """Each model's figures on the last part of the history, the one that is heard first."""

    reports: int
    figures: dict[Task, dict[str, Figures]]


def fill_desk(desk: Desk, markup: Markup, source: Source) -> None:
    Trackers(desk.store).add(desk.name, "dump", markup, REPLAY, desk.key)
    for page in source.scan(None):
        desk.save(page.records)
    if not len(desk.mirror):
        raise UserError(f"{desk.name} holds no reports.")


def replay(desk: Desk, config: Config, *listeners: Callable[[Suggestion], object], quiet: bool = False) -> Ledger:
    """Returns how the history ended."""
    triage, total = Triage(desk, config), len(desk.mirror)
    ledger = triage.engine.ledger

    def announce(report: Report, suggestion: Suggestion | None) -> None:
        for listener in listeners:
            listener(suggestion or Suggestion(report.id, ()))
        update(len(ledger) + 1, (len(ledger) + 1) / total)

    triage.on_report = announce
    triage.memos_since = desk.mirror.filing_time(RECORD_KEPT) or -math.inf
    with nullcontext(lambda *_: None) if quiet else progress("Replaying") as update:
        triage.catch_up(EVERYTHING, retrain=True)
    with desk.store.transaction():
        desk.journal.lapse(ledger.now)
        for id in ledger.ids:
            desk.journal.set_fate(id, "replay")
    return ledger


def score_replay(desk: Desk, config: Config, ledger: Ledger) -> Scores:
    scored = ledger.ids[int(len(ledger) * SCORED[0]) :]
    figures = {
        task: {
            name: score(task, ledger, desk.journal.rankings(task, name, scored)) for name in config.task(task).models
        }
        for task in TASKS
    }
    return Scores(len(scored), figures)


def line_writer(desk: Desk, config: Config, out: TextIO) -> Callable[[Suggestion], None]:
    renderer = Renderer(desk.state.markup, config.comments)

    def write(suggestion: Suggestion) -> None:
        """A report that was passed over still has its line."""
        line: dict[str, Any] = {"id": suggestion.id, "assignees": [], "duplicates": [], "comment": None}
        if suggestion.rankings:
            with desk.problems.isolating(suggestion.id, "drafted"):
                line = _line(desk, renderer, suggestion)
        print(json.dumps(line), file=out)

    return write


def _line(desk: Desk, renderer: Renderer, suggestion: Suggestion) -> dict[str, Any]:
    record = desk.mirror.record(suggestion.id) if suggestion.speaks else None
    draft = record and Drafter(desk.mirror, record).draft(suggestion)
    people = {named.candidate.key for named in draft.people} if draft else set()
    reports = {named.candidate.key for named in draft.duplicates} if draft else set()
    return {
        "id": suggestion.id,
        "assignees": [
            {
                "login": desk.mirror.person(str(each.key)).login,
                "probability": each.probability,
                "shown": each.key in people,
            }
            for each in suggestion.heard("assignees").candidates
        ],
        "duplicates": [
            {"id": each.key, "probability": each.probability, "shown": each.key in reports}
            for each in suggestion.heard("duplicates").candidates
        ],
        "comment": renderer.render(draft) if draft else None,
    }
