"""How one report refers to another."""

import re

_REFERENCE = re.compile(
    r"(?:#|\bbug\s*#?|\bissues?[/ ]#?|[?&]id=|\b(?P<project>(?-i:[A-Z]{2,}))-)(?P<number>\d{1,9})\b",
    re.IGNORECASE,
)
MOST = 200
"""A text with more is a list or a log."""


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
