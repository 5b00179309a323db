"""This module quotes users' text so that it cannot mention, link, mark a duplicate or imitate our marker."""

import re
import unicodedata
from dataclasses import dataclass
from typing import ClassVar

from adapters.tracker import Record
from models.domain.reports import Person

LONGEST = 120
JOINER = "\u2060"
"""This invisible character is neither a letter nor a space, so a tracker's patterns do not match across it."""

_ACTIVE = re.compile(
    r"""(?<=[@\#])(?=\w)                      # mentions, addresses, issue numbers
      | (?<=\w)(?=:\S|\#|@)                   # any scheme, owner/name#12
      | (?<=\bwww)(?=\.) | (?<=\bgh)(?=-\d) | (?<=\bcve)(?=-\d)
      | (?<=bu)(?=gs?\s*\#?\s*\d) | (?<=comme)(?=nts?\s*\#?\s*\d) | (?<=attachme)(?=nt\s*\#?\s*\d)
      | (?<=duplicat)(?=e\ of) | (?<=suggestio)(?=n\ by) | (?<=\])(?=[(\[]) | (?<=<)(?=[!/a-z])""",
    re.IGNORECASE | re.VERBOSE,
)


def one_line(text: str) -> str:
    """Return at most 120 characters, without control or formatting characters."""
    line = "".join(
        char for char in " ".join(text[:1000].split()) if unicodedata.category(char) not in ("Cc", "Cf", "Cs")
    )
    return line if len(line) <= LONGEST else f"{line[: LONGEST - 1]}…"


@dataclass(frozen=True)
class Dialect:
    """A dialect writes the parts of a comment. This one writes plain text; other markups have subclasses."""

    markup: ClassVar[str] = "plain"
    template: ClassVar[str] = "comments/plain.txt"
    ping: bool = False
    backlinks: bool = False

    def quote(self, text: str) -> str:
        return _ACTIVE.sub(JOINER, one_line(text).replace("`", "'")).replace(f"{JOINER}::", "::")

    def block_quote(self, text: str) -> str:
        """Quote a whole comment in a triager's reply. Its links stay as they are."""
        return "\n".join(f"> {line}".rstrip() for line in text.splitlines())

    def link(self, record: Record) -> str:
        id = record.report.id
        return f"bug {id}" if isinstance(id, int) else self.quote(id)

    def who(self, person: Person) -> str:
        return self.quote(person.name or person.login.partition("@")[0])
