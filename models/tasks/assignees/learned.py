import numpy as np

from models.domain.rankings import EXPLAINED, PLACES, Candidate, Example
from models.domain.reports import ReportId
from models.learning.learner import ShortlistLearner
from models.learning.network import Cases, chances
from models.learning.ranker import Ranked
from models.state.arrays import NONE, Array
from models.state.report_table import State
from models.tasks.assignees.features import FEATURES, tabulated
from models.tasks.assignees.judge import AssigneeJudge
from models.tasks.assignees.reasons import reasons_for
from models.text.corpus import Query


class LearnedAssignees(ShortlistLearner):
    judge = AssigneeJudge
    features = FEATURES
    prior = FEATURES.prior(
        {"component, 60 days": 0.7, "text, 240 days": 1, "related, 60 days": 1, "from reporter, 240 days": 0.3}
        | {"idle": -1, "is reporter": 2, "mentioned": 1, "owns a cited report": 0.5, "wrote a cited change": 2},
        bias=0,
        decay=0.03,
    )

    def rank(self, query: Query, explain: bool) -> Ranked:
        shortlist, features = tabulated(query)
        if not shortlist.keys:
            return Ranked([])
        scores = chances(self.odds(features))
        order, reasons = np.argsort(-scores, kind="stable")[: PLACES + 1], reasons_for(query)
        facts = {row: reasons.of(shortlist.keys[row]) for row in order[: EXPLAINED * explain]}
        candidates = [Candidate(shortlist.keys[row], float(scores[row]), facts.get(row, ())) for row in order]
        return Ranked(candidates, None if query.report.assignee else Example(tuple(shortlist.keys), features))

    def sample_weight(self, id: ReportId, number: int) -> int:
        position = self.table.positions.get(id)
        return position is not None and self.table.state.values.item(position) in (State.OPEN, State.FIXED)

    def training_set(self) -> Array:
        kept = self.example_positions()
        fixed = (self.table.state.values[kept] == State.FIXED.value) & (self.table.owners(kept) != NONE)
        return np.compress(fixed & ~self.table.mass_edited.values[kept], kept)

    def cases(self, positions: Array) -> Cases:
        return self.label(positions, np.geomspace(1, 2, len(positions)))
