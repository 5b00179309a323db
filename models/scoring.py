"""A replay's figures, judged by how the whole history ended."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from models.arrays import NONE
from models.ledger import Ledger
from models.outcomes import reciprocal_rank
from models.rankings import Ranking, Task
from models.reports import ReportId
from models.truths import truth

SCORED = (0.7, 1.0)
"""The part of a history that is scored; the rest gives the models something to learn from."""

Figures = dict[str, float | None]
Samples = defaultdict[str, list[float]]


def score(task: Task, ledger: Ledger, rankings: Iterable[tuple[ReportId, Ranking]]) -> Figures:
    """Means to three places; None where there is no case."""
    samples = sample(task, ledger, rankings)
    figures: Figures = {"cases": len(samples["mrr"]), "spoken": len(samples["precision"])}
    if task == "assignees":
        figures["calibration_error"] = calibration_error(samples["stated"], samples["observed"])
        names = ["mrr", "top1", "top3", "handed_over_mrr", "precision", "caught"]
    else:
        names = ["mrr", "recall1", "recall3", "recall5", "recall10", "share", "precision", "caught"]
    return figures | {name: _mean(samples[name]) for name in names}


def sample(task: Task, ledger: Ledger, rankings: Iterable[tuple[ReportId, Ranking]]) -> Samples:
    """Each figure's value on every report that counts for it."""
    samples: Samples = defaultdict(list)
    measure = _measure_assignees if task == "assignees" else _measure_duplicates
    for id, ranking in rankings:
        for name, value in measure(ledger, id, ranking):
            samples[name].append(value)
    return samples


def calibration_error(stated: list[float], observed: list[float]) -> float | None:
    """How far stated probabilities are from observed rates, averaged over ten bins by their size."""
    if not stated:
        return None
    bins = np.minimum((np.array(stated) * 10).astype(int), 9)
    return round(float(np.abs(np.bincount(bins, np.subtract(stated, observed))).sum() / len(stated)), 3)


def _measure_assignees(ledger: Ledger, id: ReportId, ranking: Ranking) -> Iterable[tuple[str, float]]:
    known = truth("assignees", ledger, id)
    if known is None or known.provisional:
        return
    code = ledger.reporter.values[ledger.positions[id]]
    reporter = None if code == NONE else ledger.people.names[code]
    keys = [candidate.key for candidate in ranking.candidates]
    reciprocal = reciprocal_rank(keys, known.keys)
    named = any(candidate.key in known.keys for candidate in ranking.shown)
    yield from (("mrr", reciprocal), ("top1", reciprocal == 1), ("top3", reciprocal >= 1 / 3))
    if reporter not in known.keys:
        yield "handed_over_mrr", reciprocal_rank((key for key in keys if key != reporter), known.keys)
        yield "caught", named
    if ranking.shown:
        yield "precision", named
    if keys and (stated := ranking.candidates[0].probability) is not None:
        yield from (("stated", stated), ("observed", reciprocal == 1))


def _measure_duplicates(ledger: Ledger, id: ReportId, ranking: Ranking) -> Iterable[tuple[str, float]]:
    group = ledger.groups.of(id)
    named = any(candidate.key in group for candidate in ranking.shown)
    yield "share", bool(ranking.shown)
    if ranking.shown:
        yield "precision", named
    if ledger.repeats.values[ledger.positions[id]]:
        reciprocal = reciprocal_rank((candidate.key for candidate in ranking.candidates), group)
        yield from (("mrr", reciprocal), ("caught", named))
        yield from ((f"recall{places}", reciprocal >= 1 / places) for places in (1, 3, 5, 10))


def _mean(values: list[float]) -> float | None:
    return round(sum(values) / len(values), 3) if values else None
