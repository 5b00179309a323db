"""The calibration and the threshold that follow from a record of stated probabilities and hits."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from models.state.arrays import Array


@dataclass(frozen=True, slots=True)
class Calibration:
    """A straight line between the log odds that a model states and those observed."""

    slope: float = 1.0
    shift: float = 0.0

    def __call__(self, stated: Array) -> Array:
        observed: Array = expit(self.slope * _log_odds(stated) + self.shift)
        return observed

    @classmethod
    def fit(cls, stated: Array, hits: Array) -> "Calibration":
        """Logistic regression, drawn towards taking the model at its word while the record is short."""
        design = np.column_stack([_log_odds(stated), np.ones(len(stated))])
        prior, pull = np.array([1.0, 0.0]), np.diag([10.0, 3.0])
        line = prior
        for _ in range(20):
            fitted = expit(design @ line)
            gradient = design.T @ (fitted - hits) + pull @ (line - prior)
            step = np.linalg.solve((design.T * (fitted * (1 - fitted))) @ design + pull, gradient)
            line = line - step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-3:
                break
        return cls(max(float(line[0]), 0.05), float(line[1]))


def lowest_threshold(confidences: Array, hits: Array, precision: float, fewest_hits: int) -> float | None:
    """The lowest confidence at which speaking would have been right often enough; None if there is none.

    One miss is added to every count, and a few hits are required, so that a lucky streak does not open the gate.
    """
    order = np.argsort(-confidences, kind="stable")
    ordered, right = confidences[order], np.cumsum(hits[order])
    last_of_equals = np.diff(ordered, append=-np.inf) < 0
    enough = (right >= precision * np.arange(2, len(order) + 2)) & (right >= fewest_hits) & last_of_equals
    return float(ordered[enough][-1]) if enough.any() else None


def _log_odds(probabilities: Array) -> Array:
    odds: Array = logit(np.clip(probabilities, 1e-5, 1 - 1e-5))
    return odds
