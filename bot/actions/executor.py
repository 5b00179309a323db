"""Every write to a tracker goes through here. It is rechecked, sent at most once, and recorded.

No tracker can be told "only once". So the intent is committed before the request, the request is never repeated
blindly, and a write whose outcome is unknown is settled by looking for its effect until it can no longer land.
"""

import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from adapters.tracker import Malformed, RateLimited, Refused, Rejected, TrackerError, Unavailable
from bot.actions.kind import AlreadyDone, Context, Outdated, Postponed, Prepared, Withdrawn
from bot.actions.kinds import KINDS
from bot.common.errors import Stopped
from bot.common.logs import redact
from bot.store.actions.log import Action
from bot.store.problems import GENERAL_ERRORS, MALFORMED
from bot.sync.backoff import MustWait
from models.domain.reports import HOUR
from models.tasks.registry import TASKS

log = logging.getLogger(__name__)

RETRY_SECONDS = 30
"""A read that failed is first tried again after this long, and a write of unknown outcome is looked for this often."""
LONGEST_BACKOFF = HOUR
FRESH_SECONDS = 50
"""An action goes out within this many seconds of its recheck, or is checked again."""
RECHECKS = 3
"""If its reports change during this many rechecks in a row, an action waits for the next round."""
SLOW_WRITE = 10
"""A request that failed after some seconds may go on at the server for this many times as long."""


