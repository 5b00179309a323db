"""A replay's figures, judged by how the whole history ended."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from models.domain.rankings import Ranking
from models.domain.reports import ReportId
from models.metrics.judge import Judge

SCORED = (0.7, 1.0)
"""The part of a history that is scored; the rest gives the models something to learn from."""

Figures = dict[str, float | None]
Samples = defaultdict[str, list[float]]


def score(judge: Judge, rankings: Iterable[tuple[ReportId, Ranking]]) -> Figures:
    """Means to three places; None where there is no case."""
    samples = sample(judge, rankings)
    special = {
        "cases": len(samples["mrr"]),
        "calibration_error": calibration_error(samples["stated"], samples["observed"]),
    }
    return {name: special.get(name, mean(samples[name])) for name in ("cases", *judge.figures)}


def sample(judge: Judge, rankings: Iterable[tuple[ReportId, Ranking]]) -> Samples:
    """Each figure's value on every report that counts for it."""
    samples: Samples = defaultdict(list)
    for id, ranking in rankings:
        for name, value in judge.measure(id, ranking):
            samples[name].append(value)
    return samples


def calibration_error(stated: list[float], observed: list[float]) -> float | None:
    """How far stated probabilities are from observed rates, averaged over ten bins by their size."""
    if not stated:
        return None
    bins = np.minimum((np.array(stated) * 10).astype(int), 9)
    return round(float(np.abs(np.bincount(bins, np.subtract(stated, observed))).sum() / len(stated)), 3)


def mean(values: list[float]) -> float | None:
    return round(sum(values) / len(values), 3) if values else None
