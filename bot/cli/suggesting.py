"""Finding or making the suggestion for one report."""

from contextlib import suppress
from functools import partial

from adapters.settings import TrackerSettings
from bot.app import App, Bot
from bot.cli.options import choose_tracker
from bot.common.errors import UserError, choose
from bot.reporting.cases import Case, logged_case
from models.domain.reports import ReportId, spellings


def find_case(app: App, name: str | None, typed: str) -> Case:
    """The logged suggestion if there is one; otherwise a fresh one, from the reports filed before it."""
    config, ids = app.config, spellings(typed)
    bots = {bot.store.name: bot for bot in app.stored()} if config.database.exists() or not config.trackers else {}
    settings = choose_tracker(config, name) if config.trackers else None
    bot = bots.get(settings.title if settings else choose(list(bots), name))
    if bot and (case := _logged(bot, ids)):
        return case
    if settings and isinstance(ids[0], int) and (case := _fresh(app, settings, ids[0])):
        return case
    raise UserError(f"There is no report {typed} that the bot may see. Check the number.")


def _logged(bot: Bot, ids: list[ReportId]) -> Case | None:
    return next(filter(None, (logged_case(bot.store, bot.renderer, id) for id in ids)), None)


def _fresh(app: App, settings: TrackerSettings, id: int) -> Case | None:
    from bot.daemon.daemon import Busy, exclusively
    from bot.sync.mirroring import sync

    [bot] = app.enrolled([settings], register=False)
    if (record := bot.link.read(partial(bot.link.tracker.fetch, [id])).get(id)) is None:
        return None
    with suppress(Busy), exclusively(app.config.database):
        sync(bot.link)
        bot.triage.catch_up()
    if case := _logged(bot, [id]):
        return case
    bot.follower.catch_up()
    record = bot.store.mirror.record(id) or record
    if (suggestion := bot.follower.consult(record.report)) is None:
        raise UserError("The first sync is still under way. Try again when it has ended.")
    return Case(bot.store, bot.renderer, record, suggestion)
