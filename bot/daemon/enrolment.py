"""Finding each configured tracker's place in the database, or making it one."""

import logging
import threading
from collections.abc import Sequence
from functools import partial

from adapters.tracker import Tracker, TrackerError
from bot.config.schema import Config, TrackerSettings
from bot.daemon.link import Link
from bot.daemon.sync import fetch_readable
from bot.errors import UserError
from bot.identity import address_of, is_certain, is_likely, pair_up
from bot.store.database import Store
from bot.store.desk import Desk
from bot.store.trackers import REPLAY, Trackers, TrackerState
from models.reports import DAY

log = logging.getLogger(__name__)

SAMPLE = 6
PATIENCE = 60


def enrol(
    store: Store, config: Config, running: Sequence[tuple[TrackerSettings, Tracker]], register: bool
) -> list[str]:
    """The key of each running tracker. Without `register`, a known one keeps the settings that a daemon may use."""
    trackers, adapters = Trackers(store), {settings.title: tracker for settings, tracker in running}
    stored = trackers.all()
    if any(state.mode == REPLAY for state in stored):
        raise UserError(f"{config.database} holds a replay. Give the bot a database of its own.")

    def has_same_reports(settings: TrackerSettings, state: TrackerState) -> bool:
        tracker = adapters.get(settings.title)
        return _has_same_reports(store, settings, tracker, state) if tracker else is_likely(settings, state)

    found = pair_up(config.trackers or [each for each, _ in running], stored, is_certain, has_same_reports)
    keys = []
    for settings, tracker in running:
        known, address = found.get(settings.title), address_of(settings)
        with store.transaction():
            key = known.key if known else trackers.add(settings.title, settings.kind, tracker.markup, settings.mode)
            if register or not known:
                if trackers.widen(key, settings.scope):
                    for other in stored:
                        if other.key != key and other.address == address:
                            trackers.inherit(key, other)
                trackers.update(key, name=settings.title, address=address, mode=settings.mode)
        keys.append(key)
    return keys


def _has_same_reports(store: Store, settings: TrackerSettings, tracker: Tracker, state: TrackerState) -> bool:
    """Whether the tracker at a new address has the stored reports, filed when they were and under their titles."""
    desk = Desk(store, state.key, name=settings.title)
    ids = desk.mirror.latest(100 * SAMPLE)
    sample = [record for id in ids[:: max(len(ids) // SAMPLE, 1)] if (record := desk.mirror.record(id))]
    if not sample:
        return is_likely(settings, state)
    try:
        link = Link(desk, tracker, settings, threading.Event(), PATIENCE)
        live, _ = link.read(partial(fetch_readable, link, [record.report.id for record in sample]))
    except TrackerError as error:
        raise UserError(
            f"{settings.title} could not be asked whether it is the tracker {state.name}: {error}"
        ) from None
    alike = [
        abs(now.report.created_at - was.report.created_at) < DAY and was.title in (now.title, now.report.title)
        for was in sample
        if (now := live.get(was.report.id))
    ]
    if same := 2 * sum(alike) > len(alike):
        log.info("%s has the reports of the stored tracker %s, and carries on from it", settings.title, state.name)
    return same
