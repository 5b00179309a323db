import re
from functools import lru_cache

_REFERENCE = re.compile(
    r"(?=[#?&biA-Z])(?:#|\b(?i:bug\s*#?|issues?[/ ]#?)|[?&](?i:id)=|\b(?P<project>[A-Z]{2,})-)(?P<number>\d{1,9})\b"
)
MOST_IDS = 200
"""A text with more references than this is a list or a log."""


@lru_cache(1)
def references(text: str) -> tuple[int | str, ...]:
    """Return the ids that a text may refer to, in order. `PROJ-12` may be that key, or report 12."""
    found: dict[int | str, None] = {}
    for match in _REFERENCE.finditer(text):
        found[int(match["number"])] = None
        if match["project"]:
            found[match[0]] = None
        if len(found) >= MOST_IDS:
            break
    return tuple(found)
