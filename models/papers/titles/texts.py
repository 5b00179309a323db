"""The title models read words in lower case and lemmatised, without punctuation or stop words."""

from functools import lru_cache
from itertools import islice

import simplemma

from models.domain.reports import Report
from models.papers.topics.documents import LONGEST_WORD, Documents, paper_words
from models.state.snapshots import Stateful
from models.text.reading import LONGEST_TITLE
from models.text.words import STOP_WORDS, tokens

CONTEXT = 60
"""Titles are too short to learn word vectors from, so this many words of the description are added."""


def title_words(report: Report) -> list[str]:
    words = tokens(report.title[:LONGEST_TITLE].lower())
    return [_lemma(word) for word in words if word not in STOP_WORDS and len(word) <= LONGEST_WORD]


class Texts(Stateful):
    kept = ("titles", "contexts")

    def __init__(self) -> None:
        self.titles = Documents()
        self.contexts = Documents()

    def put(self, position: int, report: Report) -> list[str]:
        """Add or replace a report, and return its title's words."""
        self.titles.put(position, words := title_words(report))
        description = paper_words(Report(report.id, 0, "", report.body[: 30 * CONTEXT], markup=report.markup))
        self.contexts.put(position, [*words, *map(_lemma, islice(description, CONTEXT))])
        return words


@lru_cache(1 << 16)
def _lemma(word: str) -> str:
    return simplemma.lemmatize(word, lang="en").lower()
