"""The tests by which Sehra et al. compare two models, here on reciprocal ranks case by case."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from models.state.arrays import Array

LEVEL = 0.05
MOST_FOR_SHAPIRO = 5000
"""Beyond this its p-value is unreliable, so it sees an even sample."""


@dataclass(frozen=True, slots=True)
class Comparison:
    """A test is None where it is undefined: too few cases, or none that differ."""

    difference: float
    shapiro: float | None
    """The p-value of the differences being normal."""
    wilcoxon: float | None
    cliff: float
    spearman: float | None

    @property
    def verdict(self) -> str:
        if self.wilcoxon is None or self.wilcoxon >= LEVEL:
            return "no clear difference"
        return "held" if self.difference > 0 else "reversed"


def cliffs_delta(first: Array, second: Array) -> float:
    """How much more often a value of the first exceeds one of the second than the other way round."""
    return float(2 * stats.mannwhitneyu(first, second, method="asymptotic").statistic / (len(first) * len(second)) - 1)


def compare(first: Array, second: Array) -> Comparison:
    differences = first - second
    sample = differences[:: len(differences) // MOST_FOR_SHAPIRO + 1]
    return Comparison(
        float(differences.mean()),
        float(stats.shapiro(sample).pvalue) if len(sample) >= 3 and np.ptp(sample) else None,
        float(stats.wilcoxon(differences).pvalue) if differences.any() else None,
        cliffs_delta(first, second),
        float(stats.spearmanr(first, second).statistic)
        if len(first) >= 3 and np.ptp(first) and np.ptp(second)
        else None,
    )
