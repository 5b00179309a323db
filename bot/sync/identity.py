"""This module matches configured trackers to stored ones, whose name, address and products may have changed."""

from collections.abc import Callable, Sequence
from itertools import product

from adapters.settings import TrackerSettings
from bot.store.trackers import TrackerState

MatchTest = Callable[[TrackerSettings, TrackerState], bool]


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
