"""Marking what two reports have in common."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from adapters.tracker import Record
from bot.actions.comments.drafting import Named
from bot.store.mirror import Mirror
from models.text.forms import Forms, line_key
from models.text.quotes import unescape
from models.text.reading import lines_of
from models.text.words import STOP_WORDS, UNSPACED, term

LONGEST = 2500
RUN = 3
"""This many words in a row are a shared passage."""
FORM_SAMPLE = 60

Passages = list[tuple[str, bool]]
"""A text in pieces, each marked or not."""

_PIECE = re.compile(rf"([{UNSPACED}]|[^\W{UNSPACED}]+)")


def excerpt(record: Record) -> str:
    text = unescape(re.sub("</?pre>", "", record.report.body[: 2 * LONGEST])).strip()
    text = re.sub(r"(?:\r?\n){3,}", "\n\n", text)
    return text if len(text) <= LONGEST else f"{text[:LONGEST]}…"


class Comparison:
    """The new report's title and description, and the earlier one's. Lines of the tracker's form are never marked."""

    def __init__(self, mirror: Mirror, new: Record, named: Named) -> None:
        self._forms = _learn_forms(mirror, mirror.filing_time(1) or -math.inf)
        texts = [(record.title, excerpt(record)) for record in (new, named.record or new)]
        ours, theirs = (
            {run for text in pair for line in text.splitlines() for run in self._runs(line)} for pair in texts
        )
        self._shared = {run for run in ours & theirs if not STOP_WORDS.issuperset(run)}
        titles = [set(_words(title)) for title, _ in texts]
        cited = {word for ground in named.grounds for text in ground.reason.words for word in _words(text)}
        self._telling = (cited | (titles[0] & titles[1])) - STOP_WORDS
        self.new, self.earlier = ([self._mark(text) for text in pair] for pair in texts)

    def _runs(self, line: str) -> list[tuple[str, ...]]:
        words = [] if self._forms.is_boilerplate(line_key(line)) else _words(line)
        return [tuple(words[start : start + RUN]) for start in range(len(words) - RUN + 1)]

    def _mark(self, text: str) -> Passages:
        pieces = (piece for line in text.splitlines(keepends=True) for piece in self._mark_line(line))
        return [
            ("".join(text for text, _ in group), marked) for marked, group in groupby(pieces, lambda piece: piece[1])
        ]

    def _mark_line(self, line: str) -> Iterator[tuple[str, bool]]:
        """Words are the odd pieces; what lies between two marked words is marked too."""
        pieces, is_form = _PIECE.split(line), self._forms.is_boilerplate(line_key(line))
        marked = [not is_form and len(word) > 1 and word.casefold() in self._telling for word in pieces[1::2]]
        for start, run in enumerate(self._runs(line)):
            if run in self._shared:
                marked[start : start + RUN] = [True] * RUN
        around = [False, *marked, False]
        for number, piece in enumerate(pieces):
            yield piece, marked[number // 2] if number % 2 else around[number // 2] and around[number // 2 + 1]


def _words(text: str) -> list[str]:
    return [word.casefold() for word in _PIECE.findall(text)]


@lru_cache(16)
def _learn_forms(mirror: Mirror, last_filing: float) -> Forms:
    forms = Forms()
    for record in filter(None, map(mirror.record, mirror.latest(FORM_SAMPLE))):
        forms.learn(record.report.id, term(record.title.casefold()), map(line_key, lines_of(record.report.body)))
    return forms
