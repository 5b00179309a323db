"""Siblings are reports that follow one pattern but differ on purpose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from models.domain.reports import Report
from models.text.clues import frame_in, is_error
from models.text.reading import lines_of
from models.text.titles import KIND_OF_REPORT
from models.text.words import STOP_WORDS

MOST_CHARACTERS = 4000
ALIKE = 0.6
"""Two descriptions follow one pattern if they share this much of their words, apart from the titles' differences."""
SHORT = 8
"""A description of fewer words says nothing of its own."""
FEWEST_IN_FORM = 12
"""Two descriptions are one form if they have this many words in the lines that they share."""

_TOKEN = re.compile(r"\d+(?:[./-]\d+)*|[^\W\d_]+")
_TAG = re.compile(r"\[[^\][]{1,40}\]|\([^()]{1,40}\)|^[^\s:]{1,20}(?: [\d.x]{1,10})?: ")
_FAULT = re.compile(
    r"\b(?:crash|seg(?:mentation )?fault|fail|error|exception|panic|hang(?:s|ing)?\b|deadlock|abort|freez|leak|corrupt"
    r"|undefined|wrong|incorrect|broken|loses|cannot|can't|does not|doesn't|bug\b)"
)
_IMAGE = re.compile(r"""(?:!\[[^\]\n]{0,200}\]\(|src=["'])[^\s)"']+""")
_URL = re.compile(r"https?://[^\s<>\"')\]]+")
_UPLOAD = re.compile(r"attachment|/assets/|/files/|user-?images|paste|gist\.|\.(?:png|jpe?g|gif|mp4|zip)$")
_RUN = re.compile(r"(?<![a-z])(?:ci|run|job|build|log|pipeline|artifact|console|result|trace|event)s?(?![a-z])")
_SERIAL = re.compile(r"\d{3}|/\d+(?:/|$)|\b(?=[a-f]*\d)[0-9a-f]{7}")
_LINE_OF_WORK = re.compile(r"backport.*|port|cherry|branch|stable|lts|release|part|step|phase|follow.*|\d.*")
_PROMPTED = re.compile(r"^([^:?]{1,80}[:?]) ")


@dataclass(frozen=True, slots=True)
class Parts:
    title: frozenset[str]
    marked: frozenset[str]
    """These are the title's words in brackets or before a colon."""
    body: frozenset[str]
    urls: frozenset[str]
    is_fault: bool

    @classmethod
    def of(cls, report: Report) -> "Parts":
        title, body = report.title[:300].casefold(), _IMAGE.sub(" ", report.text[:MOST_CHARACTERS]).casefold()
        urls, is_fault = frozenset(_subject_links(f"{title}\n{body}")), bool(_FAULT.search(title))
        title = _TAG.sub(lambda tag: " " if "regress" in tag[0] else KIND_OF_REPORT.sub("", tag[0]), title)
        words, marked = _words(_URL.sub(" ", title)), _words(" ".join(_TAG.findall(title)))
        return cls(words, marked, _words(_URL.sub(" ", body)), urls, is_fault)


def are_siblings(new: Report, earlier: Report) -> bool:
    """Return whether the two differ only in a detail such as a version, a part, a language, a month or a link.

    Two people who meet one fault describe it in their own words, so a shared pattern is a sign of siblings.
    """
    ours, theirs = Parts.of(new), Parts.of(earlier)
    added, lost, kept = ours.title - theirs.title, theirs.title - ours.title, ours.title & theirs.title
    if len(kept) < max(len(added), len(lost)) and not (len(kept) >= 2 and added <= ours.body and lost <= theirs.body):
        return False
    one, other = ours.body - added, theirs.body - lost
    patterned = len(one & other) >= ALIKE * len(one | other)
    short = min(len(ours.body), len(theirs.body)) < SHORT
    same_reporter = new.reporter is not None and new.reporter == earlier.reporter
    is_fault = ours.is_fault and theirs.is_fault
    if is_fault and not same_reporter:  # they only say in which version they met it
        added, lost = added - (_numbers(added) - ours.marked), lost - (_numbers(lost) - theirs.marked)
    filled_in = bool(added & (ours.body - theirs.body) or lost & (theirs.body - ours.body))
    only_tags = added <= ours.marked | _numbers(added) and lost <= theirs.marked | _numbers(lost)
    only_tags = only_tags and (filled_in or bool(_numbers(added | lost)) or not is_fault)
    if added and lost:
        if same_reporter:
            return patterned or short or only_tags
        return (patterned and (only_tags or filled_in or not (is_fault or short))) or (short and only_tags)
    if added or lost:
        is_planned = filled_in or same_reporter or any(map(_LINE_OF_WORK.fullmatch, added | lost))
        return only_tags and is_planned and (patterned or short)
    other_links = bool(ours.urls - theirs.urls) and bool(theirs.urls - ours.urls)
    other_figures = not is_fault and bool(one - other) and bool(other - one) and _numbers(one ^ other) == one ^ other
    return (other_links and len(one & other) >= 0.8 * len(one | other)) or (other_figures and not short)


def share_only_a_form(new: Report, earlier: Report) -> bool:
    """Return whether two people left one title and the same lines standing, and gave unrelated answers."""
    if new.reporter == earlier.reporter or _words(new.title.casefold()) != _words(earlier.title.casefold()):
        return False
    ours, theirs = (_lines(each) for each in (new, earlier))
    form = _words(" ".join(ours & theirs).casefold())
    one, other = (_words(" ".join(lines).casefold()) - form for lines in (ours - theirs, theirs - ours))
    one, other = one - _numbers(one), other - _numbers(other)
    are_unrelated = min(len(one), len(other)) >= 2 and len(one & other) <= 0.2 * min(len(one), len(other))
    asks = any(line.endswith((":", "?")) or line.startswith(("#", "**")) for line in ours & theirs)
    return are_unrelated and asks and len(form) >= FEWEST_IN_FORM and not any(map(_is_exact_clue, ours & theirs))


def _lines(report: Report) -> set[str]:
    """An answer that follows its prompt on one line is split from it."""
    lines = lines_of(report.text[:MOST_CHARACTERS], report.markup)
    split = (part for line in lines for part in ([line] if _is_exact_clue(line) else _PROMPTED.split(line)))
    return {part.strip() for part in split}


def _is_exact_clue(line: str) -> bool:
    return is_error(line) or frame_in(line) is not None


def _subject_links(text: str) -> Iterator[str]:
    """Yield the links that may be what the report is about. An upload, or the log of a failed run, is only evidence."""
    has_fault = _FAULT.search(text)
    for link in _URL.finditer(text):
        url, label = link[0].rstrip(".,;/"), text[max(link.start() - 30, 0) : link.start()].rpartition("\n")[2]
        if not (_UPLOAD.search(url) or (has_fault and _SERIAL.search(url) and _RUN.search(f"{label} {url}"))):
            yield url


def _numbers(words: frozenset[str]) -> frozenset[str]:
    return frozenset(word for word in words if word[0].isdigit())


def _words(text: str) -> frozenset[str]:
    return frozenset(_TOKEN.findall(text)) - STOP_WORDS
