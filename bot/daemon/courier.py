"""Posting: at most one comment a report, and none lost.

Neither tracker can be told "only once". So the intent is committed before the request, the request is never
repeated blindly, and a send whose result is unknown is settled by looking for the comment once it has had time to land.
"""

import logging
import time
from collections.abc import Callable
from functools import partial

from adapters.tracker import Malformed, RateLimited, Refused, Rejected, Unavailable
from bot.comments.rendering import Renderer, signed
from bot.config.schema import Config
from bot.daemon.backoff import Held
from bot.daemon.link import Link
from bot.daemon.recheck import Inapt, recheck
from bot.daemon.sync import MALFORMED
from bot.errors import Stopped
from bot.store.outbox import Letter
from bot.store.problems import NO_REPORTS_FAULT
from models.reports import HOUR, ReportId

log = logging.getLogger(__name__)

LONGEST_BACKOFF = HOUR
FRESH = 50
"""A comment goes out within this many seconds of the look at the reports that it names, or is checked again."""
SLOW_WRITE = 10
"""A request that failed after some seconds may go on at the server for this many times as long."""


class Courier:
    def __init__(self, link: Link, config: Config, renderer: Renderer) -> None:
        self.link = link
        self.desk, self.tracker, self.outbox = link.desk, link.tracker, link.desk.outbox
        self.config = config
        self.settings = config.comments
        self.renderer = renderer

    def deliver(self) -> bool:
        """Settle the sends whose result is unknown, then send what is ready. Returns whether nothing failed."""
        settled = [self._attempt(self._settle, letter) for letter in self.outbox.letters("sending")]
        self._call_back()
        sent = [self._attempt(self._send, letter) for letter in self.outbox.letters("ready") if self._may_post()]
        return all(settled + sent)

    def look_for_posted(self) -> None:
        """After a restore, spare reviewers the comments that went out since the backup."""
        for letter in self.outbox.letters("waiting"):
            self._attempt(self._find, letter)

    def _may_post(self) -> bool:
        state = self.desk.state
        if state.mode == "dry-run" or state.paused:
            return False
        return self.outbox.sent_around(self.link.now(), HOUR) < self.settings.hourly_cap

    def _call_back(self) -> None:
        """Letters that went unreviewed return to review, if that is now required."""
        state = self.desk.state
        for letter in self.outbox.letters("ready"):
            unreviewed = state.posts_unreviewed_on(self.desk.journal.filed_at(letter.report) or 0)
            if letter.approver is None and (letter.edited or not unreviewed):
                self.outbox.change(letter, state="waiting")

    def _attempt(self, step: Callable[[ReportId], object], letter: Letter) -> bool:
        """One report's trouble holds up no other."""
        if letter.not_before > self.link.now():
            return True
        try:
            step(letter.report)
        except Rejected:  # its comments cannot be read any longer, so a second send could never be ruled out
            if current := self.outbox.get(letter.report):
                self.outbox.change(current, state="withdrawn", note="hidden")
        except Exception as error:
            if not isinstance(error, NO_REPORTS_FAULT):
                log.exception("%s: the comment on report %s could not be drafted", self.desk.name, letter.report)
                self.desk.problems.fail(letter.report, "drafted", type(error).__name__)
            elif isinstance(error, Held) and error.hold.kind == "unavailable" and not error.hold.writing:
                log.warning("%s: report %s: %s", self.desk.name, letter.report, error.hold.message)
            elif isinstance(error, Malformed):
                self.desk.problems.fail(letter.report, "fetched", MALFORMED)
            else:
                raise
            if current := self.outbox.get(letter.report):
                self._put_off(current, self.settings.settle_seconds)
            return False
        return True

    def _settle(self, id: ReportId) -> None:
        letter = self.outbox.get(id)
        if letter and letter.state == "sending" and not self._find(id):
            self.outbox.change(letter, state="ready", sent_at=None)

    def _send(self, id: ReportId) -> None:
        letter = self.outbox.get(id)
        if letter is None or letter.state != "ready" or not self._may_post():
            return
        self.link.await_turn(writing=True, patience=self.link.patience)
        try:
            checked = self.link.read(partial(recheck, self.link, self.config, letter))
        except Inapt as inapt:
            if self.outbox.change(letter, state="expired" if inapt.why == "late" else "withdrawn", note=inapt.why):
                log.info("%s: the comment on report %s is withdrawn (%s)", self.desk.name, id, inapt.why)
            return
        if self._find(id):
            return
        if letter.edited and checked.dropped != letter.dropped:
            self.outbox.change(letter, state="waiting", approver=None, dropped=checked.dropped, note="outdated")
            return
        text = signed(letter.text) if letter.edited and letter.text else self.renderer.render(checked.draft)
        now = self.link.now()
        if abs(now - checked.at) > FRESH:
            return
        intent = {
            "text": text,
            "dropped": checked.dropped,
            "sent_at": now,
            "not_before": now + self.settings.settle_seconds,
        }
        if text and self._may_post() and (sending := self.outbox.change(letter, state="sending", **intent)):
            self._post(sending, text)

    def _post(self, letter: Letter, text: str) -> None:
        started = time.monotonic()
        try:
            comment = self.link.write(partial(self.tracker.post, letter.report, text))
        except Rejected as error:
            self.outbox.change(letter, state="withdrawn", note="refused", sent_at=None)
            log.warning("%s: report %s: %s", self.desk.name, letter.report, error)
        except (Held, RateLimited, Refused, Stopped):
            self.outbox.change(letter, state="ready", sent_at=None, not_before=0)
            self.link.check_stop()
            self._send(letter.report)  # waits its turn, or says why not
        except Unavailable as error:
            log.warning("%s: report %s: %s Its comments will be checked first.", self.desk.name, letter.report, error)
            self._put_off(letter, max(self.settings.settle_seconds, SLOW_WRITE * (time.monotonic() - started)))
            self._find(letter.report)
        else:
            self.outbox.mark_posted(letter.report, comment, self.desk.now())
            log.info("%s: commented on report %s", self.desk.name, letter.report)

    def _find(self, id: ReportId) -> bool:
        """Whether our comment is on the tracker, in which case the letter is marked as posted."""
        comment = self.link.read(partial(self.tracker.find_comment, id))
        if comment is not None:
            self.outbox.mark_posted(id, comment, self.desk.now())
            log.info("%s: report %s already has our comment", self.desk.name, id)
        return comment is not None

    def _put_off(self, letter: Letter, seconds: float) -> None:
        until = self.desk.now() + max(seconds, min(self.settings.settle_seconds * 2**letter.attempts, LONGEST_BACKOFF))
        self.outbox.change(letter, not_before=max(until, letter.not_before), attempts=min(letter.attempts + 1, 20))
