from collections import Counter
from collections.abc import Collection
from zlib import crc32

import numpy as np

from models.domain.changes import SHORT_HASH, hash_of, number_of
from models.domain.events import Merged
from models.domain.reports import DAY
from models.state.arrays import NONE, Array, Codes, Column
from models.state.snapshots import Stateful
from models.text.index import TermIndex
from models.text.reading import LONGEST_TITLE, TITLE_REPEATS, area_key, area_of, area_terms, bag_of
from models.text.words import terms

LONGEST_BODY = 600
USUAL_A_DAY = 5
"""An author's changes beyond this many in a day count for less and less, since they are likely one clean-up."""


class Merges(Stateful):
    """Each merged change has a row, in order of merging, with its author, time and text.

    A commit whose author has no account has a row too, so that counts of commits are true.
    """

    kept = ("ids", "at", "author", "weight", "areas", "indexes", "names", "is_private", "uncredited")

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.at = Column(np.float64)
        self.author = Column(np.int32)
        self.weight = Column(np.float32)
        self.areas = Column(np.int32)
        self.names = Column(np.uint32, 2)
        """These are the checksums of each change's number and short hash."""
        self.is_private = Column(bool)
        self.uncredited: dict[str, list[int]] = {}
        """These rows have no author yet, since their author's account has done nothing on the tracker so far."""
        self._people_seen = 0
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
        self.weight.append(1 if author == NONE else min(USUAL_A_DAY / (today.sum() + 1), 1))
        if merged.by and author == NONE:
            self.uncredited.setdefault(merged.by, []).append(row)
        self.areas.append(area_key(area))
        self.names.append([crc32(name.encode()) for name in (number_of(merged), hash_of(merged)[:SHORT_HASH])])
        self.is_private.append(merged.is_from_clone)

    def credit(self, people: Codes[str]) -> None:
        """Give the commits of a clone to their author, once that account has appeared on the tracker."""
        for key in people.names[self._people_seen :]:
            self.author.values[self.uncredited.pop(key, [])] = people.find(key)
        self._people_seen = len(people)

    def named(self, names: Collection[str], before: float) -> Array:
        """Return the rows of the earlier changes that have an author and any of these names."""
        if not names:
            return np.empty(0, int)
        is_named = np.isin(self.names.values, [crc32(name.encode()) for name in names]).any(axis=1)
        return np.flatnonzero(is_named & (self.at.values < before) & (self.author.values != NONE))
