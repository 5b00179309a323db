"""The `recent` baseline: whoever has been busiest in the report's component lately."""

import numpy as np

from models.domain.rankings import EXPLAINED, PLACES, Candidate
from models.learning.ranker import Ranked, Ranker
from models.state.arrays import best
from models.tasks.assignees.features import tabulated
from models.tasks.assignees.reasons import Reasons
from models.tasks.assignees.work import work_for
from models.text.corpus import Query

HALF_LIFE_DAYS = 45


class Recent(Ranker):
    def rank(self, query: Query, explain: bool) -> Ranked:
        work = work_for(query)
        weights = np.exp2(-work.days.astype(np.float64) / HALF_LIFE_DAYS)
        scores = work.shares(weights * work.in_component) + 0.01 * work.shares(weights * work.latest)
        people, reasons = best(scores, PLACES + 1).tolist(), Reasons(tabulated(query)[0]) if explain else None
        facts = (
            {person: reasons.of(self.table.people.names[person]) for person in people[:EXPLAINED]} if reasons else {}
        )
        return Ranked(
            [Candidate(self.table.people.names[each], float(scores[each]), facts.get(each, ())) for each in people]
        )
