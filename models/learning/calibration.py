from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from models.state.arrays import Array

PULL = np.diag([10.0, 3.0])
"""The starting slope and shift of a fit weigh as much as this many outcomes."""


@dataclass(frozen=True, slots=True)
class Calibration:
    """A straight line maps the log odds that a model states to those observed."""

    slope: float = 1.0
    shift: float = 0.0
    covariance: Sequence[Sequence[float]] = ((0.1, 0), (0, 0.33))

    def __call__(self, stated: Array) -> Array:
        observed: Array = expit(self.slope * log_odds(stated) + self.shift)
        return observed

    def running_means(self, stated: Array) -> tuple[Array, Array]:
        """Return the mean probability of the first 1, 2, 3, ... entries, and each mean's standard error."""
        chances, counts = self(stated), np.arange(1, len(stated) + 1)
        gradients = np.cumsum(_design(stated) * (chances * (1 - chances))[:, None], axis=0) / counts[:, None]
        return np.cumsum(chances) / counts, np.sqrt((gradients @ np.array(self.covariance) * gradients).sum(axis=1))

    @classmethod
    def fit(
        cls, stated: Array, hits: Array, weights: Array | float = 1.0, start: "Calibration | None" = None
    ) -> "Calibration":
        """Fit by logistic regression. With few outcomes, the line stays near `start`, or near no correction."""
        design, prior = _design(stated), np.array([start.slope, start.shift] if start else [1.0, 0.0])
        line = prior
        for _ in range(20):
            fitted = expit(design @ line)
            gradient = design.T @ (weights * (fitted - hits)) + PULL @ (line - prior)
            covariance = np.linalg.inv((design.T * (weights * fitted * (1 - fitted))) @ design + PULL)
            step = covariance @ gradient
            line = line - step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-3:
                break
        return cls(max(float(line[0]), 0.05), float(line[1]), covariance.tolist())


def log_odds(probabilities: Array) -> Array:
    odds: Array = logit(np.minimum(np.maximum(probabilities, 1e-5), 1 - 1e-5))
    return odds


def _design(stated: Array) -> Array:
    return np.column_stack([log_odds(stated), np.ones(len(stated))])
