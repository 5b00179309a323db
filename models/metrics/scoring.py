"""A replay is scored by how its whole history ended."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from models.domain.rankings import Ranking
from models.domain.reports import ReportId
from models.metrics.judge import Judge

Figures = dict[str, float | None]
Samples = defaultdict[str, list[float]]


def score(judge: Judge, rankings: Iterable[tuple[ReportId, Ranking]]) -> Figures:
    """Return each figure's mean to three decimals, or None if it has no case."""
    samples = sample(judge, rankings)
    error = calibration_error(samples["stated"], samples["observed"])
    special = {"cases": len(samples["mrr"]), "calibration_error": error}
    return {name: special.get(name, mean(samples[name])) for name in ("cases", *judge.figures)}


def sample(judge: Judge, rankings: Iterable[tuple[ReportId, Ranking]]) -> Samples:
    samples: Samples = defaultdict(list)
    for id, ranking in rankings:
        for name, value in judge.measure(id, ranking):
            samples[name].append(value)
    return samples


def calibration_error(stated: list[float], observed: list[float]) -> float | None:
    """Return the mean gap between stated probabilities and observed rates, over ten bins weighted by size."""
    if not stated:
        return None
    bins = np.minimum((np.array(stated) * 10).astype(int), 9)
    return round(float(np.abs(np.bincount(bins, np.subtract(stated, observed))).sum() / len(stated)), 3)


def mean(values: list[float]) -> float | None:
    return round(sum(values) / len(values), 3) if values else None
