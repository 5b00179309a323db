"""This module tells whether two stack traces end in the same error. One helper or wrapper can raise many."""

import re
from dataclasses import dataclass
from functools import lru_cache

from models.domain.reports import Markup, Report
from models.text.clues import error_in, fixed_words, frame_in
from models.text.reading import lines_of

NEAR = 3
"""An error belongs to a trace if it is within this many lines of a frame."""
MOST_ERRORS, LONGEST_LINE = 12, 600
ALIKE = 0.75
"""Two messages are the same if they share this much of the shorter one's words."""

_CAUSE = re.compile(r"--->|\bcaused by:", re.IGNORECASE)
_RAISED = re.compile(r"\b(\w*(?:Exception|Error))(?: \([^()]{1,40}\)| \[\w{1,40}\])?(?::(.*)|\s*$)")
_QUOTED = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*"|`[^`]*`)""")
_WORD = re.compile(r"[^\W\d_]+")
_GENERAL = ("Error", "Exception")
_NOT_ENGLISH = re.compile(
    r"\b(?:der|das|ein|eine[mnrs]?|nicht|kein\w*|ist|wurde|werden|kann|konnte|auf|für|le|la|les|une?|est|pas|du|dans"
    r"|el|los|una|se|de|en|que|puede|il|di|della|stato|uma?|foi|het|een|niet|geen|inte|ikke|ett|ej|och|nie|jest|nelze"
    r"|ei|ole|nem|bir|tidak|yang)\b|[^\W\x00-\x7f]"
)


@dataclass(frozen=True, slots=True)
class Failure:
    kind: str
    """This is the exception's class, or is empty if the text names none or only the most general."""
    words: frozenset[str]
    is_english: bool

    @classmethod
    def of(cls, kind: str, message: str) -> "Failure":
        text = " ".join(fixed_words(_QUOTED.sub(" ", message)))
        return cls("" if kind in _GENERAL else kind, frozenset(_WORD.findall(text)), not _NOT_ENGLISH.search(text))

    def may_be(self, other: "Failure") -> bool:
        """A message may be a translation of the other, so messages are compared only if both are in English."""
        if self.kind and other.kind and self.kind != other.kind:
            return False
        if not (self.is_english and other.is_english):
            return True
        return len(self.words & other.words) >= ALIKE * min(len(self.words), len(other.words))


def have_other_errors(one: Report, other: Report) -> bool:
    """Return whether each report's trace has an error or a cause that the other's lacks."""
    ours, theirs = _failures(one.text, one.markup), _failures(other.text, other.markup)
    return _has_more(ours, theirs) and _has_more(theirs, ours)


def _has_more(ours: tuple[Failure, ...], theirs: tuple[Failure, ...]) -> bool:
    return any(not any(map(each.may_be, theirs)) for each in ours)


@lru_cache(64)
def _failures(text: str, markup: Markup) -> tuple[Failure, ...]:
    lines = lines_of(text, markup)
    are_frames = [frame_in(line) is not None for line in lines]
    found = []
    for number, line in enumerate(lines):
        if are_frames[number] or not any(are_frames[max(number - NEAR, 0) : number + NEAR + 1]):
            continue
        for part in _CAUSE.split(line[:LONGEST_LINE]):
            if raised := _RAISED.search(part):
                found.append(Failure.of(raised[1], raised[2] or ""))
            elif error := error_in(part):
                found.append(Failure.of("", error.message))
    return tuple(dict.fromkeys(found))[:MOST_ERRORS]
