import numpy as np

from models.domain.rankings import Reason
from models.state.arrays import Array
from models.tasks.naming import named_in
from models.tasks.routing.shortlist import PastReports
from models.text.corpus import Query

SIMILAR = 0.48
"""A report is similar if the mean of its embedding cosine and the root of its word cosine reaches this."""
LAST_FEW = 20


def reasons_for(query: Query, past: PastReports, codes: Array) -> list[tuple[Reason, ...]]:
    """Return each category's reasons, strongest first."""
    ids, members = query.corpus.table.ids, past.members
    likeness = (query.meaning[past.positions] + np.sqrt(query.cosines("text")[past.positions])) / 2
    sorted_here = np.zeros(len(past.positions), bool)
    sorted_here[members.rows[members.given]] = True
    last_few = np.flatnonzero(sorted_here & past.in_component & past.latest)[-LAST_FEW:]
    counted = members.codes[
        members.given & past.in_component[members.rows] & (members.rows >= last_few.min(initial=len(likeness)))
    ]
    found = []
    for code in codes.tolist():
        pairs = np.flatnonzero((members.codes == code) & members.trusted)
        reasons, count = [], int(np.count_nonzero(counted == code))
        if count >= 2:
            reasons.append(Reason("given lately", count, len(last_few)))
        if len(pairs):
            pair = pairs[(likeness[members.rows[pairs]] + 0.03 * members.given[pairs]).argmax()]
            kind, id = "given" if members.given[pair] else "filed", ids[past.positions[members.rows[pair]]]
            is_similar = likeness[members.rows[pair]] >= SIMILAR
            reasons.insert(0 if is_similar else 1, Reason(f"{kind} similar" if is_similar else kind, report=id))
        if named := named_in(query.report.title, past.categories.key(code)):
            reasons.insert(1 if reasons and reasons[0].kind.endswith("similar") else 0, named)
        found.append(tuple(reasons))
    return found
