"""Facts about a name that a reader can check."""

import numpy as np

from models.domain.rankings import Reason
from models.state.arrays import Array
from models.tasks.routing.shortlist import Precedents
from models.text.corpus import Query

SIMILAR = 0.48
"""A report is called similar from this mean of its likeness in meaning and the root of that in words."""
LAST_FEW = 20


def reasons_for(query: Query, past: Precedents, codes: Array) -> list[tuple[Reason, ...]]:
    """For each of these names, the most telling first. Failing all else, a report that has it."""
    ids, names = query.corpus.table.ids, past.names
    likeness = (query.meaning[past.positions] + np.sqrt(query.cosines("text")[past.positions])) / 2
    sorted_here = np.zeros(len(past.positions), bool)
    sorted_here[names.rows[names.given]] = True
    last_few = np.flatnonzero(sorted_here & past.in_component & past.latest)[-LAST_FEW:]
    counted = names.codes[
        names.given & past.in_component[names.rows] & (names.rows >= last_few.min(initial=len(likeness)))
    ]
    found = []
    for code in codes.tolist():
        pairs = np.flatnonzero((names.codes == code) & names.fair)
        reasons, count = [], int(np.count_nonzero(counted == code))
        if count >= 2:
            reasons.append(Reason("given lately", count, len(last_few)))
        if len(pairs):
            pair = pairs[(likeness[names.rows[pairs]] + 0.03 * names.given[pairs]).argmax()]
            kind, id = "given" if names.given[pair] else "filed", ids[past.positions[names.rows[pair]]]
            is_similar = likeness[names.rows[pair]] >= SIMILAR
            reasons.insert(0 if is_similar else 1, Reason(f"{kind} similar" if is_similar else kind, report=id))
        found.append(tuple(reasons))
    return found
