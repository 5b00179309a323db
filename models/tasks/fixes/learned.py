"""The learned ranker orders a change's shortlist, and learns from the fixes that changes announce or people find."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from models.domain.events import Commented, Dismissed, Event, Hidden, Reopened, Resolved, Revised
from models.domain.rankings import LEAST_GUESS, PLACES, Candidate
from models.domain.reports import ReportId
from models.learning import network
from models.learning.change_ranker import ChangeLearner
from models.learning.ranker import Weights
from models.metrics.outcomes import reciprocal_rank
from models.state.arrays import Array
from models.state.report_table import State
from models.tasks.fixes.chances import Chances, uncalibrated
from models.tasks.fixes.examples import ANSWERED, AWAITING, WIDTH, FixExample, LatestExamples, as_cases
from models.tasks.fixes.features import FEATURES, as_announced
from models.tasks.fixes.judge import FixJudge
from models.tasks.fixes.reasons import reasons_for
from models.tasks.fixes.shortlist import Shortlist
from models.tasks.fixes.threads import Threads
from models.text.change_query import ChangeQuery
from models.text.corpus import Corpus

PRIOR = FEATURES.prior(
    {"text": 8.5, "covered": 2.5, "title": 2.8, "title covered": 1.3, "comments": 3.1, "age": -0.3, "time idle": -1.6}
    | {"thread's length": -1.0, "earlier match": -3.8, "citations": -0.7, "commented": 1.0}
    | {"phrases": 1.0, "alike": 6.0, "linked": 2.7, "announced, time idle": -0.9},
    bias=30,
    decay=0.2,
)
"""The weights come from a fit on two public trackers. Every case has an answer, so the bias leaves "none" no share."""
QUIET_EMPHASIS, DISMISSAL_EMPHASIS = 6, 2
"""A fix that the change announced has an emphasis of 1."""
MOST_STEPS = 120


class LearnedFixes(ChangeLearner):
    fewest = 50
    kept = ("threads", "chances", "awaiting", "announced", "quiet", "dismissed")

    def __init__(self, corpus: Corpus, judge: FixJudge) -> None:
        super().__init__(corpus, judge)
        self.judge = judge
        self.threads = Threads(self.table)
        self.chances = Chances(judge)
        self.awaiting = LatestExamples(AWAITING)
        """These are kept by the change's row, and the others by the id of the report that they teach about."""
        self.announced, self.quiet, self.dismissed = (LatestExamples(ANSWERED) for _ in range(3))
        self.weights: Weights | None = None

    def rank(self, query: ChangeQuery, explain: bool) -> Sequence[Candidate]:
        """A report that the change names is never listed, since the change has not fixed it quietly."""
        shortlist, change = Shortlist(query, self.threads), len(self.judge.ids) - 1
        features = FEATURES.tabulate(shortlist, len(shortlist.positions))
        self.threads.note_matches(shortlist.ids, shortlist.match.cosine)
        self._keep_announced(shortlist, features)
        if not len(rows := np.flatnonzero(query.are_unnamed(shortlist.positions))):
            return []
        shares = network.chances(self._odds(features[rows]), none=-np.inf)
        order = np.argsort(-shares, kind="stable")[:WIDTH]
        rows = rows[order]
        raw = uncalibrated(features[rows[:PLACES]], shares[order[:PLACES]])
        self.awaiting.put(change, FixExample(shortlist.positions[rows].astype(np.int32), features[rows]))
        stated = self.chances.state(change, shortlist.positions[rows[:PLACES]], raw).round(4)
        return [
            Candidate(
                shortlist.ids[row],
                score,
                tuple(reasons_for(shortlist, row)) if explain and probability >= LEAST_GUESS else (),
                probability=probability,
            )
            for row, score, probability in zip(rows.tolist(), raw.tolist(), stated.tolist(), strict=False)
        ]

    def observe(self, event: Event) -> None:
        self.threads.observe(event)
        if isinstance(event, Hidden):
            for examples in (self.announced, self.quiet, self.dismissed):
                examples.items.pop(event.id, None)
        elif isinstance(event, Dismissed):
            self.chances.expire()
            self._file_under(self.dismissed, event.id, self.judge.evidence(event.id).dismissed)
        elif isinstance(event, Commented | Resolved | Reopened | Revised):
            self._file_under(self.quiet, event.id, self.judge.quiet_fixes(event.id))

    def training_set(self) -> Array:
        ids = self.announced.items.keys() | self.quiet.items.keys()
        positions = np.sort(np.fromiter(map(self.table.positions.__getitem__, ids), int))
        return np.compress(self.table.state.values[positions] != State.OPEN.value, positions)

    def job(self, positions: Array) -> Callable[[], Weights]:
        """A dismissal teaches that any other report on the shortlist is a better answer."""
        labelled = []
        for position in positions.tolist():
            example, is_quiet = self._example(position), self.table.ids[position] in self.quiet.items
            labelled.append((example, example.positions == position, QUIET_EMPHASIS if is_quiet else 1.0))
        for id, example in self.dismissed.items.items():
            if (others := example.positions != self.table.positions[id]).any():
                labelled.append((example, others, DISMISSAL_EMPHASIS))
        return partial(network.fit, PRIOR, as_cases(labelled), most_steps=MOST_STEPS)

    def adopt(self, weights: Weights) -> None:
        network.predict(PRIOR, weights, np.zeros((1, len(FEATURES.names))))
        self.weights = weights

    def reciprocal_ranks(self, positions: Array) -> Array:
        examples = ((position, self._example(position)) for position in positions.tolist())
        orders = ((at, each.positions[np.argsort(-self._odds(each.features), kind="stable")]) for at, each in examples)
        return np.array([reciprocal_rank(order.tolist(), [position]) for position, order in orders])

    def _odds(self, features: Array) -> Array:
        return network.predict(PRIOR, self.weights, features)

    def _example(self, position: int) -> FixExample:
        id = self.table.ids[position]
        return self.quiet.items.get(id) or self.announced.items[id]

    def _keep_announced(self, shortlist: Shortlist, features: Array) -> None:
        """Keep an example for each report that the change closes, if it would be on the list without the reference."""
        query, positions = shortlist.query, shortlist.positions
        for position in query.closed:
            is_answer = positions == position
            rows = np.flatnonzero(shortlist.is_found_unaided & (is_answer | query.are_unnamed(positions)))
            if is_answer[rows].any():
                hidden = as_announced(features[rows])
                kept = np.lexsort((-PRIOR(hidden.astype(np.float32)), ~is_answer[rows]))[:WIDTH]
                self.announced.put(
                    self.table.ids[position], FixExample(positions[rows[kept]].astype(np.int32), hidden[kept])
                )

    def _file_under(self, examples: LatestExamples, id: ReportId, changes: list[int]) -> None:
        """Keep for the report the example of the last of these changes that listed it, or none if there are none."""
        if not changes:
            examples.items.pop(id, None)
        for example in filter(None, map(self.awaiting.items.get, changes)):
            if self.table.positions[id] in example.positions:
                examples.put(id, example)
