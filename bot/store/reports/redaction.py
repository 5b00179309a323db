"""This module removes a report's erased text from wherever people have repeated it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from models.domain.reports import ReportId
from models.text.words import STOP_WORDS

QUOTATION = 3
"""This many words in a row are taken for a quotation."""
MARK = "…"

_WORD = re.compile(r"\w+")


def words_of(*texts: str) -> set[str]:
    return {word for text in texts for word in _WORD.findall(text.casefold())}


def without(text: str, words: set[str], mark: str = "") -> str:
    return _WORD.sub(lambda match: mark if match[0].casefold() in words else match[0], text)


@dataclass(frozen=True)
class Erased:
    """A report was purged or edited. It read `text` before, and `words` are those that it no longer has."""

    id: ReportId
    text: str
    words: set[str]

    def redact(self, remark: str, about: str, is_related: bool, is_public: Callable[[str], bool]) -> str:
        """Return a person's remark on another report, whose text is `about`, without what it has of the erased text.

        A remark that names or quotes the erased report, or `is_related` to it, loses every word that it may have taken
        from there. Any other remark loses only the words that are not public in some report.
        """
        shared = (words_of(remark) & self.words) - words_of(about)
        if is_related or words_of(str(self.id)) <= words_of(remark) or (_runs(remark) & self._runs) - _runs(about):
            return without(remark, shared - STOP_WORDS, MARK)
        spelt = (word for word in _WORD.findall(remark) if word.casefold() in shared - STOP_WORDS)
        return without(remark, {word.casefold() for word in spelt if not is_public(word)}, MARK)

    @cached_property
    def _runs(self) -> set[tuple[str, ...]]:
        return _runs(self.text)


def _runs(text: str) -> set[tuple[str, ...]]:
    words = _WORD.findall(text.casefold())
    runs = zip(*(words[start:] for start in range(QUOTATION)), strict=False)
    return {run for run in runs if not STOP_WORDS.issuperset(run)}
