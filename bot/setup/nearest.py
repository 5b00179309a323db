"""The name that a user most likely meant."""

from collections.abc import Iterable
from difflib import get_close_matches


def find_nearest(typed: str, names: Iterable[str], least: float = 0.6) -> str | None:
    """An address typed without its domain, or a label without its prefix, is nearest to the whole one.

    `least` is the likeness, from 0 to 1, below which nothing is offered.
    """
    typed = typed.casefold().removeprefix("@")
    spelt = {name.casefold(): name for name in sorted(names, reverse=True)}
    stem = _stem(typed)
    alike = set(get_close_matches(stem, {_stem(name) for name in spelt}, n=1, cutoff=least))
    best = get_close_matches(typed, [name for name in spelt if _stem(name) in alike], n=1, cutoff=0)
    return spelt[best[0]] if best else None


def _stem(name: str) -> str:
    """A domain or prefix that many names share would make them all look alike."""
    return name.partition("@")[0].rpartition(":")[2].strip() or name
