from collections.abc import Iterable
from difflib import get_close_matches


def find_nearest(typed: str, names: Iterable[str], least: float = 0.6) -> str | None:
    """Return the name most like `typed`, or None if no similarity (0 to 1) reaches `least`.

    Letter case is ignored. An address may be typed without its domain, and a label without its prefix.
    """
    typed = typed.casefold().removeprefix("@")
    spellings = {name.casefold(): name for name in sorted(names, reverse=True)}
    stems = get_close_matches(_stem(typed), {_stem(name) for name in spellings}, n=1, cutoff=least)
    best = get_close_matches(typed, [name for name in spellings if _stem(name) in stems], n=1, cutoff=0)
    return spellings[best[0]] if best else None


def _stem(name: str) -> str:
    """Drop the domain or prefix, which would make all names that share it look alike."""
    return name.partition("@")[0].rpartition(":")[2].strip() or name
