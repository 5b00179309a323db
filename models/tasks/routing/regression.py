"""Kernel ridge regression scores every category, from the similarities that a query already has."""

import numpy as np

from models.state.arrays import Array
from models.state.snapshots import Stateful
from models.tasks.routing.categories import Categories
from models.text.corpus import Corpus, Query

MEMORY = 2000
"""The model learns from this many of the latest reports that a person gave a category."""
FEWEST, GROWTH, MOST_UNLEARNED = 10, 1 / 8, 250
"""It is fitted again when people's edits have grown by this share, within these bounds."""
RIDGE = 2


class Regression(Stateful):
    kept = ("_positions", "_codes", "_duals", "_fitted_at")

    def __init__(self, corpus: Corpus, categories: Categories) -> None:
        self.corpus, self.categories = corpus, categories
        self._positions: Array = np.zeros(0, int)
        self._codes: Array = np.zeros(0, int)
        self._duals: Array = np.zeros((0, 0), np.float32)
        """Its shape is categories by reports."""
        self._fitted_at = 0

    def __call__(self, query: Query) -> Array:
        """Estimate the chance of each category, by code, given that the report gets any."""
        rows, scores = self._positions, np.zeros(len(self.categories), np.float32)
        text, grams, meaning = (each[rows] for each in (query.cosines("text"), query.cosines("grams"), query.meaning))
        scores[self._codes] = self._duals @ _kernel(text, grams, meaning, query.in_component[rows], query.in_area[rows])
        return scores

    def fit_if_due(self) -> None:
        if self.categories.edits - self._fitted_at < min(max(GROWTH * self._fitted_at, FEWEST), MOST_UNLEARNED):
            return
        from scipy.linalg import cho_factor, cho_solve

        self._fitted_at, corpus = self.categories.edits, self.corpus
        positions = np.flatnonzero(self.categories.manual() & corpus.has_content.values)[-MEMORY:]
        members = self.categories.of(positions)
        codes, columns = np.unique(members.codes[members.trusted], return_inverse=True)
        wanted = np.zeros((len(positions), len(codes)), np.float32)
        wanted[members.rows[members.trusted], columns] = 1
        text, grams = (corpus.indexes[field].cosines_among(positions) for field in ("text", "grams"))
        meaning = corpus.vectors.cosines_among(positions)
        meaning = meaning if meaning.diagonal().all() else text
        components, areas = corpus.table.component.values[positions], corpus.areas.values[positions]
        kernel = _kernel(
            text, grams, meaning, components[:, None] == components, (areas[:, None] == areas) & (areas >= 0)
        )
        kernel[np.diag_indices_from(kernel)] += RIDGE
        self._duals = np.ascontiguousarray(cho_solve(cho_factor(kernel, overwrite_a=True), wanted).T)
        self._positions, self._codes = positions, codes


def _kernel(text: Array, grams: Array, meaning: Array, in_component: Array, in_area: Array) -> Array:
    kernel: Array = text + 0.5 * grams + np.exp(2 * (meaning - 1))
    kernel += np.float32(0.1) * (1 + in_component.view(np.int8) + in_area.view(np.int8))
    return kernel
