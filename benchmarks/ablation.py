"""This measures each group of features by fitting the network without it, on a replay's examples."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from models.domain.events import Event, Filed
from models.domain.rankings import Example
from models.domain.reports import ReportId
from models.domain.settings import Parameters, Window
from models.learning import network
from models.learning.learner import ShortlistLearner
from models.learning.ranker import Weights
from models.learning.training import select
from models.metrics.outcomes import reciprocal_rank
from models.state.report_table import ReportTable
from models.tasks.registry import TASKS
from models.text.corpus import Corpus

FITS = 4
EVERYTHING = ""


def ablate(
    task: str, events: Iterable[Event], examples: Mapping[ReportId, Example], ended: ReportTable, scored: range
) -> dict[str, float]:
    """Return the change in MRR without each group. Scored reports are ranked by fits on earlier ones."""
    table = ReportTable()
    learner = TASKS[task].build_ranker(TASKS[task].defaults.model, Corpus(table), Parameters())
    assert isinstance(learner, ShortlistLearner)
    masks = {EVERYTHING: np.zeros(len(learner.features.names), bool), **learner.features.groups}
    fitted: dict[str, Weights] = {}
    ranks = defaultdict(list)
    for event in events:
        if isinstance(event, Filed) and len(table) in scored[:: len(scored) // FITS + 1]:
            cases = learner.cases(select(Window(), table, learner.training_set())[0])
            for group, mask in masks.items():
                fitted[group] = network.fit(learner.prior, replace(cases, features=cases.features * ~mask))
        if isinstance(event, Filed) and (example := examples.get(event.id)):
            learner.keep(event.id, example)
            known = TASKS[task].build_judge(ended).truth(event.id)
            if len(table) in scored and known and known.keys and not known.provisional:
                for group, mask in masks.items():
                    order = np.argsort(-network.predict(learner.prior, fitted[group], example.features * ~mask))
                    ranks[group].append(reciprocal_rank((example.keys[row] for row in order), known.keys))
        table.observe(event)
    return {group: float(np.mean(ranks[group]) - np.mean(ranks[EVERYTHING])) for group in learner.features.groups}
