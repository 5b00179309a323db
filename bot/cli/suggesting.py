"""Finding or making the suggestion for one report."""

from contextlib import suppress
from functools import partial

from bot.cases import Case, logged_case
from bot.cli.options import choose, choose_tracker, open_desks
from bot.comments.rendering import Renderer
from bot.config.schema import Config, TrackerSettings
from bot.connecting import make_tracker
from bot.errors import UserError
from bot.store.desk import Desk
from models.reports import ReportId, spellings


def find_case(config: Config, name: str | None, typed: str) -> Case:
    """The logged suggestion if there is one; otherwise a fresh one, from the reports filed before it."""
    ids = spellings(typed)
    desks = {desk.name: desk for desk in open_desks(config)} if config.database.exists() or not config.trackers else {}
    settings = choose_tracker(config, name) if config.trackers else None
    desk = desks.get(settings.title if settings else choose(list(desks), name))
    if desk and (case := _logged(desk, config, ids)):
        return case
    if settings and (case := _fresh(config, settings, ids[0])):
        return case
    raise UserError(f"There is no report {typed} that the bot may see. Check the number.")


def _logged(desk: Desk, config: Config, ids: list[ReportId]) -> Case | None:
    renderer = Renderer(desk.state.markup, config.comments)
    return next(filter(None, (logged_case(desk, renderer, id) for id in ids)), None)


def _fresh(config: Config, settings: TrackerSettings, id: ReportId) -> Case | None:
    from bot.daemon.daemon import Busy, Daemon, exclusively

    tracker = make_tracker(settings)
    worker = Daemon(config, [(settings, tracker)], register=False).workers[0]
    record = worker.link.read(partial(tracker.fetch, [id])).get(id) if isinstance(id, int) else None
    if record is None:
        return None
    with suppress(Busy), exclusively(config.database):
        worker.catch_up()
    if case := _logged(worker.desk, config, [id]):
        return case
    worker.triage.recall()
    record = worker.desk.mirror.record(id) or record
    suggestion = worker.triage.consult(record.report)
    return Case(worker.desk, worker.renderer, record, suggestion)
