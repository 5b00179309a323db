from collections.abc import Sequence

import numpy as np

from models.state.arrays import Array, best

DEPTH = 50


def amalgamate(cosines: Sequence[Array], allowed: Array | bool = True) -> Array:
    """A report at place p of a model's list scores 1/p. Return the sums, with zero where not `allowed`."""
    scores = np.zeros(len(cosines[0]))
    for each in cosines:
        listed = best(each, DEPTH)
        scores[listed] += 1 / np.arange(1, len(listed) + 1)
    kept: Array = scores * allowed
    return kept
