"""How one report refers to another."""

import re
from functools import lru_cache

_REFERENCE = re.compile(
    r"(?=[#?&biA-Z])(?:#|\b(?i:bug\s*#?|issues?[/ ]#?)|[?&](?i:id)=|\b(?P<project>[A-Z]{2,})-)(?P<number>\d{1,9})\b"
)
MOST = 200
"""A text with more is a list or a log."""


@lru_cache(1)
def references(text: str) -> tuple[int | str, ...]:
    """The ids that a text may stand for, in order. `PROJ-12` may be that key, or report 12."""
    found: dict[int | str, None] = {}
    for match in _REFERENCE.finditer(text):
        found[int(match["number"])] = None
        if match["project"]:
            found[match[0]] = None
        if len(found) >= MOST:
            break
    return tuple(found)