class Executor:
    def __init__(self, context: Context, timeout: float) -> None:
        """A request to the tracker takes at most `timeout` seconds."""
        self.context, self.client = context, context.client
        self.store, self.actions = context.store, context.store.actions
        self.settle_seconds, self.timeout = context.config.comments.settle_seconds, timeout
        self._looked_at = -math.inf

    def execute(self) -> bool:
        """Settle the writes whose outcome is unknown, then send what is ready. Return whether nothing failed."""
        if is_look_due := time.monotonic() - self._looked_at > RETRY_SECONDS:
            self._looked_at = time.monotonic()
        settled = [self._attempt(self._settle, each, is_look_due) for each in self.actions.in_state("sending")]
        for action in self.actions.in_state("ready"):
            if KINDS[action.kind].needs_review(self.context, action):
                self.actions.move(action, "ask for review")
        sent = [self._attempt(self._send, each) for each in self.actions.in_state("ready") if self._may_send(each)]
        return all(settled + sent)

    def recall_approvals(self) -> None:
        """Cancel all approvals after a restore, since a backup does not know what was decided or sent later."""
        with self.store.database.transaction():
            for action in self.actions.in_state("ready", "waiting", "sending"):
                columns = {"approver": None, "note": action.note or "restored"}
                if action.state == "sending":
                    self.actions.change(action, **columns)
                elif action.decision is None:
                    self.actions.move(action, "ask for review", **columns)
                else:
                    self.actions.move(action, "withdraw", note="restored", not_before=self.store.now())
        for action in self.actions.in_state("waiting"):
            self._attempt(self._look_for_effect, action)

    def _may_send(self, action: Action) -> bool:
        """Return whether the mode, a pause and the cap allow it. Triagers' actions on a report go out in order."""
        state, others = self.store.state, self.actions.decided_on(action.report) if action.decision is not None else []
        is_next = not any(each.id < action.id and each.state in ("ready", "sending") for each in others)
        return state.sends and not state.paused and is_next and KINDS[action.kind].is_under_cap(self.context)

    def _attempt(self, step: Callable[[Action], object], listed: Action, early: bool = False) -> bool:
        """Run a step on the action if it is due or `early` is set, and return False if the step failed.

        One report's trouble holds up no other. Trouble with the whole tracker is raised.
        """
        action = self.actions.get(listed.id)
        if action is None or action.state != listed.state or (not early and action.not_before > self.client.now()):
            return True
        try:
            step(action)
        except AlreadyDone as done:
            self._confirm(action, done.receipt, "is already on the tracker")
        except (Rejected, Withdrawn) as error:  # A report that is rejected cannot be searched for an earlier write.
            self._withdraw(action, getattr(error, "why", "hidden"))
        except Postponed:
            self._put_off(action)
        except Outdated as outdated:
            self.actions.move(action, "ask for review", approver=None, note="outdated", **outdated.columns)
        except Exception as error:
            if not isinstance(error, GENERAL_ERRORS):
                log.exception("%s could not be drafted", self._name(action))
                self.store.problems.fail(action.report, "drafted", type(error).__name__)
            elif isinstance(error, MustWait) and error.wait.kind == "unavailable" and not error.wait.writing:
                log.warning("%s: %s", self._name(action), error.wait.message)
            elif isinstance(error, Malformed):
                self.store.problems.fail(action.report, "fetched", MALFORMED)
            else:
                raise
            self._put_off(action)
            return False
        return True

    def _settle(self, action: Action) -> None:
        """Look for a write of unknown outcome. It counts as unsent only if the look began after the wait ended."""
        has_waited = action.not_before <= self.client.now()
        self._look_for_effect(action)
        if has_waited:
            if action.decision is not None and action.approver is None:
                raise Withdrawn(action.note or "quotes-hidden")
            self.actions.move(action, "find unsent", sent_at=None)

    def _look_for_effect(self, action: Action) -> None:
        """Raise `AlreadyDone` if the tracker shows the action's write."""
        self.client.read(partial(KINDS[action.kind].look_for_effect, self.context, action))

    def _send(self, action: Action) -> None:
        """Recheck the action against the tracker, commit it as `sending`, and then write it."""
        kind, store = KINDS[action.kind], self.store
        for _ in range(RECHECKS):
            self.client.await_turn(writing=True, patience=self.client.patience)
            mark, concerned = store.changes.mark(), kind.concerns(self.context, action)
            checked_at, prepared = self.client.read(lambda: (store.now(), kind.prepare(self.context, action)))
            if abs(self.client.now() - checked_at) > FRESH_SECONDS or not self._may_send(action):
                return
            with store.database.transaction():
                if store.changes.changed_since(mark) & concerned or (now := store.now()) - checked_at > FRESH_SECONDS:
                    continue
                until = now + self._time_to_land(self.timeout)  # This wait stands if the process dies in the request.
                sending = self.actions.move(action, "send", sent_at=now, not_before=until, **prepared.columns)
            if sending:
                self._write(sending, prepared)
            return

    def _write(self, action: Action, prepared: Prepared) -> None:
        started = time.monotonic()
        try:
            receipt = self.client.write(prepared.write)
        except Rejected as error:
            log.warning("%s: %s", self._name(action), error)
            self._withdraw(action, "refused", reason=redact(str(error)), sent_at=None)
        except (Malformed, MustWait, RateLimited, Refused, Stopped) as error:  # Nothing was written.
            unsent = self._move(action, "find unsent", sent_at=None, not_before=0)
            if isinstance(error, Malformed | Stopped):
                raise
            if unsent:
                self._send(unsent)  # This waits for its turn, or raises the reason why it may not.
        except Unavailable as error:
            log.warning("%s: %s The bot will look whether it landed.", self._name(action), error)
            self._put_off(action, self._time_to_land(time.monotonic() - started), may_shorten=True)
            self._look_for_effect(action)
        else:
            self._confirm(action, receipt, "is posted")
            if action.decision is not None:
                with suppress(AlreadyDone, TrackerError, Withdrawn):  # The inbox shows it now, not after the next poll.
                    self._look_for_effect(action)

    def _confirm(self, action: Action, receipt: str | None, news: str) -> None:
        """Record the action as posted. Mark its task's outcome as prompted, since the triager had seen the guess."""
        with self.store.database.transaction():
            sent_at = action.sent_at or self.store.now()
            self._move(action, "confirm", receipt=receipt, sent_at=sent_at, note=None)
            for task in (name for name, task in TASKS.items() if task.edit == action.kind):
                sql = "update outcomes set prompted = 1 where tracker = ? and report = ? and +task = ?"
                self.store.database.write(sql, self.store.key, action.report, task)
        log.info("%s %s", self._name(action), news)

    def _withdraw(self, action: Action, why: str, **columns: object) -> None:
        """The unsent rest of the action's decision is withdrawn with it."""
        with self.store.database.transaction():
            rest = [each for each in self.actions.decided_on(action.report) if each.decision == action.decision]
            for each in (action, *(each for each in rest if each.id != action.id and each.state == "ready")):
                event = "expire" if why == "late" else "withdraw"
                if self._move(each, event, note=why, not_before=self.store.now(), **columns):
                    level = logging.INFO if each.decision is None else logging.WARNING
                    log.log(level, "%s is withdrawn (%s)", self._name(each), why)

    def _put_off(self, action: Action, seconds: float = 0, may_shorten: bool = False) -> None:
        """Delay the action by `seconds` or its backoff, whichever is longer. `may_shorten` overrides a longer wait."""
        with self.store.database.transaction():
            if current := self.actions.get(action.id):
                backoff = min(min(self.settle_seconds, RETRY_SECONDS) * 2**current.attempts, LONGEST_BACKOFF)
                until = max(self.store.now() + max(seconds, backoff), 0 if may_shorten else current.not_before)
                self.actions.change(current, not_before=until, attempts=min(current.attempts + 1, 20))

    def _move(self, action: Action, event: str, **columns: object) -> Action | None:
        """Record what the tracker has shown to be so, whatever else has changed in the action's row meanwhile."""
        with self.store.database.transaction():
            current = self.actions.get(action.id)
            if current and current.arguments is None:
                columns.pop("reason", None)  # The tracker's words may quote a report that was purged meanwhile.
            return current and self.actions.move(current, event, **columns)

    def _time_to_land(self, request_seconds: float) -> float:
        """Return for how long a server may still be working on a request that took this long without an answer."""
        return max(self.settle_seconds, SLOW_WRITE * request_seconds)

    def _name(self, action: Action) -> str:
        what = action.kind if action.decision is None else f"action `{action.kind}`"
        return f"{self.store.name}: the {what} on report {action.report}"
