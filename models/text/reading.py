"""This module turns a report into bags of terms. It skips boilerplate, and gives logs little weight."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, filterfalse
from zlib import crc32

import numpy as np

from models.domain.reports import Markup, Report
from models.state.arrays import NONE, Array
from models.text.boilerplate import Boilerplate, line_key
from models.text.clues import FEWEST_FRAMES, Clues, error_key, find_clues, frame_in
from models.text.forms import is_unfilled
from models.text.markup import visible_text
from models.text.spam import is_spam
from models.text.titles import is_placeholder
from models.text.words import grams, term, terms, tokens

FIELDS = ("text", "title", "grams", "clues", "labels", "area")

LONGEST_TITLE = 300
LONGEST_LINE = 2000
MOST_LINES = 400
MOST_LABELS = 50
MOST_PROSE_TERMS = 400
MOST_LOG_TERMS = 150
MOST_OWN_TERMS = 30
FEWEST_UNTITLED = 5
"""A report with the form's title is junk unless its description has this many terms of its own."""
TITLE_REPEATS = 3
LOG_WEIGHT = 0.3
SIEVE = 1 << 13
WEIGHT_SCALE = 24 / math.log(2)
"""A weight is kept in a byte, in which a term that occurs once has 24."""

_URL = re.compile(r"https?://\S+")
_WORD = re.compile(r"(?<!\S)[^\W\d_]+[,.!?]?(?!\S)|[^\x00-\u02ff]")
_AREA = re.compile(r"\s*(?:\[([^\]]{1,40})\]|([^\s:]{1,40}(?:,? [^\s:]{1,30}){0,2}):(?:\s|$))")
_PROMPT = re.compile(r"\s*(?:#{1,6} .*|\*\*.*\*\*:?|[-*] \[[ xX]\].*|.{,60}[:?]|_No response_)\s*")


@dataclass(frozen=True, slots=True)
class Bag:
    """A bag holds sorted distinct terms, and a weight for each."""

    terms: Array
    weights: Array

    def is_same(self, other: "Bag") -> bool:
        return self.terms.tobytes() == other.terms.tobytes() and self.weights.tobytes() == other.weights.tobytes()

    def find(self, terms: Array) -> tuple[Array, Array]:
        """Return the index of each of these terms that the bag has, and its index in the bag."""
        sieve = np.zeros(SIEVE, bool)
        sieve.put(self.terms & (SIEVE - 1), True)
        maybe = sieve.take(terms & (SIEVE - 1)).nonzero()[0]
        slots = self.terms.searchsorted(terms := terms.take(maybe))
        shared = self.terms.take(slots, mode="clip") == terms
        return maybe[shared], slots[shared]


@dataclass(frozen=True, slots=True)
class Reading:
    bags: dict[str, Bag]
    clues: Clues
    area: str
    """The area is the title's prefix, as in `net/http: ...` or `[Export] ...`."""
    is_spam: bool
    is_untitled: bool
    """This is True if the title is the form's own. Its words are then not read."""
    trace_key: int
    """This hashes the stack trace. It is 0 if there are fewer than three frames."""
    gist: str
    """The gist is the title and the reporter's first lines, which are embedded."""
    prose: str
    """The prose is all of the reporter's own sentences, without logs."""
    own_terms: int
    """This counts the distinct terms at the start, outside boilerplate and a form's prompts. It is 0 for junk."""
    area_key: int
    title_key: int
    line_keys: tuple[int, ...]


