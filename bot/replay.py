"""A dry run: the triage loop over a mirror of past reports, on their own clock."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TextIO

from adapters.tracker import Markup, Source
from bot.comments.drafting import Drafter
from bot.comments.rendering import Renderer
from bot.config.schema import Config
from bot.errors import UserError
from bot.progress import Update
from bot.store.database import Store
from bot.store.desk import Desk
from bot.store.trackers import REPLAY, Trackers
from bot.triage import EVERYTHING, Triage
from models.rankings import TASKS, Suggestion, Task
from models.reports import Report
from models.scoring import SCORED, Figures, score


@dataclass(frozen=True, slots=True)
class Scores:
    """Each model's figures on the last part of the history, the one that is heard first."""

    reports: int
    figures: dict[Task, dict[str, Figures]]


def fill_desk(store: Store, name: str, markup: Markup, sources: Iterable[Source]) -> Desk:
    Trackers(store).register(name, "dump", markup, REPLAY, scope="")
    desk = Desk(store, name)
    for source in sources:
        for page in source.scan(None):
            desk.save(page.records)
    if not len(desk.mirror):
        raise UserError(f"{name} holds no reports.")
    return desk


def replay(desk: Desk, config: Config, out: TextIO | None, update: Update) -> Scores:
    triage = Triage(desk, config)
    renderer, total = Renderer(desk.state.markup, config.comments), len(desk.mirror)

    def write_line(report: Report, suggestion: Suggestion | None) -> None:
        if out and suggestion:
            print(json.dumps(_line(desk, renderer, suggestion)), file=out)
        update(done := len(triage.engine.ledger) + 1, done / total)

    triage.on_report = write_line
    triage.catch_up(EVERYTHING, retrain=True)
    if triage.failures:
        raise UserError(f"{triage.failures} reports could not be ranked. This is a bug in Triagist; please report it.")
    ledger = triage.engine.ledger
    with desk.store.transaction():
        desk.journal.lapse(ledger.now)
        for id in ledger.ids:
            desk.journal.set_fate(id, "replay")
    scored = ledger.ids[int(len(ledger) * SCORED[0]) :]
    figures = {
        task: {
            name: score(task, ledger, desk.journal.rankings(task, name, scored)) for name in config.task(task).models
        }
        for task in TASKS
    }
    return Scores(len(scored), figures)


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
