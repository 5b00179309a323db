"""A small network turns a shortlist's features into probabilities.

Each candidate gets a log odds against "none of these": a fixed linear prior, plus a learned linear term and one hidden
layer. A softmax over the shortlist and "none" is fitted to the right answers, so one model both ranks and says how
likely it is that any candidate is right.
"""

import math
from dataclasses import dataclass

import numpy as np

from models.learning.ranker import Weights
from models.state.arrays import Array

SEED = 1
HIDDEN = 32
BATCH = 32
MOST_STEPS = 800
RATE = 0.01
PRIOR_CASES = 3
"""Weight decay is the prior's plus this over the number of answered cases, so that a few cases change little."""
LEARNED = ("inner", "thresholds", "outer", "linear", "bias")
DECAYED = ("inner", "outer", "linear")


@dataclass(frozen=True, slots=True)
class Cases:
    """Each case is a shortlist, padded to one length. `present` is False in the padding."""

    features: Array
    """Its axes are cases, candidates and features."""
    present: Array
    right: Array
    emphasis: Array
    """Each case is drawn this often, relative to the others."""
    thinning: float = 1.0
    """Cases without an answer are drawn this many times less often than they occur. The fit corrects for it."""


@dataclass(frozen=True, slots=True)
class Prior:
    weights: Array
    bias: float
    decay: float
    """The fit is pulled back to the prior this strongly, however many cases there are."""

    def __call__(self, features: Array) -> Array:
        odds: Array = features @ self.weights + np.float32(self.bias)
        return odds


def predict(prior: Prior, weights: Weights | None, features: Array) -> Array:
    features = features.astype(np.float32)
    if weights is None:
        return prior(features)
    odds: Array = prior(features) + _forward(weights, (features - weights["mean"]) / weights["spread"])[1]
    return odds


def chances(odds: Array, none: float = 0.0) -> Array:
    """Return a softmax over the last axis and one more choice, at log odds `none`, whose share is left out."""
    top = np.maximum(odds.max(axis=-1, keepdims=True), max(none, -1e3))
    mass = np.exp(odds - top)
    shares: Array = mass / np.maximum(mass.sum(axis=-1, keepdims=True) + np.exp(none - top), 1e-30)
    return shares


def fit(prior: Prior, cases: Cases, batch: int = BATCH, most_steps: int = MOST_STEPS) -> Weights:
    random = np.random.default_rng(SEED)
    answered = max(int(cases.right.any(axis=1).sum()), 1)
    steps, decay = min(60 + answered // 2, most_steps), prior.decay + PRIOR_CASES / answered
    weights = _initial(cases, random)
    drawn = random.choice(len(cases.features), steps * batch, p=cases.emphasis / cases.emphasis.sum())
    rows, batches = np.unique(drawn, return_inverse=True)
    standard = cases.features[rows].astype(np.float32)
    fixed = np.where(cases.present[rows], prior(standard) + np.float32(math.log(cases.thinning)), np.float32(-np.inf))
    standard -= weights["mean"]
    standard /= weights["spread"]
    flat, right = _pack(weights), cases.right[rows]
    pull = np.concatenate([np.full(weights[name].size, decay * (name in DECAYED), np.float32) for name in LEARNED])
    drift, scale = np.zeros_like(flat), np.zeros_like(flat)
    for step, chosen in enumerate(batches.reshape(steps, batch), 1):
        rate = RATE * min(step / 20, 1, 2 * (1 - step / steps) + 0.05)
        gradient = _gradient(weights, standard[chosen], fixed[chosen], right[chosen]) + pull * flat
        drift += 0.1 * (gradient - drift)
        scale += 0.01 * (gradient * gradient - scale)
        flat -= rate / (1 - 0.9**step) * drift / (np.sqrt(scale / (1 - 0.99**step)) + 1e-6)
    if not np.isfinite(flat).all():
        raise ArithmeticError("the fit diverged")
    return {name: array.copy() for name, array in weights.items()}


def _pack(weights: Weights) -> Array:
    """Return the learned weights as one vector, and turn the entries of `weights` into views of it."""
    flat, end = np.concatenate([weights[name].ravel() for name in LEARNED]), 0
    for name in LEARNED:
        weights[name] = flat[end : (end := end + weights[name].size)].reshape(weights[name].shape)
    return flat


def _initial(cases: Cases, random: np.random.Generator) -> Weights:
    count, every = cases.features.shape[2], max(len(cases.features) // 500, 1)
    sample = cases.features[::every][cases.present[::every]].astype(np.float32)
    weights = {
        "mean": sample.mean(axis=0),
        "spread": sample.std(axis=0) + 0.05,
        "inner": random.normal(0, 0.5 / math.sqrt(count), (count, HIDDEN)),
        "thresholds": np.zeros(HIDDEN),
        "outer": random.normal(0, 0.05, HIDDEN),
        "linear": np.zeros(count),
        "bias": np.zeros(1),
    }
    return {name: array.astype(np.float32) for name, array in weights.items()}


def _forward(weights: Weights, standard: Array) -> tuple[Array, Array]:
    hidden = standard @ weights["inner"]
    hidden += weights["thresholds"]
    np.maximum(hidden, 0, out=hidden)
    return hidden, hidden @ weights["outer"] + standard @ weights["linear"] + weights["bias"]


def _gradient(weights: Weights, standard: Array, fixed: Array, right: Array) -> Array:
    """The loss is the mean negative log probability of the right answers, or of "none" if there are none."""
    standard = standard.reshape(-1, standard.shape[2])
    hidden, learned = _forward(weights, standard)
    odds = fixed + learned.reshape(fixed.shape)
    error = (chances(odds) - chances(np.where(right, odds, -np.inf), none=-math.inf)).reshape(-1) / len(fixed)
    outer, active = error @ hidden, (hidden > 0).astype(np.float32)
    thresholds = error @ active * weights["outer"]
    inner = standard.T @ np.multiply(active, error[:, None], out=active) * weights["outer"]
    return np.concatenate([inner.ravel(), thresholds, outer, error @ standard, error.sum(keepdims=True)])
