from collections.abc import Mapping

import numpy as np

from models.state.arrays import Array

Scopes = Mapping[str, tuple[Array, tuple[int, ...]]]
"""Each named scope has a weight for every report, and the half-lives in days at which those weights decay."""


def decay(days: Array, half_life: float) -> Array:
    weights: Array = np.exp2(np.maximum(days / -half_life, -40))
    return weights


def weigh_scopes(scopes: Scopes, decays: Mapping[int, Array]) -> tuple[list[str], Array]:
    """Return a name and a row of weights for each scope at each of its half-lives."""
    names = [f"{name}, {days} days" for name, (_, half_lives) in scopes.items() for days in half_lives]
    table = np.empty((len(names), len(next(iter(decays.values())))), np.float32)
    rows = iter(table)
    for scope, half_lives in scopes.values():
        weights = scope.astype(np.float32, copy=False)
        for days in half_lives:
            np.multiply(weights, decays[days], out=next(rows))
    return names, table


def cubed(values: Array) -> Array:
    """NumPy's powers above the second are slow on zeros."""
    cubes: Array = values**2 * values
    return cubes


def sharpen(values: Array, steepness: float) -> Array:
    """Return weights that fall exponentially from the highest value. A value of zero gets zero."""
    weights: Array = np.exp(np.maximum(steepness * (values - values.max(initial=0)), -30)) * (values > 0)
    return weights


def log_share(shares: Array) -> Array:
    logs: Array = np.log(shares + 0.005) / 3 + 1
    return logs
