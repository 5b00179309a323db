"""The `recent` baseline: whoever has been busiest in the report's component lately."""

import numpy as np

from models.domain.rankings import EXPLAINED, PLACES, Candidate
from models.learning.ranker import Ranked, Ranker
from models.state.arrays import best
from models.tasks.assignees.work import work_for
from models.text.corpus import Query

HALF_LIFE_DAYS = 45


class Recent(Ranker):
    def rank(self, query: Query, explain: bool) -> Ranked:
        work = work_for(query)
        weights = np.exp2(-work.days.astype(np.float64) / HALF_LIFE_DAYS)
        scores = work.shares(weights * work.in_component) + 0.01 * work.shares(weights * work.latest)
        fixes = work.last_fixes(query.in_component) if explain else work.positions[:0]
        candidates = []
        for place, person in enumerate(best(scores, PLACES + 1).tolist()):
            reason = None
            if explain and place < EXPLAINED:
                reason = work.tally("component", person, fixes)
                reason = reason or work.last_taken(person)
            reasons = (reason,) if reason else ()
            candidates.append(Candidate(self.ledger.people.names[person], float(scores[person]), reasons))
        return Ranked(candidates)
