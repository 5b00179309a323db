"""This module tells how a similar report ended, and words a reply that quotes its answer."""

from collections.abc import Callable
from functools import cached_property

from adapters.kinds import dialect_of
from adapters.tracker import SIGNATURE, Record
from bot.inbox.thread import Post, Thread, own_words
from bot.store.tracker_store import TrackerStore
from models.domain.references import references
from models.domain.reports import DAY, ReportId
from models.text.markup import without_quotations

LONGEST_CHAIN = 10
LONGEST_QUOTE = 3000


class Match:
    def __init__(
        self, store: TrackerStore, record: Record, of: ReportId, is_member: Callable[[str | None], bool]
    ) -> None:
        """`record` is similar to the report `of`."""
        self.store, self.record, self._of, self._is_member = store, record, of, is_member

    @cached_property
    def successor(self) -> Record | None:
        """If the match was closed unfixed, return the open or fixed report that took its place."""
        record, visited = self.record, {self._of, self.record.report.id}
        while len(visited) < LONGEST_CHAIN and (following := self._replacement(record)):
            if following.report.id in visited:
                break
            visited.add((record := following).report.id)
        is_alive = record.resolution is None or record.resolution.resolution == "fixed"
        return record if is_alive and record is not self.record else None

    @property
    def target(self) -> Record:
        """A duplicate is marked against this report."""
        return self.successor or self.record

    @cached_property
    def answered(self) -> tuple[Record, Post] | None:
        """Return the team's answer, with the report that has it. A duplicate's answer is on its original."""
        is_duplicate = self.record.resolution and self.record.resolution.resolution == "duplicate"
        records = (self.target, self.record) if is_duplicate else (self.record, self.target)
        answers = ((each, Thread(self.store, each, self._is_member).answer) for each in records)
        return next(((record, post) for record, post in answers if post), None)

    @property
    def answer(self) -> str:
        comment = self.answered and self.answered[1].comment
        lines = own_words(comment.text).splitlines() if comment else ()
        return "\n".join(line for line in lines if not line.startswith(SIGNATURE)).strip()

    @property
    def excerpt(self) -> str:
        """Return the answer without what it quotes of others."""
        return without_quotations(self.answer).strip() or self.answer

    @property
    def quotation(self) -> str:
        """Return the start of a reply that links the report and quotes its answer."""
        dialect = dialect_of(self.store.state.markup)(backlinks=True)
        source = self.answered[0] if self.answered else self.target
        see = "" if source is self.target else f"See {dialect.link(self.target)}. "
        if not self.answer:
            return f"See {dialect.link(self.target)}.\n\n"
        text = self.answer if len(self.answer) <= LONGEST_QUOTE else f"{self.answer[:LONGEST_QUOTE]}…"
        return f"{see}The answer on {dialect.link(source)} was:\n\n{dialect.block_quote(text)}\n\n"

    def _replacement(self, record: Record) -> Record | None:
        """A report gives way to its original, or to the one open report that the team named as it closed it."""
        mirror, closing = self.store.mirror, record.resolution
        if closing is None or closing.resolution == "fixed":
            return None
        if closing.duplicate_of is not None:
            return mirror.record(closing.duplicate_of)
        post = Thread(self.store, record, self._is_member).answer
        named = references(post.comment.text) if post and post.comment and post.at > closing.at - DAY else ()
        still_open = [each for each in map(mirror.record, named[:LONGEST_CHAIN]) if each and each.is_open]
        return still_open[0] if len(still_open) == 1 else None
