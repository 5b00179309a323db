"""This module erases hidden reports, and text that was edited out, from every table and file."""

import re
from collections.abc import Collection, Iterable
from functools import cache

from bot.store.actions.log import Action
from bot.store.reports.redaction import MARK, Erased, without, words_of
from bot.store.tables import Tables
from models.domain.reports import ReportId
from models.text.quotes import quotable

REWRITTEN_AT_ONCE = 32 << 20
BYTES_A_SECONDS_DELAY = 1 << 20
QUIET_SECONDS = 600
"""A file over `REWRITTEN_AT_ONCE` bytes waits this long after the last decision. No `undo_seconds` is longer."""


class Eraser:
    def __init__(self, store: Tables) -> None:
        self.store = store

    def drop_stale_quotes(self, id: ReportId) -> None:
        """Take out of the report's stored reasons the words that it no longer has."""
        store = self.store
        if record := store.mirror.record(id):
            for rankings in store.all_rankings:
                rankings.keep_quotes(id, lambda: quotable(record.title, record.report.text))
            store.change_rankings.keep_report_quotes(id)

    def purge(self, ids: Iterable[ReportId]) -> list[ReportId]:
        """Leave nothing of these hidden reports in either file. Return those that were stored."""
        store = self.store
        with store.database.transaction():
            erased, reporters = {}, set()
            for id in ids:
                store.problems.clear_failures(id)
                if record := store.mirror.record(id):
                    thread = (each.text for each in store.mirror.comments.on(id))
                    text = "\n".join((record.title, record.report.title, record.report.text, *thread))
                    erased[id] = Erased(id, text, words_of(text, str(id)))
                    reporters.add(record.report.reporter)
                    store.mirror.remove(id, store.now())
            store.mirror.forget_people(reporters)
            self.erase_quotes(erased.values())
            for id in erased:
                for citing in set[ReportId]().union(*(each.remove(id) for each in store.all_rankings)):
                    if (comment := store.actions.comment_on(citing)) and comment.state == "waiting":
                        store.actions.change(comment)  # A page that still shows it is out of date.
                for table in (store.suggestions, store.second_looks, store.storms, store.decisions, store.aside):
                    table.remove(id)
                store.change_rankings.remove(id)
                store.actions.remove(id, store.now())
                store.backlog.remove(id)
            if erased:
                self.scrub(erased)
        return list(erased)

    def finish_erasing(self, at_once: bool = False) -> bool:
        """Rewrite the file if that is due, and empty the write-ahead logs. Return whether no erased text is left.

        SQLite zeroes what is deleted, but not the rare copy that it left behind when it moved a row. Rewriting the file
        removes those. A large one is rewritten less often, and only while no decision can be undone.
        """
        store = self.store
        erased_at = store.state.erased_at
        if erased_at is not None and (at_once or self._is_rewrite_due(erased_at)) and store.database.rewrite():
            store.database.write("update trackers set erased_at = null where erased_at = ?", erased_at)
            store.database.scrub()
        files = [file for file in (store.database, store.cache) if file and file.path.exists()]
        scrubbed = [file.scrub() for file in files if at_once or erased_at or file.wal_has_erased_text]
        return all(scrubbed) and store.state.erased_at is None

    def _is_rewrite_due(self, erased_at: float) -> bool:
        store = self.store
        delay = (store.database.path.stat().st_size - REWRITTEN_AT_ONCE) / BYTES_A_SECONDS_DELAY
        is_quiet = abs(store.now() - store.decisions.latest_time()) > QUIET_SECONDS
        return delay <= 0 or (is_quiet and abs(store.clock() - erased_at) >= delay)

    def scrub(self, ids: Iterable[ReportId]) -> None:
        store = self.store
        store.update(erased_at=store.state.erased_at or store.clock())
        store.database.scrub()
        if store.cache:
            store.cache.remove(store.key, ids)

    def erase_quotes(self, losses: Collection[Erased]) -> None:
        """Take the lost text out of people's notes, and drop the wording of every comment that may quote it."""
        store = self.store
        if not losses:
            return
        has_word = cache(store.mirror.has_word)

        def redact(id: ReportId, remark: str, is_reply: bool = False) -> str:
            words = words_of(remark)
            for loss in (each for each in losses if each.words & words):
                if loss.id == id and not is_reply:
                    remark = without(remark, loss.words, MARK)
                else:
                    record = store.mirror.record(id)
                    thread = (each.text for each in store.mirror.comments.on(id))
                    about = "\n".join((record.title, record.report.text, *thread)) if record else ""
                    remark = loss.redact(remark, about, not is_reply and loss.id in store.cited_on(id), has_word)
            return remark

        def quotes(id: ReportId, text: str) -> bool:
            return id in ids or bool(named.search(text)) or redact(id, text) != text

        ids = {each.id for each in losses}
        named = re.compile(rf"(?<!\w)(?:{'|'.join(re.escape(str(id)) for id in ids)})(?![\w%])")
        store.decisions.redact(redact, quotes)
        for action in store.actions.with_text():  # The bot's own wording names by id every report that it quotes.
            text = action.text or ""
            if action.decision is not None:
                self._redact_reply(action, redact(action.report, text, is_reply=True))
            elif quotes(action.report, text) if action.edited else action.report in ids or named.search(text):
                store.actions.erase_text(action)

    def _redact_reply(self, action: Action, redacted: str) -> None:
        """An unsent reply that quotes erased text is withdrawn, and its triager gets the rest of it back.

        One that is being sent can no longer be recognised by its text, so it loses its approval and is never repeated.
        """
        actions = self.store.actions
        if redacted == action.text:
            return
        approver = None if action.state == "sending" else action.approver
        actions.change(action, text=redacted, approver=approver)
        for each in actions.decided_on(action.report) if action.state == "ready" else ():
            if each.decision == action.decision:
                actions.move(each, "withdraw", note="quotes-hidden", not_before=self.store.now())
