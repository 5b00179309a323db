import numpy as np

from models.domain.rankings import Example
from models.domain.reports import ReportId
from models.learning.learner import ONE_IN, ShortlistLearner
from models.learning.network import Cases, chances
from models.learning.ranker import Ranked
from models.state.arrays import Array
from models.tasks.duplicates.features import FEATURES
from models.tasks.duplicates.judge import UNMARKED, DuplicateJudge
from models.tasks.duplicates.listing import list_candidates
from models.tasks.duplicates.shortlist import Shortlist
from models.text.corpus import Query

OTHERS_PER_DUPLICATE = 1.5
UNTRAINED = FEATURES.prior(
    {"text": 9, "meaning": 5.8, "meaning within the shortlist": 2.7, "best ten text": -2.1, "clues": 1, "cited": 1.2}
    | {"age": -1.1, "time closed": -0.9, "product": 1.1, "group size": 1.7, "same reporter": -1.5},
    bias=-12.9,
    decay=0,
)
"""This ranks until the first fit. It comes from three public trackers, and favours a match that stands out."""


class LearnedDuplicates(ShortlistLearner):
    judge = DuplicateJudge
    features = FEATURES
    prior = FEATURES.prior(
        {"text": 7, "meaning": 6, "clues": 1, "cited": 1, "age": -1, "time closed": -1, "product": 0.5}
        | {"group size": 0.5, "same reporter": -1},
        bias=-12,
        decay=0.007,
    )

    def rank(self, query: Query, explain: bool) -> Ranked:
        """A group is as likely as its members together, and is represented by the likeliest."""
        shortlist = Shortlist(query)
        if not len(shortlist.positions):
            return Ranked([])
        features = FEATURES.tabulate(shortlist, len(shortlist.positions))
        own = chances(self.odds(features))
        whole = np.minimum(shortlist.same_group @ own, 1)
        order = np.lexsort((shortlist.positions, -own, -whole))
        scored = zip(shortlist.positions[order].tolist(), whole[order].tolist(), strict=True)
        keys = tuple(self.table.ids[position] for position in shortlist.positions.tolist())
        return Ranked(list_candidates(query, scored, explain), Example(keys, features))

    def odds(self, features: Array) -> Array:
        return UNTRAINED(features.astype(np.float32)) if self.weights is None else super().odds(features)

    def sample_weight(self, id: ReportId, number: int) -> int:
        position = self.table.positions.get(id)
        if position is not None and self.table.is_repeat.values[position]:
            return 1
        return ONE_IN if number % ONE_IN == 0 else 0

    def training_set(self) -> Array:
        """The window is counted in duplicates. `cases` adds the period's other reports."""
        kept = self.example_positions()
        return np.compress(self.table.is_repeat.values[kept], kept)

    def cases(self, positions: Array) -> Cases:
        return self.label_with_others(positions, self.table.is_repeat.values, UNMARKED, OTHERS_PER_DUPLICATE)
