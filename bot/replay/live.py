"""A replay of a live tracker reads the bot's mirror. On a large one, the latest reports give a first answer."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from adapters.settings import TrackerSettings
from adapters.tracker import Page
from bot.app import App, Bot
from bot.config.schema import Config
from bot.replay.running import fill_store, replay, score_replay
from bot.store.files.locks import Busy, exclusively
from bot.store.reports.mirror import Mirror
from bot.sync.backfill import sync_whole
from bot.sync.mirroring import sync
from bot.sync.sweeping import purge_hidden_among
from bot.terminal.options import show

log = logging.getLogger(__name__)

LOOK_SECONDS = 1


@dataclass(frozen=True)
class Mirrored:
    """This is a `Source` of what was filed or merged from the time `since` on."""

    mirror: Mirror
    since: float = -math.inf

    def scan(self, cursor: str | None, lookback: float = 0) -> Iterator[Page]:
        return self.mirror.pages(self.since)


def complete_mirror(config: Config, settings: TrackerSettings) -> Mirrored:
    """Return the mirror with the whole history. If a daemon is running, the syncing is left to it."""
    [bot] = App(config).enrolled([settings], register=False)
    store, was_begun = bot.store, bot.store.state.cursor is not None
    _sync_until(bot, lambda: sync(bot.client), lambda: store.state.ranked_from is not None)
    if store.state.lacks_history:
        since = store.state.ranked_from or 0
        if was_begun:
            purge_hidden_among(bot.client, store.mirror.ids(since))
        _show_first_answer(bot, since)
        _sync_until(bot, lambda: sync_whole(bot.client), lambda: store.state.backfill is None)
    if was_begun:
        purge_hidden_among(bot.client, store.mirror.ids())
    return Mirrored(store.mirror)


def _sync_until(bot: Bot, work: Callable[[], None], is_done: Callable[[], bool]) -> None:
    """Do the work, or wait for the process that holds the database to get that far."""
    has_told = False
    while True:
        with suppress(Busy), exclusively(bot.config.database):
            return work()
        if is_done():
            return None
        if not has_told:
            log.info("%s: waiting for the running bot to read the tracker", bot.store.name)
            has_told = True
        time.sleep(LOOK_SECONDS)


def _show_first_answer(live: Bot, since: float) -> None:
    if not live.store.mirror.ids(since):
        return
    with App.replaying(live.config, live.store.name, live.store.state.markup) as bot:
        fill_store(bot.store, Mirrored(live.store.mirror, since))
        scores = score_replay(bot.store, replay(bot.triage))
        show("first_answer.txt", name=bot.store.name, reports=len(bot.store.mirror), scores=scores)
