"""This module keeps what has been written on each open report, as terms. A closed report's thread is dropped."""

from collections import OrderedDict
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from models.domain.events import Commented, Event, Filed, Hidden, Resolved, Revised
from models.domain.reports import ReportId
from models.state.arrays import Array, distinct
from models.state.report_table import ReportTable, State
from models.state.snapshots import Stateful
from models.text.change_query import phrases, without_references
from models.text.reading import LONGEST_TITLE
from models.text.words import terms

LONGEST_READ = 600
MOST_TERMS = 1000
"""A thread with this many distinct terms gains no more."""


@dataclass(slots=True)
class Thread:
    active_at: float = -np.inf
    comments: int = 0
    writers: tuple[int, ...] = ()
    terms: Array = field(default_factory=lambda: np.zeros(0, np.int32))
    """The terms are sorted and distinct."""
    best_match: float = 0
    """This is the report's highest cosine with any change so far."""
    phrases: frozenset[int] = frozenset()
    """These are the pairs of neighbouring terms in the report's title."""


_EMPTY = Thread()


class Threads(Stateful):
    def __init__(self, table: ReportTable) -> None:
        self.table = table
        self._threads: OrderedDict[ReportId, Thread] = OrderedDict()
        """The report that was filed or written on last comes last."""

    def of(self, ids: list[ReportId]) -> list[Thread]:
        return [self._threads.get(id, _EMPTY) for id in ids]

    def latest(self, count: int) -> list[int]:
        """Return the positions of the open reports that were last filed or written on."""
        return [self.table.positions[id] for id in islice(reversed(self._threads), count)]

    def note_matches(self, ids: list[ReportId], cosines: Array) -> None:
        """Record how near a change was to these reports."""
        for id, thread, cosine in zip(ids, self.of(ids), cosines.tolist(), strict=True):
            if cosine > thread.best_match:
                if thread is _EMPTY:
                    thread = self._threads[id] = Thread()
                    self._threads.move_to_end(id, last=False)
                thread.best_match = cosine

    def observe(self, event: Event) -> None:
        match event:
            case Filed():
                self._threads.pop(event.id, None)
                self._threads[event.id] = Thread(event.at, phrases=_title_phrases(event))
            case Hidden() | Resolved():
                self._threads.pop(event.id, None)
            case Commented() if event.by and self._is_open(event.id):
                self._threads[event.id] = self._extended(self._threads.pop(event.id, _EMPTY), event)
            case Revised() if self._is_open(event.id):
                thread = Thread(event.report.created_at, best_match=self._threads.get(event.id, _EMPTY).best_match)
                thread.phrases = _title_phrases(event)
                for comment in (each for each in event.changes if isinstance(each, Commented) and each.by):
                    thread = self._extended(thread, comment)
                self._threads[event.id] = thread
            case Revised():
                self._threads.pop(event.id, None)

    def snapshot(self) -> Any:
        listed = [
            [id, t.active_at, t.comments, t.writers, len(t.terms), t.best_match, sorted(t.phrases)]
            for id, t in self._threads.items()
        ]
        return listed, np.concatenate([_EMPTY.terms, *(each.terms for each in self._threads.values())])

    def restore(self, state: Any) -> None:
        (listed, all_terms), end = state, 0
        for id, active_at, comments, writers, size, best_match, pairs in listed:
            found = all_terms[end : (end := end + size)]
            self._threads[id] = Thread(active_at, comments, tuple(writers), found, best_match, frozenset(pairs))

    def _is_open(self, id: ReportId) -> bool:
        position = self.table.positions.get(id)
        return position is not None and self.table.state.values.item(position) == State.OPEN

    def _extended(self, thread: Thread, comment: Commented) -> Thread:
        found, writer = thread.terms, self.table.people.find(comment.by)
        if len(found) < MOST_TERMS:
            new = np.array(terms(without_references(comment.whole_text[:LONGEST_READ])), np.int32)
            found = distinct(np.concatenate([found, new]))
        writers = thread.writers if writer in thread.writers else (*thread.writers, writer)
        active_at = max(thread.active_at, comment.at)
        return Thread(active_at, thread.comments + 1, writers, found, thread.best_match, thread.phrases)


def _title_phrases(event: Filed | Revised) -> frozenset[int]:
    return phrases(terms(event.report.title[:LONGEST_TITLE]))
