"""A report often names its component or label, as "XLSX export fails" names Export."""

import re
from collections.abc import Collection
from functools import lru_cache

from models.domain.rankings import NAMED, Reason
from models.domain.reports import split_component
from models.text.words import terms

MOST_QUOTED = 3


@lru_cache(1 << 12)
def _name_terms(key: str) -> frozenset[int]:
    """A component's name leaves out its product, and a label's leaves out a prefix such as `area:`."""
    return frozenset(terms(split_component(key)[1].rpartition(":")[2][:200]))


def share_named(key: str, text: Collection[int]) -> float:
    """Return the share of the words of the category's name that are among these terms."""
    name = _name_terms(key)
    return sum(term in text for term in name) / (len(name) or 1)


def named_in(title: str, key: str) -> Reason | None:
    """Return a reason that quotes the title, if the title has every word of the category's name."""
    if share_named(key, terms(title)) < 1:
        return None
    words = (word for word in re.findall(r"\w+", title) if not _name_terms(key).isdisjoint(terms(word)))
    quoted = tuple(dict.fromkeys(words))[:MOST_QUOTED]
    return Reason(NAMED, words=quoted) if quoted else None
