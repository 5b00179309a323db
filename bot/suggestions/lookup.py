"""This module finds or makes the suggestion for one report."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from adapters.settings import TrackerSettings
from bot.app import App, Bot
from bot.common.errors import UserError, choose
from bot.suggestions.case import Case, logged_case
from bot.terminal.options import checked, choose_tracker, wording
from models.domain.reports import ReportId, possible_ids


def describe_case(app: App, name: str | None, typed: str) -> str:
    """Describe the logged suggestion if there is one; otherwise a fresh one, from the reports filed before it."""
    config = app.config
    bots = {bot.store.name: bot for bot in app.stored()} if config.database.exists() or not config.trackers else {}
    settings = choose_tracker(config, name) if config.trackers else None
    bot = bots.get(settings.title if settings else choose(list(bots), name))
    ids = bot.store.mirror.possible_ids(typed) if bot else possible_ids(typed)
    if bot and _logged(bot, ids):
        text = _describe(bot, partial(_logged, bot, ids))
    else:
        text = _describe_fresh(app, settings, ids[0]) if settings and isinstance(ids[0], int) else None
    if text is None:
        raise UserError(f"There is no report {typed} that the bot may see. Check the number.")
    return text


def _describe(bot: Bot, find: Callable[[], Case | None]) -> str | None:
    return checked(bot, lambda: wording("terminal/suggest.txt", case=case) if (case := find()) else None)


def _logged(bot: Bot, ids: list[ReportId]) -> Case | None:
    return next(filter(None, (logged_case(bot.store, bot.renderer, id, bot.roster()) for id in ids)), None)


def _describe_fresh(app: App, settings: TrackerSettings, id: int) -> str | None:
    from bot.store.files.locks import Busy, exclusively
    from bot.sync.backfill import sync_whole

    [bot] = app.enrolled([settings], register=False)
    if (record := bot.client.read(partial(bot.client.tracker.fetch, [id])).get(id)) is None:
        return None
    with suppress(Busy), exclusively(app.config.database):
        sync_whole(bot.client)
        bot.triage.catch_up()
    if _logged(bot, [id]):
        return _describe(bot, partial(_logged, bot, [id]))
    bot.read_only_triage.catch_up()
    record = bot.store.mirror.record(id) or record
    if (suggestion := bot.read_only_triage.consult(record.report)) is None:
        raise UserError("The first sync is still under way. Try again when it has ended.")
    return _describe(bot, partial(Case, bot.store, bot.renderer, record, suggestion, roster=bot.roster()))
