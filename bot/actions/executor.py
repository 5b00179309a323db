"""Every write to a tracker: admitted, reviewed if need be, rechecked, sent at most once, and recorded.

No tracker can be told "only once". So the intent is committed before the request, the request is never repeated
blindly, and a send whose result is unknown is settled by looking for its effect once it has had time to land.
"""

import logging
import math
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from adapters.tracker import Malformed, RateLimited, Refused, Rejected, Unavailable
from bot.actions.kind import ActionKind, Outdated, Postponed, Withdrawn
from bot.common.errors import Stopped
from bot.common.logs import redact
from bot.store.actions.log import Action, State
from bot.store.problems import MALFORMED, NO_REPORTS_FAULT
from bot.sync.backoff import MustWait
from bot.sync.client import TrackerClient
from models.domain.reports import HOUR, ReportId

log = logging.getLogger(__name__)

LONGEST_BACKOFF = HOUR
FRESH = 50
"""An action goes out within this many seconds of its recheck, or is checked again."""
SLOW_WRITE = 10
"""A request that failed after some seconds may go on at the server for this many times as long."""
RETRY_SECONDS = 30
"""A read that failed is first tried again after this long, and a write of unknown outcome is looked for this often."""


class Executor:
    def __init__(
        self, client: TrackerClient, kinds: Iterable[ActionKind], settle_seconds: float, timeout: float
    ) -> None:
        self.client = client
        self.store, self.actions = client.store, client.store.actions
        self.kinds = {kind.name: kind for kind in kinds}
        self.settle_seconds = settle_seconds
        self.timeout = timeout
        self._looked_at = -math.inf

    def admit(self, kind: str, id: ReportId, note: str | None = None) -> Action | None:
        """None if the report has had an action of a kind that it gets only once."""
        action = self.actions.add(kind, id, self.store.now(), note)
        if action and not self.kinds[kind].needs_review(action):
            return self.actions.change(action, state="ready")
        return action

    def execute(self) -> bool:
        """Settle the sends whose result is unknown, then send what is ready. Returns whether nothing failed."""
        if is_look_due := time.monotonic() - self._looked_at > RETRY_SECONDS:
            self._looked_at = time.monotonic()
        settled = [self._attempt(self._settle, each, is_look_due) for each in self.actions.in_state("sending")]
        for action in self.actions.in_state("ready"):
            if self.kinds[action.kind].needs_review(action):
                self.actions.change(action, state=self._held(action))
        sent = [
            self._attempt(self._send, action) for action in self.actions.in_state("ready") if self._may_send(action)
        ]
        return all(settled + sent)

    def recall_approvals(self) -> None:
        """After a restore: the backup does not know what was decided since, nor what went out."""
        with self.store.database.transaction():
            for action in self.actions.in_state("ready", "waiting", "sending"):
                state = "sending" if action.state == "sending" else self._held(action)
                self.actions.change(action, state=state, approver=None, note=action.note or "restored")
        for action in self.actions.in_state("waiting"):
            self._attempt(self._find, action)

    def _held(self, action: Action) -> State:
        return "waiting" if self.kinds[action.kind].is_reviewed else "withdrawn"

    def _may_send(self, action: Action) -> bool:
        state = self.store.state
        return state.sends and not state.paused and self.kinds[action.kind].has_room()

    def _attempt(self, step: Callable[[Action], object], listed: Action, early: bool = False) -> bool:
        """One report's trouble holds up no other. With `early`, the step runs even before the action is due."""
        action = self.actions.get(listed.id)
        if action is None or action.state != listed.state or (not early and action.not_before > self.client.now()):
            return True
        try:
            step(action)
        except (Rejected, Withdrawn) as error:  # it cannot be looked for, so a second send could never be ruled out
            if current := self.actions.get(action.id):
                self._withdraw(current, getattr(error, "why", "hidden"))
        except Exception as error:
            if not isinstance(error, NO_REPORTS_FAULT):
                log.exception("%s could not be drafted", self._name(action))
                self.store.problems.fail(action.report, "drafted", type(error).__name__)
            elif isinstance(error, MustWait) and error.wait.kind == "unavailable" and not error.wait.writing:
                log.warning("%s: %s", self._name(action), error.wait.message)
            elif isinstance(error, Malformed):
                self.store.problems.fail(action.report, "fetched", MALFORMED)
            else:
                raise
            if current := self.actions.get(action.id):
                self._put_off(current)
            return False
        return True

    def _settle(self, action: Action) -> None:
        """Only a look that began after the wait can show that the write will never land."""
        has_waited = action.not_before <= self.client.now()
        if not self._find(action) and has_waited:
            self.actions.change(action, state="ready", sent_at=None)

    def _send(self, action: Action) -> None:
        self.client.await_turn(writing=True, patience=self.client.patience)
        mark, concerned = self.store.changes.mark(), self.kinds[action.kind].concerns(action)
        try:
            checked_at, columns = self.client.read(
                lambda: (self.client.tracker.now(), self.kinds[action.kind].recheck(action))
            )
        except Withdrawn as withdrawn:
            self._withdraw(action, withdrawn.why)
            return
        except Postponed:
            self._put_off(action)
            return
        except Outdated as outdated:
            self.actions.change(action, state="waiting", approver=None, note="outdated", **outdated.columns)
            return
        if self._find(action) or abs(self.client.now() - checked_at) > FRESH or not self._may_send(action):
            return
        with self.store.database.transaction():
            now, sending = self.store.now(), None
            is_stale = self.store.changes.erased_since(mark) & concerned
            if not is_stale and now - checked_at <= FRESH:
                until = now + self._time_to_land(self.timeout)  # This wait stands if the process dies in the request.
                sending = self.actions.change(action, state="sending", sent_at=now, not_before=until, **columns)
        if sending:
            self._write(sending)
        elif is_stale and (current := self.actions.get(action.id)) and current.state == "ready":
            self._send(current)

    def _write(self, action: Action) -> None:
        started = time.monotonic()
        try:
            receipt = self.client.write(partial(self.kinds[action.kind].send, action))
        except Rejected as error:
            self._withdraw(action, "refused", reason=redact(str(error)), sent_at=None)
            log.warning("%s: %s", self._name(action), error)
        except (MustWait, RateLimited, Refused, Stopped):
            unsent = self.actions.change(action, state="ready", sent_at=None, not_before=0)
            self.client.check_stop()
            if unsent:
                self._send(unsent)  # waits its turn, or says why not
        except Unavailable as error:
            log.warning("%s: %s The bot will look whether it landed.", self._name(action), error)
            if current := self.actions.get(action.id):
                self._put_off(replace(current, not_before=0), self._time_to_land(time.monotonic() - started))
            self._find(action)
        else:
            self.actions.mark_posted(action, receipt, self.store.now())
            log.info("%s is posted", self._name(action))

    def _find(self, action: Action) -> bool:
        """Whether its effect is on the tracker, in which case it is marked as posted."""
        receipt = self.client.read(partial(self.kinds[action.kind].find, action))
        if receipt is not None:
            self.actions.mark_posted(action, receipt, self.store.now())
            log.info("%s is already on the tracker", self._name(action))
        return receipt is not None

    def _withdraw(self, action: Action, why: str, **columns: object) -> None:
        state = "expired" if why == "late" else "withdrawn"
        if self.actions.change(action, state=state, note=why, not_before=self.store.now(), **columns):
            level = logging.INFO if self.kinds[action.kind].is_reviewed else logging.WARNING
            log.log(level, "%s is withdrawn (%s)", self._name(action), why)

    def _put_off(self, action: Action, seconds: float = 0) -> None:
        backoff = min(min(self.settle_seconds, RETRY_SECONDS) * 2**action.attempts, LONGEST_BACKOFF)
        until = self.store.now() + max(seconds, backoff)
        self.actions.change(action, not_before=max(until, action.not_before), attempts=min(action.attempts + 1, 20))

    def _time_to_land(self, request_seconds: float) -> float:
        """Return for how long a server may still be working on a request that took this long without an answer."""
        return max(self.settle_seconds, SLOW_WRITE * request_seconds)

    def _name(self, action: Action) -> str:
        what = action.kind if self.kinds[action.kind].is_reviewed else f"action `{action.kind}`"
        return f"{self.store.name}: the {what} on report {action.report}"
