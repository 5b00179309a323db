"""Until people have sorted enough reports on a tracker, its chances lean on weights that were fitted elsewhere.

The weights come from stretches of 200 or 300 reports of Xamarin (components) and Cython (labels), each replayed as if
it were a new tracker. They rest mostly on a category's name and on what was filed in it.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from models.learning.network import chances
from models.state.arrays import Array
from models.tasks.naming import share_named
from models.tasks.routing.features import FEATURES
from models.tasks.routing.shortlist import Shortlist


@dataclass(frozen=True)
class StartingModel:
    bias: float
    named_in_title: float
    named_in_text: float
    own_named_in_title: float
    """This weighs a title that names a category which the report already has."""
    weights: Mapping[str, float]
    """These weigh the network's features."""

    def __call__(self, shortlist: Shortlist, features: Array) -> Array:
        """Return each candidate's chance."""
        categories, title, text = shortlist.categories, shortlist.title_terms, shortlist.query.terms
        own = (share_named(categories.key(code), title) for code in categories.codes_of(shortlist.report))
        names = [
            self.named_in_title * share_named(key, title) + self.named_in_text * share_named(key, text)
            for key in shortlist.keys
        ]
        odds = FEATURES.prior(self.weights, self.bias, decay=0)(features.astype(np.float32))
        return chances(odds + np.array(names) + self.own_named_in_title * max(own, default=0))


FOR_COMPONENTS = StartingModel(
    bias=-6.1,
    named_in_title=0.5,
    named_in_text=1.5,
    own_named_in_title=-0.65,
    weights={"has near, 1000 days": 0.8, "own near, 1000 days": -0.45, "usual meaning": 0.85, "same product": 1.55}
    | {"given related, 1000 days": 0.5, "given all, 1000 days": 0.1, "rate all, 1000 days": 0.1}
    | {"by a developer": -0.45},
)
FOR_LABELS = StartingModel(
    bias=-3.15,
    named_in_title=1.1,
    named_in_text=0.45,
    own_named_in_title=0,
    weights={"has near, 1000 days": 0.55, "usual meaning": 0.5, "given related, 1000 days": 0.2}
    | {"given all, 1000 days": 1},
)
