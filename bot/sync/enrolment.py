"""This module finds or adds each configured tracker's row, though its name, address and products may have changed."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

from adapters.settings import TrackerSettings
from adapters.tracker import TrackerError
from bot.common.errors import UserError
from bot.store.files.database import Database
from bot.store.trackers import Trackers, TrackerState
from bot.sync.client import TrackerClient
from bot.sync.mirroring import fetch_readable
from models.domain.reports import DAY

log = logging.getLogger(__name__)

SAMPLE = 6
PATIENCE = 60

MatchTest = Callable[[TrackerSettings, TrackerState], bool]


def enrol(
    database: Database,
    configured: Sequence[TrackerSettings],
    running: Sequence[TrackerSettings],
    client_for: Callable[[str, TrackerSettings], TrackerClient],
    register: bool,
) -> list[str]:
    """Return each running tracker's key. Without `register`, known ones are not updated, as a daemon may use them."""
    trackers = Trackers(database)
    stored = trackers.all()
    if any(state.is_replay for state in stored):
        raise UserError(f"{database.path} holds a replay. Give the bot a database of its own.")

    def has_same_reports(settings: TrackerSettings, state: TrackerState) -> bool:
        if settings not in running:
            return is_likely(settings, state)
        return _has_same_reports(client_for(state.key, settings), settings, state)

    found, keys = pair_up(configured, stored, is_certain, has_same_reports), []
    for settings in running:
        known, address = found.get(settings.title), settings.address
        with database.transaction():
            markup = settings.dialect.markup
            key = known.key if known else trackers.add(settings.title, settings.kind, markup, settings.mode)
            if register or not known:
                if trackers.set_scope(key, address, "\n".join(settings.scope)):
                    for other in (each for each in stored if each.key != key and each.address == address):
                        trackers.inherit(key, other)
                for twin in trackers.former_entries(key) if known and known.address is None else ():
                    if twin.key not in (each.key for each in found.values()):
                        trackers.inherit(key, twin)
                trackers.update(key, name=settings.title, address=address, mode=settings.mode)
        keys.append(key)
    return keys


def _has_same_reports(client: TrackerClient, settings: TrackerSettings, state: TrackerState) -> bool:
    """Return whether most of a sample of stored reports have the same date and title at the new address."""
    store = client.store
    ids = store.mirror.latest(100 * SAMPLE)
    sample = [record for id in ids[:: max(len(ids) // SAMPLE, 1)] if (record := store.mirror.record(id))]
    if not sample:
        return is_likely(settings, state)
    try:
        live, _ = client.read(partial(fetch_readable, client, [record.report.id for record in sample]), PATIENCE)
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


def is_certain(settings: TrackerSettings, state: TrackerState) -> bool:
    """A tracker that was stored without an address is known by its name and scope, until it is next run."""
    if state.address is None:
        return state.name == settings.title and state.scope == "\n".join(settings.scope)
    return state.address == settings.address


def is_likely(settings: TrackerSettings, state: TrackerState) -> bool:
    return state.name == settings.title or bool(_shared_products(settings, state))


def pair_up(
    configured: Sequence[TrackerSettings], stored: Sequence[TrackerState], *tests: MatchTest
) -> dict[str, TrackerState]:
    """Map each configured title to a stored tracker, by the first test that finds one not yet matched.

    One site may be configured several times, so those that share the most products are paired first.
    """
    pairs = [(settings, state) for settings, state in product(configured, stored) if settings.kind == state.kind]
    pairs.sort(key=lambda pair: (_shared_products(*pair), pair[0].title == pair[1].name), reverse=True)
    found: dict[str, TrackerState] = {}
    for test, (settings, state) in product(tests, pairs):
        if settings.title not in found and state not in found.values() and test(settings, state):
            found[settings.title] = state
    return found


def _shared_products(settings: TrackerSettings, state: TrackerState) -> int:
    return len({each.casefold() for each in settings.scope} & {*state.scope.casefold().splitlines()})
