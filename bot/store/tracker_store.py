"""Everything stored about one tracker, and the changes that span its tables."""

import json
import math
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from adapters.tracker import Page, Record
from bot.store.actions.decisions import Decisions
from bot.store.actions.log import Actions
from bot.store.actions.team import Team
from bot.store.files.cache import Cache
from bot.store.files.database import Database
from bot.store.inbox import Inbox
from bot.store.problems import MALFORMED, Problems
from bot.store.rankings.second_looks import SecondLooks
from bot.store.rankings.suggestions import SuggestionLog
from bot.store.rankings.table import Rankings, cited_in, without_reports
from bot.store.reports.catalogue import Catalogue
from bot.store.reports.changes import Changes
from bot.store.reports.mirror import Mirror
from bot.store.reports.redaction import MARK, Erased, without, words_of
from bot.store.trackers import Trackers, TrackerState
from models.domain.rankings import SecondLook, Suggestion
from models.domain.reports import ReportId
from models.text.quotes import quotable

REWRITTEN_AT_ONCE = 32 << 20
BYTES_A_SECONDS_DELAY = 1 << 20
QUIET_SECONDS = 600
"""A larger file is rewritten only this long after the last decision. No `undo_seconds` is longer."""


class TrackerStore:
    def __init__(
        self, database: Database, key: str, name: str, cache: Cache | None, clock: Callable[[], float]
    ) -> None:
        """`name` is what the configuration calls it, which may have changed since the bot last ran."""
        self.database = database
        self.key = key
        self.name = name
        self.cache = cache
        self.clock = clock
        self.mirror = Mirror(database, key)
        self.events = self.mirror.events
        self.changes = Changes(database, key)
        self.suggestions = SuggestionLog(database, key)
        self.actions = Actions(database, key)
        self.decisions = Decisions(database, key)
        self.problems = Problems(database, key)
        self.inbox = Inbox(database, key)
        self.backlog_rankings = Rankings(database, key, "backlog_rankings")
        self.team = Team(database, key)
        self.catalogue = Catalogue(database, key)
        self.second_looks = SecondLooks(database, key)
        self._rankings = self.suggestions.rankings, self.second_looks.rankings, self.backlog_rankings

    @property
    def state(self) -> TrackerState:
        return replace(Trackers(self.database).get(self.key), name=self.name)

    def now(self) -> float:
        """The tracker's time, by when its clock was last read."""
        return self.clock() + self.state.skew

    def today(self) -> float:
        """The time as of which a report is ranked on request: for a replay, just after its last filing."""
        return max((self.mirror.filing_time(1) or 0) + 1, 0 if self.state.is_replay else self.now())

    def update(self, **columns: Any) -> None:
        Trackers(self.database).update(self.key, **columns)

    def date_beginnings(self, now: float) -> None:
        """The first run, and the adding of each product, lie no later than now, whatever a clock once said."""
        state = self.state
        added = json.dumps({product: min(at, now) for product, at in json.loads(state.added).items()})
        self.update(first_run_at=min(state.first_run_at or now, now), added=added)

    def take(self, page: Page, read_after: int | None = None) -> None:
        """Store all that a page brings, but for reports that were purged since the mark taken before it was read."""
        with self.database.transaction():
            purged = set() if read_after is None else self.changes.purged_since(read_after)
            self.purge(page.hidden)
            self.save(record for record in page.records if record.report.id not in purged)
            self.mirror.save_people(page.people)
            if self.events.add_merges(page.merged):
                self._scrub(())
            for id in page.unreadable:
                self.problems.fail(id, "fetched", MALFORMED)

    def seal(self, ranked: int | None = None) -> None:
        """End a scan. The first time, this many of the latest reports, and any that are new, are to be ranked."""
        with self.database.transaction():
            self.events.seal()
            if (state := self.state).ranked_from is None:
                self.update(ranked_from=min((ranked and self.mirror.filing_time(ranked)) or -math.inf, state.new_since))

    def save(self, records: Iterable[Record]) -> None:
        """Mirror the records. Text that was edited out of one leaves both files."""
        with self.database.transaction():
            failed = {failure.report for failure in self.problems.failures()}
            edited = {}
            for record in (records := list(records)):
                id = record.report.id
                with self.problems.isolating(id, "stored"), self.database.db.atomic():
                    loss = self.mirror.save(record)
                    if loss.text:
                        edited[id] = loss.text
                    if loss.comments:
                        self._scrub(())
                    if id in failed:
                        self.problems.absolve(id, None if id in edited else ("fetched", "stored"))
            self.mirror.list_open([record.report.id for record in records])
            self._erase_quotes(edited.values())
            for id in edited:
                self.unquote(id)
            if any(each.words for each in edited.values()):
                self._scrub(edited)

    def suggestion(self, id: ReportId) -> Suggestion | None:
        """The one that a comment on the report is drafted from."""
        return self.second_looks.rankings.suggestion(id) or self.suggestions.suggestion(id)

    def cited_on(self, id: ReportId) -> set[ReportId]:
        """Return the reports that any stored ranking of this one lists or rests a reason on."""
        return {each for table in self._rankings if (found := table.suggestion(id)) for each in cited_in(found)}

    def look_again(self, look: SecondLook) -> None:
        """Within a transaction. An unsent comment follows the new look, and no approval carries over to other words."""
        new, id = look.suggestion, look.suggestion.id
        old, filed_at = self.suggestion(id), self.suggestions.filed_at(id)
        if old is None or filed_at is None or not self.second_looks.log(look, filed_at):
            return
        self.backlog_rankings.delete(id)
        self.inbox.join_storm(new)
        comment = self.actions.comment_on(id)
        if comment is None and new.speaks and self.suggestions.handling(id) == "silent":
            self.suggestions.set_handling(id, None)
        elif comment and comment.state in ("waiting", "ready", "sending") and _gist(new) != _gist(old):
            self.actions.redraft(comment, new.speaks)

    def without_purged(self, suggestions: Sequence[Suggestion]) -> list[Suggestion]:
        """The models hear of a purge only later, so call this in the transaction that stores what they suggested."""
        gone = self.changes.absent({id for each in suggestions for id in cited_in(each)})
        return [without_reports(each, gone) for each in suggestions]

    def unquote(self, id: ReportId) -> None:
        """Take out of the report's stored reasons the words that it no longer has."""
        if record := self.mirror.record(id):
            for rankings in self._rankings:
                rankings.keep_quotes(id, lambda: quotable(record.title, record.report.text))

    def purge(self, ids: Iterable[ReportId]) -> list[ReportId]:
        """Leave nothing of these hidden reports in either file. Returns those that were stored."""
        with self.database.transaction():
            erased, reporters = {}, set()
            for id in ids:
                self.problems.absolve(id)
                if record := self.mirror.record(id):
                    text = "\n".join((record.title, record.report.title, record.report.text))
                    erased[id] = Erased(id, text, words_of(text, str(id)))
                    reporters.add(record.report.reporter)
                    self.mirror.remove(id, self.now())
            self.mirror.forget_people(reporters)
            self._erase_quotes(erased.values())
            for id in erased:
                for citing in set[ReportId]().union(*(each.remove(id) for each in self._rankings)):
                    if (comment := self.actions.comment_on(citing)) and comment.state == "waiting":
                        self.actions.change(comment, note=comment.note)  # A page that still shows it is out of date.
                for part in (self.suggestions, self.actions, self.inbox, self.second_looks):
                    part.remove(id)
                findings = "delete from backlog where tracker = ?1 and (report = ?2 or key = ?2 and finding != 'owner')"
                self.database.write(findings, self.key, id)
                self.decisions.erase_notes(id)
            if erased:
                self._scrub(erased)
        return list(erased)

    def finish_erasing(self, at_once: bool = False) -> bool:
        """Rewrite the file if that is due, and empty the write-ahead logs. Return whether no erased text is left.

        SQLite zeroes what is deleted, but not the rare copy that it left behind when it moved a row. Rewriting the file
        removes those. A large one is rewritten less often, and only while no decision can be undone.
        """
        erased_at = self.state.erased_at
        if erased_at is not None and (at_once or self._is_rewrite_due(erased_at)) and self.database.rewrite():
            self.database.write("update trackers set erased_at = null where erased_at = ?", erased_at)
            self.database.scrub()
        files = [file for file in (self.database, self.cache) if file and file.path.exists()]
        scrubbed = [file.scrub() for file in files if at_once or erased_at or file.wal_has_erased_text]
        return all(scrubbed) and self.state.erased_at is None

    def _is_rewrite_due(self, erased_at: float) -> bool:
        delay = (self.database.path.stat().st_size - REWRITTEN_AT_ONCE) / BYTES_A_SECONDS_DELAY
        is_quiet = abs(self.now() - self.decisions.latest_time()) > QUIET_SECONDS
        return delay <= 0 or (is_quiet and abs(self.clock() - erased_at) >= delay)

    def _scrub(self, ids: Iterable[ReportId]) -> None:
        self.update(erased_at=self.state.erased_at or self.clock())
        self.database.scrub()
        if self.cache:
            self.cache.remove(self.key, ids)

    def _erase_quotes(self, losses: Collection[Erased]) -> None:
        """Take the lost text out of people's notes, and drop the wording of every comment that may quote it."""
        if not losses:
            return
        has_word = cache(self.mirror.has_word)

        def redact(id: ReportId, remark: str) -> str:
            words = words_of(remark)
            for loss in (each for each in losses if each.words & words):
                if loss.id == id:
                    remark = without(remark, loss.words, MARK)
                else:
                    record = self.mirror.record(id)
                    about = f"{record.title}\n{record.report.text}" if record else ""
                    remark = loss.redact(remark, about, loss.id in self.cited_on(id), has_word)
            return remark

        self.decisions.redact_notes(redact)
        ids = {each.id for each in losses}
        named = re.compile(rf"(?<!\w)(?:{'|'.join(re.escape(str(id)) for id in ids)})(?![\w%])")
        for action in self.actions.with_text():  # The bot's own wording names by id every report that it quotes.
            text = action.text or ""
            if action.report in ids or named.search(text) or (action.edited and redact(action.report, text) != text):
                self.actions.erase_text(action)


def _gist(suggestion: Suggestion) -> list[object]:
    """What the wording of its comment follows from."""
    shown = ((ranking.task, each) for ranking in suggestion.rankings for each in ranking.shown)
    return [(task, each.key, each.reasons[:1], each.state, each.state and each.is_likely) for task, each in shown]
