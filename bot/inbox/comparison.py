"""This module lays out two reports for comparison. The "form" is text that the tracker's issue template supplies."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby

from adapters.tracker import Record
from bot.store.reports.mirror import Mirror
from models.domain.reports import HOUR
from models.text.boilerplate import Boilerplate, line_key
from models.text.clues import Error, error_in, error_key, fixed_words, frame_in, is_error
from models.text.markup import visible_text
from models.text.quotes import fold, quotable
from models.text.reading import is_prose, lines_of
from models.text.words import STOP_WORDS, UNSPACED, term

LONGEST, MOST_LINES = 30_000, 400
"""A page holds this much of a text, and links to the whole."""
MARKED_LINE = 1500
RUN = 3
"""This many words in a row are a shared passage."""
FORM_SAMPLE, COMMON = 500, 4
"""A passage tells nothing if this many of that many recent reports have it."""
COMMON_IN_TITLES = 0.1
"""A word tells nothing if this share of the titles have it, as with a prefix from the form."""
LEAST_FOLDED, LOG_SHOWN, SHOWN = 3, 5, 2000
"""Fewer than 3 lines are never folded, a log shows 5, and everything after 2,000 characters is folded."""
SHARED_LINES, SHARED_ERRORS, AROUND = 5, 2, 3
ADDED = "— Added by the reporter —"

Passages = list[tuple[str, bool]]
"""A line is split into pieces, each highlighted or not."""

_PIECE = re.compile(rf"([{UNSPACED}]|[^\W{UNSPACED}]+)")
_FILE_NAME = re.compile(r"[\w.-]*\.\w{1,4}")
_HANDLER = re.compile(r"^\W*except ")
_VERSION = re.compile(r"\d\.\d")


@dataclass(frozen=True, slots=True)
class Block:
    lines: list[Passages]
    fold: str
    """This says why the block is folded (`form`, `log` or `rest`), or is empty."""


@dataclass(frozen=True, slots=True)
class Text:
    record: Record
    title: Passages
    blocks: list[Block]
    is_cut: bool


def plain_text(record: Record) -> str:
    report = record.report
    return f"{visible_text(report.body, report.markup)}\n\n{report.added}".strip()


class Comparison:
    """Lines of the tracker's form are never marked. Without a second report, it only lays the first out.

    `quoted` holds what the guess's reasons quote. Errors and frames are found and matched as they are for reasons.
    """

    def __init__(self, mirror: Mirror, new: Record, other: Record | None = None, quoted: Iterable[str] = ()) -> None:
        self._forms, self._common = _learn_boilerplate(mirror, (mirror.filing_time(1) or 0) // HOUR)
        self._records = new, other or new
        self._lines = _lines(new), _lines(other) if other else []
        self._frames = {
            line: frame for lines in self._lines for line in lines if (frame := frame_in(line[:MARKED_LINE]))
        }
        self._form = {line for lines in self._lines for line in lines if self._is_form(line)}
        self._form |= set.intersection(*map(self._within_form, self._lines))
        ours, theirs = (
            {run for line in (record.title, *lines) for run in self._runs(line)} if other else set()
            for record, lines in zip(self._records, self._lines, strict=True)
        )
        self._shared = {
            run for run in ours & theirs if not STOP_WORDS.issuperset(run) and hash(run) not in self._common
        }
        one, two = ({self._frames.get(line) for line in lines} for lines in self._lines)
        self._shared_frames = (one & two) - {None}
        titles = set(_words(new.title)) & set(_words(other.title if other else ""))
        self._quoted = dict.fromkeys(quoted)
        self._title_words = {word for word in titles - STOP_WORDS if hash(word) not in self._common}
        self._key_words = {word for text in self._quoted for word in _words(text)} - STOP_WORDS | self._title_words

    @cached_property
    def ours(self) -> Text:
        return self._lay_out(0)

    @cached_property
    def theirs(self) -> Text:
        return self._lay_out(1)

    @cached_property
    def shared_quotes(self) -> list[str]:
        """Return what the reasons quote from both. A reason may instead quote a duplicate of the other report."""
        texts = [quotable(each.title, each.report.text) for each in self._records]
        errors = [fold(line) for line in self.shared_errors]
        held = (quote for quote in self._quoted if all(fold(quote) in text for text in texts))
        return [quote for quote in held if " " not in quote or not any(fold(quote) in line for line in errors)]

    @cached_property
    def shared_title_words(self) -> list[str]:
        listed = {word for quote in self.shared_quotes for word in _words(quote)}
        words = {word.casefold(): word for word in _PIECE.findall(self._records[0].title[:MARKED_LINE])}
        return [words[word] for word in words if len(word) > 2 and word in self._title_words - listed]

    @cached_property
    def shared_errors(self) -> list[str]:
        """Return the errors that both have, whatever their prefixes, numbers and paths."""
        ours, theirs = ([line for line, is_shared in errors if is_shared] for errors in self._errors)
        return (ours or theirs)[:SHARED_ERRORS]

    @property
    def has_common_lines(self) -> bool:
        return not set(self._lines[0]).isdisjoint(set(self._lines[1]) - {ADDED})

    @cached_property
    def shared(self) -> list[Passages]:
        """Return the lines with the longest shared passages and frames, other than errors."""
        own = (line for line in self._lines[0] if line not in self._form and line != ADDED)
        listed = set(map(_error_key_in, self.shared_errors))
        lines = dict.fromkeys(line.strip() for line in own if not (listed and _error_key_in(line) in listed))
        marked = [
            [(frame, frame in self._shared_frames)]
            if (frame := frame_in(line[:MARKED_LINE]))
            else self._mark(line[:300])
            for line in (lines if self._shared or self._shared_frames else ())
        ]
        weights = [sum(len(text) for text, is_shared in passages if is_shared) for passages in marked]
        heaviest = sorted((row for row, weight in enumerate(weights) if weight >= 20), key=lambda row: -weights[row])
        return [marked[row] for row in sorted(heaviest[:SHARED_LINES])]

    @cached_property
    def facts(self) -> list[tuple[str, str, str]]:
        """Return each differing field's name and two values."""
        ours, theirs = (
            {
                "Product": each.product,
                "Component": each.component,
                "Labels": ", ".join(sorted(set(each.labels) - set(other.labels))),
            }
            for each, other in (self._records, self._records[::-1])
        )
        heading = "Other error" if self.shared_errors else "Error"
        for lines, errors, facts in zip(self._lines, self._errors, (ours, theirs), strict=True):
            facts[heading] = next((line for line, is_shared in errors if not is_shared), "")
            facts["Top frame"] = next(filter(None, map(self._frames.get, lines)), "")
        one, other = (
            {line_key(line): line.strip() for line in reversed(lines) if len(line) < 60 and _VERSION.search(line)}
            for lines in self._lines
        )
        versions = [("Version", one[key], other[key]) for key in reversed(one) if one[key] != other.get(key, one[key])]
        return [(name, ours[name], theirs[name]) for name in ours if ours[name] != theirs[name]] + versions[:2]

    @cached_property
    def _errors(self) -> list[list[tuple[str, bool]]]:
        """For each report, return a line for each distinct error, and whether the other report has that error."""
        texts = [
            lines_of(each.report.body, each.report.markup) + lines_of(each.report.added, "plain") + [each.title]
            for each in self._records
        ]
        errors = [
            {error: line for line in lines if (error := error_in(line)) and not _HANDLER.search(line)}
            for lines in texts
        ]
        found = []
        for ours, theirs, lines in zip(errors, errors[::-1], texts[::-1], strict=True):
            known = set(map(_identify, theirs))
            wording = "\n".join(" ".join(fixed_words(line)) for line in lines)
            first = {_identify(error): _from_error(line, error) for error, line in reversed(ours.items())}
            keys = dict.fromkeys(map(_identify, ours))
            longer = {key for key in keys for other in known if key.startswith(other) and not other.endswith(":")}
            found.append([(first[key], key in known | longer or _has_error(wording, key)) for key in keys])
        return found

    def _is_form(self, line: str) -> bool:
        """Text that many reporters paste, such as an About box, counts as form too."""
        if line in self._frames:
            return False
        runs = _runs(line)
        is_common = len(runs) > 1 and sum(hash(run) in self._common for run in runs) >= 0.8 * len(runs)
        return is_common or self._forms.is_boilerplate(line_key(line[:MARKED_LINE]))

    def _within_form(self, lines: list[str]) -> set[str]:
        """Return single lines amid form lines. If both reports have one, it is a rarer entry of an About box."""
        return {
            line
            for row, line in enumerate(lines[AROUND:-AROUND], AROUND)
            if self._form.issuperset(lines[row - AROUND : row] + lines[row + 1 : row + 1 + AROUND])
            and not (line in self._frames or is_error(line[:MARKED_LINE]))
        }

    def _lay_out(self, side: int) -> Text:
        record, lines = self._records[side], self._lines[side]
        blocks: list[Block] = []
        room = SHOWN
        for kind, group in groupby(lines, self._kind):
            run = list(group)
            most = {"form": 0, "log": LOG_SHOWN}.get(kind, len(run))
            kept = 0
            while kept < (len(run) if len(run) - most < LEAST_FOLDED else most) and room > 0:
                room, kept = room - len(run[kept]) - 30, kept + 1
            marked = [self._mark(line) for line in run]
            for part, why in ((marked[:kept], ""), (marked[kept:], kind if room > 0 else "rest")):
                if blocks and blocks[-1].fold == why:
                    blocks[-1].lines.extend(part)
                elif part:
                    blocks.append(Block(part, why))
        is_cut = len(record.report.text) > LONGEST or len(lines) == MOST_LINES
        return Text(record, self._mark(record.title[:MARKED_LINE]), blocks, is_cut)

    def _kind(self, line: str) -> str:
        if line in self._form:
            return "form"
        return "log" if line in self._frames or not is_prose(line[:MARKED_LINE]) else ""

    def _runs(self, line: str) -> list[tuple[str, ...]]:
        return [] if line in self._form or line in self._frames else _runs(line)

    def _mark(self, line: str) -> Passages:
        if frame := self._frames.get(line):
            before, _, after = line.partition(frame)
            return [(before, False), (frame, frame in self._shared_frames), (after, False)]
        if line in self._form or not (self._shared or self._key_words):
            return [(line, False)]
        pieces = [*self._mark_words(line[:MARKED_LINE]), (line[MARKED_LINE:], False)]
        return [("".join(text for text, _ in group), marked) for marked, group in groupby(pieces, lambda each: each[1])]

    def _mark_words(self, line: str) -> Iterator[tuple[str, bool]]:
        """Words are the odd pieces; what lies between two marked words is marked too."""
        pieces = _PIECE.split(line)
        marked = [len(word) > 1 and word.casefold() in self._key_words for word in pieces[1::2]]
        for start, run in enumerate(self._runs(line)):
            if run in self._shared:
                marked[start : start + RUN] = [True] * RUN
        around = [False, *marked, False]
        for number, piece in enumerate(pieces):
            yield piece, marked[number // 2] if number % 2 else around[number // 2] and around[number // 2 + 1]


def _lines(record: Record) -> list[str]:
    body, added = visible_text(record.report.body[:LONGEST], record.report.markup), record.report.added
    text = f"{body}\n{ADDED}\n{added}"[:LONGEST] if added else body
    return [line.rstrip() for line in text.splitlines() if line.strip()][:MOST_LINES]


def _identify(error: Error) -> str:
    """Return the key by which reasons match an error. If its message is only a file or a number, its name stands in."""
    key = error_key(error.message)
    is_empty = not any(map(str.isalpha, key)) or _FILE_NAME.fullmatch(key)
    return f"{' '.join(fixed_words(error.name))}:" if is_empty else key


def _has_error(wording: str, key: str) -> bool:
    """Look for the error in lines that do not count as errors, as when its prefix is missing or its message short."""
    ending = rf"(?: {_FILE_NAME.pattern})?$" if key.endswith(":") and " " not in key else ""
    return bool(re.search(rf"(?<!\w){re.escape(key)}{ending}", wording, re.MULTILINE))


def _error_key_in(line: str) -> str | None:
    return _identify(error) if (error := error_in(line[:MARKED_LINE])) else None


def _from_error(line: str, error: Error) -> str:
    """Cut off what precedes the error, such as a time or a path."""
    return line[line.find(error.name) :].strip()


def _words(text: str) -> list[str]:
    return [word.casefold() for word in _PIECE.findall(text)]


def _runs(line: str) -> list[tuple[str, ...]]:
    words = _words(line[:MARKED_LINE])
    return list(zip(*(words[start:] for start in range(RUN)), strict=False))


@lru_cache(16)
def _learn_boilerplate(mirror: Mirror, hour: float) -> tuple[Boilerplate, frozenset[int]]:
    """Return the tracker's form and the hashes of common passages and title words. `hour` only expires the cache."""
    forms, counts = Boilerplate(), Counter[int]()
    reports = {each.title: each for each in filter(None, map(mirror.report, mirror.latest(FORM_SAMPLE)))}
    for report in reports.values():
        lines = lines_of(report.body[:8000], report.markup)
        forms.learn(report.id, term(report.title.casefold()), map(line_key, lines))
        counts.update({hash(run) for line in lines for run in _runs(line)})
    in_titles = Counter(word for title in reports for word in set(_words(title[:MARKED_LINE])))
    words = (hash(word) for word, count in in_titles.items() if count >= max(COMMON, COMMON_IN_TITLES * len(reports)))
    return forms, frozenset((*words, *(run for run, count in counts.items() if count >= COMMON)))
