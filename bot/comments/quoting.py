"""Making users' text inert inside a comment: it cannot mention, link, mark a duplicate or pass for our marker."""

import re
import unicodedata

from adapters.tracker import Markup

LONGEST = 120
JOINER = "\u2060"
"""Invisible, and neither a letter nor a space, so that a tracker's patterns do not match across it."""

_ACTIVE = re.compile(
    r"""(?<=[@\#])(?=\w)                      # mentions, addresses, issue numbers
      | (?<=\w)(?=:\S|\#|@)                   # any scheme, owner/name#12
      | (?<=\bwww)(?=\.) | (?<=\bgh)(?=-\d) | (?<=\bcve)(?=-\d)
      | (?<=bu)(?=gs?\s*\#?\s*\d) | (?<=comme)(?=nts?\s*\#?\s*\d) | (?<=attachme)(?=nt\s*\#?\s*\d)
      | (?<=duplicat)(?=e\ of) | (?<=suggestio)(?=n\ by) | (?<=\])(?=[(\[]) | (?<=<)(?=[!/a-z])""",
    re.IGNORECASE | re.VERBOSE,
)


def one_line(text: str) -> str:
    """Of limited length, without control or formatting characters."""
    line = "".join(
        char for char in " ".join(text[:1000].split()) if unicodedata.category(char) not in ("Cc", "Cf", "Cs")
    )
    return line if len(line) <= LONGEST else f"{line[: LONGEST - 1]}…"


def quote(text: str, markup: Markup) -> str:
    """One inert line. In Markdown it is a code span, which only a backtick could end."""
    inert = _ACTIVE.sub(JOINER, one_line(text).replace("`", "'")).replace(f"{JOINER}::", "::")
    return f"`{inert or ' '}`" if markup == "markdown" else inert
