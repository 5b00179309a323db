"""Which stored tracker a configured one is. Its name, the spelling of its address and its products may all change."""

import re
from collections.abc import Callable, Sequence
from itertools import product
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from bot.store.trackers import TrackerState

if TYPE_CHECKING:
    from bot.config.schema import TrackerSettings

_PAGE = re.compile(r"/(?:rest|[^/]+\.cgi)(?:/.*)?$")
_LOOPBACK = ("localhost", "::1")

Likeness = Callable[["TrackerSettings", TrackerState], bool]


def address_of(settings: "TrackerSettings") -> str:
    """The same for the usual spellings of one Bugzilla or one repository."""
    parts = urlsplit(settings.url or "https://github.com")
    host = (parts.hostname or "").rstrip(".").removeprefix("www.")
    host = "127.0.0.1" if host in _LOOPBACK else host.removeprefix("api." if settings.repository else "")
    port = re.sub(r"^(?:.*\]|[^:]*)(?::(?:80|443)?$)?", "", parts.netloc)
    path = f"/{settings.repository}" if settings.repository else _PAGE.sub("", unquote(parts.path))
    return re.sub("/+", "/", f"{host}{port}{path}").rstrip("/").lower()


def is_certain(settings: "TrackerSettings", state: TrackerState) -> bool:
    """A tracker that was stored without an address is known by its name and scope, until it is next run."""
    if state.address is None:
        return state.name == settings.title and state.scope == settings.scope
    return state.address == address_of(settings)


def is_likely(settings: "TrackerSettings", state: TrackerState) -> bool:
    """As much as can be told without asking the tracker."""
    return state.name == settings.title or bool(_overlap(settings, state))


def pair_up(
    configured: Sequence["TrackerSettings"], stored: Sequence[TrackerState], *tests: Likeness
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


def _overlap(settings: "TrackerSettings", state: TrackerState) -> int:
    return len({*settings.scope.casefold().splitlines()} & {*state.scope.casefold().splitlines()})
