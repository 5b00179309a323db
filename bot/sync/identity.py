"""Which stored tracker a configured one is. Its name, the spelling of its address and its products may all change."""

from collections.abc import Callable, Sequence
from itertools import product

from adapters.settings import TrackerSettings
from bot.store.trackers import TrackerState

Likeness = Callable[[TrackerSettings, TrackerState], bool]


def is_certain(settings: TrackerSettings, state: TrackerState) -> bool:
    """A tracker that was stored without an address is known by its name and scope, until it is next run."""
    if state.address is None:
        return state.name == settings.title and state.scope == "\n".join(settings.scope)
    return state.address == settings.address


def is_likely(settings: TrackerSettings, state: TrackerState) -> bool:
    """As much as can be told without asking the tracker."""
    return state.name == settings.title or bool(_overlap(settings, state))


def pair_up(
    configured: Sequence[TrackerSettings], stored: Sequence[TrackerState], *tests: Likeness
) -> dict[str, TrackerState]:
    """The stored tracker of each configured title that has one, by the first test that finds one still free.

    One site may be configured several times, so those that share the most products are paired first.
    """
    pairs = [(settings, state) for settings, state in product(configured, stored) if settings.kind == state.kind]
    pairs.sort(key=lambda pair: (_overlap(*pair), pair[0].title == pair[1].name), reverse=True)
    found: dict[str, TrackerState] = {}
    for test, (settings, state) in product(tests, pairs):
        if settings.title not in found and state not in found.values() and test(settings, state):
            found[settings.title] = state
    return found


def _overlap(settings: TrackerSettings, state: TrackerState) -> int:
    return len({each.casefold() for each in settings.scope} & {*state.scope.casefold().splitlines()})
