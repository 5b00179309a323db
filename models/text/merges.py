from collections import Counter

import numpy as np

from models.domain.events import Merged
from models.domain.reports import DAY
from models.state.arrays import Column
from models.state.snapshots import Stateful
from models.text.index import TermIndex
from models.text.reading import LONGEST_TITLE, TITLE_REPEATS, area_key, area_of, area_terms, bag_of
from models.text.words import terms

LONGEST_BODY = 600
USUAL_A_DAY = 5
"""An author's changes beyond this many in a day count for less and less, since they are likely one clean-up."""


class Merges(Stateful):
    """Each merged change has a row, in order of merging, with its author, time and text."""

    kept = ("ids", "at", "author", "weight", "areas", "indexes")

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.at = Column(np.float64)
        self.author = Column(np.int32)
        self.weight = Column(np.float32)
        self.areas = Column(np.int32)
        self.indexes = {field: TermIndex() for field in ("text", "area")}

    def __len__(self) -> int:
        return len(self.ids)

    def add(self, merged: Merged, author: int) -> None:
        title, row = merged.title[:LONGEST_TITLE], len(self)
        area = area_of(title)
        today = (self.at.values[-200:] > merged.at - DAY) & (self.author.values[-200:] == author)
        self.indexes["text"].put(row, bag_of(Counter(terms(title) * TITLE_REPEATS + terms(merged.body[:LONGEST_BODY]))))
        self.indexes["area"].put(row, bag_of(Counter(area_terms(area))))
        self.ids.append(merged.id)
        self.at.append(merged.at)
        self.author.append(author)
        self.weight.append(min(USUAL_A_DAY / (today.sum() + 1), 1))
        self.areas.append(area_key(area))
