"""This model says how likely it is that people will confirm a match, by a mark or by a link.

Its weights are the same on every tracker, and the policy calibrates the result on the tracker's own record.
"""

from collections.abc import Collection

import numpy as np
from scipy.special import expit

from models.domain.rankings import Candidate, Example
from models.learning.calibration import log_odds
from models.tasks.duplicates.features import FEATURES
from models.text.corpus import Query

WITH_MEASURES = {
    "bias": -1.8,
    "score": 0.36,
    "text": 0.3,
    "meaning within the shortlist": 1.8,
    "age": -0.2,
    "time closed": -0.65,
    "mentions": 0.65,
}
BY_SCORE = {"bias": -0.4, "score": 0.63, "mentions": 0.16}
"""A ranker that has learned from many duplicates has weighed the measures itself, so its score takes their place."""
DUPLICATES_FOR_FULL_TRUST = 300
UNRANKED = {"place": -0.2, "error": 0.55, "frame": 0.4, "trace": 1.2, "unexplained": -0.6}
"""The ranker does not see these. All the weights above come from fits on public trackers."""
BY_HAND = {"copy": 1.5, "other error": -1.5, "sibling": -2.0, "prefilled title": -1.0}
"""These signs are rare on those trackers. A link confirms siblings too, so a fit would understate the objections."""
SUREST = 0.98


def confirmation(query: Query, example: Example, candidate: Candidate, place: int, signs: Collection[str]) -> float:
    """Return the chance before calibration. `signs` are kinds of reasons and objections.

    A copy that missed the shortlist is measured as its first entry. Without embeddings, words stand in for meaning.
    """
    table, group = query.corpus.table, query.corpus.table.groups.of(candidate.key)
    matched = candidate.reasons[0].report if candidate.reasons else candidate.key
    row = example.features[example.keys.index(matched) if matched in example.keys else 0]
    evidence = dict(zip(FEATURES.names, row.tolist(), strict=True))
    evidence["meaning within the shortlist"] = evidence["meaning within the shortlist"] or evidence["text"]
    evidence["score"] = log_odds(np.array(min(candidate.score, SUREST)))
    evidence["mentions"] = np.log1p(len(table.links.to(group) | table.cites.to(group)))
    evidence |= {"bias": 1, "place": place, "prefilled title": query.has_prefilled_title} | dict.fromkeys(signs, 1)
    trust = min(int(np.count_nonzero(table.is_repeat.values)) / DUPLICATES_FOR_FULL_TRUST, 1)
    with_measures, by_score, rest = (
        sum(weight * evidence.get(name, 0) for name, weight in weights.items())
        for weights in (WITH_MEASURES, BY_SCORE, UNRANKED | BY_HAND)
    )
    return float(expit((1 - trust) * with_measures + trust * by_score + rest))
