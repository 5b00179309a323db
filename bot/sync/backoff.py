"""This module decides how long to wait after a request to a tracker fails."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from hashlib import blake2s
from typing import TypeVar

from adapters.settings import TrackerSettings
from adapters.tracker import BadKey, RateLimited, Refused, TrackerError, Unavailable
from bot.common.logs import redact
from bot.store.files import codec
from bot.store.files.waits import Wait, Waits
from bot.store.problems import Kind
from models.domain.reports import DAY, HOUR

Result = TypeVar("Result")

AFTER_REFUSAL = 25
"""Mozilla blocks an address after five bad keys in a minute. This allows three."""
WAITS: dict[Kind, tuple[float, float]] = {
    "key": (AFTER_REFUSAL, 2 * HOUR),
    "refused": (AFTER_REFUSAL, 2 * HOUR),
    "limited": (1, 2 * HOUR),
    "unavailable": (0.5, 300),
}
"""Each pair is the first wait, which doubles at each failure, and the longest. A rate limit may ask for more."""


class MustWait(TrackerError):
    """A request failed, now or earlier, and no other is to be sent yet."""

    def __init__(self, wait: Wait) -> None:
        until = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(wait.since + wait.seconds))
        super().__init__(f"{wait.message} The bot is waiting until {until}.")
        self.wait = wait


def kind_of(error: Exception) -> Kind:
    kinds: dict[type, Kind] = {BadKey: "key", Refused: "refused", RateLimited: "limited", Unavailable: "unavailable"}
    if isinstance(error, MustWait):
        return error.wait.kind
    return next((kind for each, kind in kinds.items() if isinstance(error, each)), "other")


@dataclass(frozen=True, slots=True)
class WaitScopes:
    """Requests with the same scope share a wait. A scope is a hash of settings, so correcting them ends the wait."""

    limits: str
    account: str
    tracker: str

    @classmethod
    def of(cls, settings: TrackerSettings, token: str) -> "WaitScopes":
        host = settings.address.partition("/")[0]
        account = (host, settings.login, token)
        limits = account if settings.limits_accounts else host
        target = settings.model_dump(
            exclude={"name", "mode", "actions", "triagers", "needs_info_label", "poll_seconds", "token_env"}
        )
        parts = ("limits", limits), ("account", account), ("tracker", account, target)
        return cls(*(blake2s(repr(each).encode(), digest_size=8).hexdigest() for each in parts))


@dataclass(eq=False)
class Backoff:
    """Reads and writes are counted apart, so that reads which succeed do not excuse writes which keep failing."""

    waits: Waits
    scopes: WaitScopes
    clock: Callable[[], float]

    def due(self, writing: bool) -> tuple[float, Wait] | None:
        """Return the longest wait that blocks such a request, after its remaining seconds."""
        blocking = (wait for wait in self._all() if writing or not wait.writing or wait.kind == "limited")
        left = [(seconds, wait) for wait in blocking if (seconds := self._left(wait)) > 0]
        return max(left, key=lambda each: each[0], default=None)

    def once(self, step: Callable[[], Result], writing: bool) -> Result:
        if due := self.due(writing):
            raise MustWait(due[1])
        try:
            result = step()
        except (RateLimited, Refused, Unavailable) as error:
            self.failed(error, writing)
            raise
        self.succeeded(writing)
        return result

    def failed(self, error: TrackerError, writing: bool) -> Wait:
        kind = kind_of(error)
        scope = {"limited": self.scopes.limits, "key": self.scopes.account}.get(kind, self.scopes.tracker)
        before = next((wait.failures for wait in self.waits.of([scope]) if wait.writing == writing), 0)
        first, longest = WAITS[kind]
        asked = min(error.seconds, DAY) if isinstance(error, RateLimited) else 0
        seconds = max(asked, min(max(first, asked) * 2 ** min(before, 20), longest))
        message = f"Rate limited. {error}" if kind == "limited" else str(error)
        wait = Wait(scope, writing, kind, before + 1, self.clock(), seconds, codec.storable(redact(message)))
        self.waits.put(wait)
        return wait

    def succeeded(self, writing: bool) -> None:
        for wait in self._all():
            if wait.writing == writing and self._left(wait) <= 0:
                self.waits.delete(wait)

    def _all(self) -> list[Wait]:
        """If the clock was set back, each wait starts again from now."""
        waits, now = self.waits.of([self.scopes.limits, self.scopes.account, self.scopes.tracker]), self.clock()
        for wait in (each for each in waits if now < each.since):
            self.waits.put(replace(wait, since=now))
        return [replace(wait, since=min(wait.since, now)) for wait in waits]

    def _left(self, wait: Wait) -> float:
        return wait.since + wait.seconds - self.clock()
