"""A tracker's store adds to its tables the writes that span several of them."""

import json
import math
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property

from adapters.tracker import Page, Record
from bot.store.erasing import Eraser
from bot.store.problems import MALFORMED
from bot.store.rankings.table import cited_in, without_reports
from bot.store.tables import Tables
from models.domain.rankings import SecondLook, Suggestion
from models.domain.reports import DAY, ReportId

_UNSENT = ("waiting", "ready", "sending")


class TrackerStore(Tables):
    attribute_changes: Callable[[Record], Record] = staticmethod(lambda record: record)
    """The app sets this to a function that recognises triagers' actions among a record's changes."""

    @cached_property
    def eraser(self) -> Eraser:
        return Eraser(self)

    def purge(self, ids: Iterable[ReportId]) -> list[ReportId]:
        return self.eraser.purge(ids)

    def clamp_start_times(self, now: float) -> None:
        """Move the times of the first run and of each product's adding back to now, if a clock put them later."""
        state = self.state
        added = json.dumps({product: min(at, now) for product, at in json.loads(state.added).items()})
        self.update(first_run_at=min(state.first_run_at or now, now), added=added)

    def save_page(self, page: Page, read_after: int | None = None) -> None:
        """Skip the reports that were purged since `read_after`, a mark taken before the page was read."""
        with self.database.transaction():
            purged = set() if read_after is None else self.changes.purged_since(read_after)
            self.purge(page.hidden)
            self.save(record for record in page.records if record.report.id not in purged)
            self.mirror.save_people(page.people)
            if self.mirror.merged.save(page.merged):
                for change in page.merged:
                    self.change_rankings.keep_change_quotes(change.id)
                self.eraser.scrub(())
            self.fixes.remove_changes(self.clones.give_way(page.merged))
            for id in page.unreadable:
                self.problems.fail(id, "fetched", MALFORMED)

    def remove_commits(self, clone: str, hashes: Collection[str]) -> None:
        """Call this within a transaction. The guesses and reasons that rest on these commits go too."""
        if gone := self.clones.remove(clone, hashes):
            self.fixes.remove_changes(gone)
            stale = {None, *gone}  # A count names no change, and may include any of them.
            for rankings in self.all_rankings:
                rankings.drop_private_reasons(lambda reason: reason.change in stale)
            self.clones.set_needs_rebuild(True)
            self.eraser.scrub(())

    def end_scan(self, ranked: int | None = None) -> None:
        """After the first scan, the latest `ranked` reports and any new ones are to be ranked."""
        with self.database.transaction():
            if (state := self.state).ranked_from is None:
                self.rank_latest(ranked)
                if state.is_provisional and state.log_length:  # A triager's dismissal must follow its report.
                    self.events.reorder()
            self.events.assign_positions()

    def rank_latest(self, count: int | None) -> None:
        self.update(ranked_from=min((count and self.mirror.filing_time(count)) or -math.inf, self.state.new_since))

    def end_backfill(self) -> None:
        """An upgraded database keeps its record. Any other becomes like one whose first scan is about to end."""
        with self.database.transaction():
            if self.state.is_provisional:
                self.update(ranked_from=None, standing=None, is_provisional=self.suggestions.is_begun())
                self.provisional.discard()
                self.events.clear_positions()
            else:
                self.events.reorder()
            self.update(backfill=None, backfill_share=None, backfill_due_at=None)

    def save(self, records: Iterable[Record]) -> None:
        """Mirror the records. Text that was edited out of one leaves both files."""
        with self.database.transaction():
            failed = {failure.report for failure in self.problems.failures()}
            edited, mark = {}, self.changes.mark()
            for record in records:
                id = record.report.id
                with self.problems.isolating(id, "stored"), self.database.db.atomic():
                    removed = self.mirror.save(self.attribute_changes(record))
                    if removed.text:
                        edited[id] = removed.text
                    if removed.comments:
                        self.eraser.scrub(())
                    if id in failed:
                        self.problems.clear_failures(id, None if id in edited else ("fetched", "stored"))
            self.aside.end_for_new_comments(mark, written_since=(self.state.synced_at or 0) - 2 * DAY)
            self.eraser.erase_quotes(edited.values())
            for id in edited:
                self.eraser.drop_stale_quotes(id)
            if any(each.words for each in edited.values()):
                self.eraser.scrub(edited)

    def look_again(self, look: SecondLook) -> None:
        """Call this within a transaction. An unsent comment is redrafted, and new words need a new approval."""
        new, id = look.suggestion, look.suggestion.id
        old, filed_at = self.suggestion(id), self.suggestions.filed_at(id)
        if old is None or filed_at is None or not self.second_looks.log(look, filed_at):
            return
        self.backlog.forget_ranking(id)
        self.storms.join(new)
        comment = self.actions.comment_on(id)
        if comment is None and new.speaks and self.suggestions.handling(id) == "silent":
            self.suggestions.set_handling(id, None)
        elif comment and comment.state in _UNSENT and _wording_inputs(new) != _wording_inputs(old):
            self.actions.redraft(comment, new.speaks)

    def without_purged(self, suggestions: Sequence[Suggestion]) -> list[Suggestion]:
        """The models hear of a purge only later, so call this in the transaction that stores what they suggested."""
        gone = self.changes.absent({id for each in suggestions for id in cited_in(each)})
        return [without_reports(each, gone) for each in suggestions]


def _wording_inputs(suggestion: Suggestion) -> list[object]:
    shown = ((ranking.task, each) for ranking in suggestion.rankings for each in ranking.shown)
    return [
        (task, each.key, [r for r in each.reasons if not r.is_private][:1], each.state, each.state and each.is_likely)
        for task, each in shown
    ]
