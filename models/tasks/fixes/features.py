"""These features weigh the evidence that a merged change fixed an open report."""

import re
from collections import Counter

import numpy as np

from models.domain.events import Merged
from models.domain.reports import DAY
from models.learning.features import Columns, Features
from models.state.arrays import Array
from models.tasks.fixes.shortlist import Shortlist
from models.tasks.fixes.threads import Threads
from models.text.change_query import ChangeQuery
from models.text.corpus import blank_query
from models.text.reading import bag_of
from models.text.words import grams

_CHORE = re.compile(r"\W*(?:tests?|docs?|refactor|ci|build|chore|style|revert|backport)\b", re.IGNORECASE)


def _words(shortlist: Shortlist) -> Columns:
    query, positions = shortlist.query, shortlist.positions
    indexes = query.corpus.indexes
    text, title = shortlist.match, indexes["title"].compare(query.bag, positions)
    letters = indexes["grams"].cosines_with(bag_of(Counter(grams(query.title))), positions)
    return {
        "text": np.sqrt(text.cosine),
        "covered": text.covered,
        "title": np.sqrt(letters),
        "same title": letters**2,
        "title covered": np.minimum(title.cosine / np.sqrt(title.covered + 1e-6), 1),
        "phrases": np.log1p([len(query.phrases & each.phrases) for each in shortlist.threads]),
        "comments": np.sqrt(_in_comments(shortlist)),
        "length": np.log1p(indexes["text"].lengths(positions)) / 4,
    }


def _in_comments(shortlist: Shortlist) -> Array:
    """Return the share of the change's weight in terms that a report's comments have, discounted for long threads."""
    bag, lengths = shortlist.query.bag, np.array([len(each.terms) for each in shortlist.threads], int)
    if not (len(bag.terms) and lengths.any()):
        return np.zeros(len(lengths))
    weights = (bag.weights * shortlist.query.corpus.indexes["text"].idf(bag.terms)) ** 2
    rows, slots = bag.find(np.concatenate([each.terms for each in shortlist.threads]))
    shared = np.bincount(lengths.cumsum().searchsorted(rows, side="right"), weights[slots], len(lengths))
    shares: Array = 4 * shared / (weights.sum() or 1) / np.log(20 + lengths)
    return shares


def _activity(shortlist: Shortlist) -> Columns:
    merged_at, filed_at = shortlist.query.change.at, shortlist.table.created_at.values[shortlist.positions]
    active_at = np.maximum(filed_at, [each.active_at for each in shortlist.threads])
    return {
        "age": np.log1p((merged_at - filed_at) / DAY) / 4,
        "just filed": np.exp((filed_at - merged_at) / (3 * DAY)),
        "time idle": np.log1p(np.maximum(merged_at - active_at, 0) / DAY) / 4,
        "thread's length": np.log1p([each.comments for each in shortlist.threads]) / 2,
    }


def _scope(shortlist: Shortlist) -> Columns:
    """A broad report resembles many changes and refers to many reports. A chore seldom fixes anything."""
    table, query = shortlist.table, shortlist.query
    return {
        "earlier match": np.sqrt([each.best_match for each in shortlist.threads]),
        "citations": np.log1p([len(table.cites.of(id)) for id in shortlist.ids]),
        "change's length": np.log1p(len(query.bag.terms)) / 4,
        "chore": bool(_CHORE.match(query.title)),
    }


def _author(shortlist: Shortlist) -> Columns:
    return {
        "filed": shortlist.by_author,
        "commented": [shortlist.author in each.writers for each in shortlist.threads],
    }


def _references(shortlist: Shortlist) -> Columns:
    """A report that a change fixes quietly is often a duplicate or a relative of one that it names."""
    positions = shortlist.positions.tolist()
    return {
        "alike": np.sqrt(shortlist.likeness_to_named.max(axis=0, initial=0)),
        "linked": [each in shortlist.links for each in positions],
        "refers": [each in shortlist.referring for each in positions],
        "names any": bool(shortlist.query.named),
    }


def _announcement(shortlist: Shortlist) -> Columns:
    """Only `as_announced` sets these. They let the model learn how announced fixes differ from quiet ones."""
    return {"announced": 0, "announced, time idle": 0}


def _blank() -> Shortlist:
    corpus = blank_query().corpus
    return Shortlist(ChangeQuery(corpus, Merged(0, "", None, ""), []), Threads(corpus.table))


FEATURES = Features(
    {"words": _words, "activity": _activity, "scope": _scope, "author": _author}
    | {"references": _references, "announced": _announcement},
    _blank(),
)


def as_announced(features: Array) -> Array:
    """Return the features for learning from a report that the change closes, with every trace of references hidden."""
    hidden = features.copy()
    hidden[:, FEATURES.groups["references"]] = 0
    hidden[:, FEATURES.names.index("announced")] = 1
    hidden[:, FEATURES.names.index("announced, time idle")] = features[:, FEATURES.names.index("time idle")]
    return hidden