def read(report: Report, boilerplate: Boilerplate) -> Reading:
    """Read a report in bounded time. A long one is read only at its start and its end."""
    is_untitled = is_placeholder(report.title[:LONGEST_TITLE])
    title = "" if is_untitled else report.title[:LONGEST_TITLE]
    lines = list(dict.fromkeys(lines_of(report.body, report.markup) + lines_of(report.added, "plain")))
    keys = [line_key(line) for line in lines]
    frames, own, prose, logs = (list[str]() for _ in range(4))
    for line, key in zip(lines, keys, strict=True):
        if frame := frame_in(line):
            frames.append(frame)
            logs.append(frame)
        elif not boilerplate.is_boilerplate(key):
            own.append(line)
            (prose if is_prose(line) else logs).append(line)
    clues = find_clues(frames, [title, *own], lines)
    title_terms = terms(title)
    area = area_of(report.title[:LONGEST_TITLE])
    text = dict.fromkeys(_first_terms(logs, MOST_LOG_TERMS), LOG_WEIGHT)
    text |= Counter(title_terms * TITLE_REPEATS + _first_terms(prose, MOST_PROSE_TERMS))
    said = _first_terms(chain(frames, filterfalse(_PROMPT.fullmatch, own)), MOST_OWN_TERMS)
    spam = is_spam(title, report.body) or "spam" in (report.component.casefold(), *map(str.casefold, report.labels))
    own_terms = len({*title_terms, *said})
    is_empty = is_untitled and (own_terms < FEWEST_UNTITLED or (not report.added and is_unfilled(report)))
    return Reading(
        bags={
            "text": bag_of(text),
            "title": bag_of(Counter(title_terms)),
            "grams": bag_of(Counter(grams(title))),
            "clues": bag_of(_weigh_clues(clues)),
            "labels": bag_of(Counter(term(label.casefold()) for label in report.labels[:MOST_LABELS])),
            "area": bag_of(Counter(area_terms(area))),
        },
        clues=clues,
        area=area,
        is_spam=spam,
        is_untitled=is_untitled,
        trace_key=crc32("\n".join(frames).encode(errors="replace")) if len(clues.frames) >= FEWEST_FRAMES else 0,
        gist=" ".join(f"{title}. {' '.join(own)}"[:1500].split()),
        prose="\n".join(prose),
        own_terms=0 if spam or is_empty else own_terms,
        area_key=area_key(area),
        title_key=term(repr(keys) if is_untitled else title.casefold()),
        line_keys=tuple(keys),
    )


def lines_of(body: str, markup: Markup) -> list[str]:
    if len(body) > 40_000:
        body = f"{body[:30_000]}\n{body[-10_000:]}"
    text = _URL.sub(" ", visible_text(body, markup))
    lines = list(dict.fromkeys(line[:LONGEST_LINE] for line in text.splitlines() if line.strip()))
    return lines if len(lines) <= MOST_LINES else lines[: MOST_LINES - 50] + lines[-50:]


def is_prose(line: str) -> bool:
    """Return whether plain words make up at least half of the line."""
    return 2 * sum(map(len, _WORD.findall(line))) >= len("".join(line.split()))


def _first_terms(lines: Iterable[str], count: int) -> list[int]:
    found: list[int] = []
    for line in lines:
        found += terms(line)
        if len(found) >= count:
            break
    return found[:count]


def area_of(title: str) -> str:
    return (match[1] or match[2]).strip() if (match := _AREA.match(title)) else ""


def area_key(area: str) -> int:
    return term(area.casefold()) if area else NONE


def area_terms(area: str) -> list[int]:
    """Return a term for each whole area and for its parts, so that `net/http` is near `net`."""
    names = [name for name in re.split(r", *", area.casefold()) if name]
    return [term(f"={name}") for name in names] + [term(part) for name in names for part in tokens(name)]


def _weigh_clues(clues: Clues) -> dict[int, float]:
    weights = {term(name.casefold()): 1.0 for name in clues.names}
    weights |= {term(frame.casefold()): 3 / (1 + depth / 3) for depth, frame in enumerate(clues.frames)}
    return weights | {term(error_key(error)): 3.0 for error in clues.errors}


def bag_of(counts: Mapping[int, float]) -> Bag:
    found = sorted(counts)
    weights = np.log1p(np.array([counts[each] for each in found], np.float32))
    return Bag(np.array(found, np.int32), np.minimum(weights * WEIGHT_SCALE + 0.5, 255).astype(np.uint8))
