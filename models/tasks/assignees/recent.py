"""The `recent` baseline ranks people by their recent work in the component."""

import numpy as np

from models.domain.rankings import EXPLAINED, PLACES, Candidate
from models.learning.ranker import Ranked, Ranker
from models.state.arrays import best
from models.tasks.assignees.reasons import reasons_for
from models.tasks.assignees.work import work_for
from models.text.corpus import Query

HALF_LIFE_DAYS = 45


class Recent(Ranker):
    def rank(self, query: Query, explain: bool) -> Ranked:
        work = work_for(query)
        weights = np.exp2(-work.days.astype(np.float64) / HALF_LIFE_DAYS)
        scores = work.shares(weights * work.in_component) + 0.01 * work.shares(weights * work.latest)
        people, keys, facts = best(scores, PLACES + 1).tolist(), self.table.people.names, {}
        if explain:
            reasons = reasons_for(query)
            facts = {person: reasons.of(keys[person]) for person in people[:EXPLAINED]}
        return Ranked([Candidate(keys[each], float(scores[each]), facts.get(each, ())) for each in people])
