"""Weighing earlier reports by their age and their likeness."""

import numpy as np

from models.state.arrays import Array


def decay(days: Array, half_life: float) -> Array:
    weights: Array = np.exp2(np.maximum(days / -half_life, -40))
    return weights


def sharpen(values: Array, steepness: float) -> Array:
    """Weights that fall off from the highest value, and are zero where the value is."""
    weights: Array = np.exp(np.maximum(steepness * (values - values.max(initial=0)), -30)) * (values > 0)
    return weights


def log_share(shares: Array) -> Array:
    logs: Array = np.log(shares + 0.005) / 3 + 1
    return logs
