"""A linear classifier for every name, by ridge regression in the space of the likenesses that a query already has."""

import numpy as np

from models.state.arrays import Array
from models.state.snapshots import Stateful
from models.tasks.routing.routes import Routes
from models.text.corpus import Corpus, Query

MEMORY = 2000
"""It learns from this many of the latest reports that a person gave a name."""
FEWEST, GROWTH, MOST_UNLEARNED = 10, 1 / 8, 250
"""It is fitted again once they have grown by this share, within these bounds."""
RIDGE = 2


class Regression(Stateful):
    kept = ("_positions", "_codes", "_duals", "_fitted_at")

    def __init__(self, corpus: Corpus, routes: Routes) -> None:
        self.corpus, self.routes = corpus, routes
        self._positions: Array = np.zeros(0, int)
        self._codes: Array = np.zeros(0, int)
        self._duals: Array = np.zeros((0, 0), np.float32)
        """Names by reports."""
        self._fitted_at = 0

    def __call__(self, query: Query) -> Array:
        """By code: about the chance of each name, if the report gets any."""
        rows, scores = self._positions, np.zeros(len(self.routes), np.float32)
        text, grams, meaning = (each[rows] for each in (query.cosines("text"), query.cosines("grams"), query.meaning))
        scores[self._codes] = self._duals @ _kernel(text, grams, meaning, query.in_component[rows], query.in_area[rows])
        return scores

    def fit_if_due(self) -> None:
        if self.routes.edits - self._fitted_at < min(max(GROWTH * self._fitted_at, FEWEST), MOST_UNLEARNED):
            return
        from scipy.linalg import cho_factor, cho_solve

        self._fitted_at, corpus = self.routes.edits, self.corpus
        positions = np.flatnonzero(self.routes.taught() & corpus.substantial.values)[-MEMORY:]
        names = self.routes.of(positions)
        codes, columns = np.unique(names.codes[names.fair], return_inverse=True)
        wanted = np.zeros((len(positions), len(codes)), np.float32)
        wanted[names.rows[names.fair], columns] = 1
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
