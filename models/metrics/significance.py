"""These tests compare two models as Sehra et al. do, here on the reciprocal rank of each case."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from models.state.arrays import Array

LEVEL = 0.05
MOST_FOR_SHAPIRO = 5000
"""Shapiro's p-value is unreliable on more cases than this, so the test gets an evenly spaced sample."""


@dataclass(frozen=True, slots=True)
class Comparison:
    """`shapiro` and `wilcoxon` are p-values. A test is None if the cases are too few, or none differ."""

    difference: float
    shapiro: float | None
    wilcoxon: float | None
    cliff: float
    spearman: float | None

    @property
    def verdict(self) -> str:
        if self.wilcoxon is None or self.wilcoxon >= LEVEL:
            return "no clear difference"
        return "held" if self.difference > 0 else "reversed"


def cliffs_delta(first: Array, second: Array) -> float:
    """Return how much more often a value of `first` exceeds one of `second` than the reverse."""
    return float(2 * stats.mannwhitneyu(first, second, method="asymptotic").statistic / (len(first) * len(second)) - 1)


def compare(first: Array, second: Array) -> Comparison:
    differences = first - second
    sample = differences[:: len(differences) // MOST_FOR_SHAPIRO + 1]
    both_vary = len(first) >= 3 and np.ptp(first) and np.ptp(second)
    return Comparison(
        float(differences.mean()),
        float(stats.shapiro(sample).pvalue) if len(sample) >= 3 and np.ptp(sample) else None,
        float(stats.wilcoxon(differences).pvalue) if differences.any() else None,
        cliffs_delta(first, second),
        float(stats.spearmanr(first, second).statistic) if both_vary else None,
    )
