"""Siblings: reports cut from one pattern, which differ on purpose."""

import re
from dataclasses import dataclass

from models.domain.reports import Report
from models.text.words import STOP_WORDS

READ = 4000
ALIKE = 0.6
"""Descriptions are one pattern if, apart from what differs in the titles, they share this much of their words."""
SLIGHT = 8
"""A description of fewer words says nothing of its own."""

_TOKEN = re.compile(r"\d+(?:[./-]\d+)*|[^\W\d_]+")
_TAG = re.compile(r"\[[^\][]{1,40}\]|\([^()]{1,40}\)|^[^\s:]{1,20}(?: [\d.x]{1,10})?: ")
_FAULT = re.compile(
    r"\b(?:crash|seg(?:mentation )?fault|fail|error|exception|panic|hang(?:s|ing)?\b|deadlock|abort|freez|leak|corrupt"
    r"|undefined|wrong|incorrect|broken|loses|cannot|can't|does not|doesn't|bug\b)"
)
_IMAGE = re.compile(r"""(?:!\[[^\]\n]{0,200}\]\(|src=["'])[^\s)"']+""")
_URL = re.compile(r"https?://[^\s<>\"')\]]+")
_UPLOAD = re.compile(r"attachment|/assets/|/files/|user-?images|paste|gist\.|\.(?:png|jpe?g|gif|mp4|zip)$")


@dataclass(frozen=True, slots=True)
class Parts:
    title: frozenset[str]
    marked: frozenset[str]
    """The title's words in brackets, or before a colon."""
    body: frozenset[str]
    urls: frozenset[str]
    is_fault: bool

    @classmethod
    def of(cls, report: Report) -> "Parts":
        title, body = report.title[:300].casefold(), _IMAGE.sub(" ", report.text[:READ]).casefold()
        urls = frozenset(url.rstrip(".,;/") for url in _URL.findall(f"{title} {body}") if not _UPLOAD.search(url))
        words, marked = _words(_URL.sub(" ", title)), _words(" ".join(_TAG.findall(title)))
        return cls(words, marked, _words(_URL.sub(" ", body)), urls, bool(_FAULT.search(title)))


def are_siblings(new: Report, earlier: Report) -> bool:
    """Whether one is the other with a blank filled in differently: a version, a part, a language, a month, a link.

    Two people who meet one fault describe it in their own words, so a shared pattern is what gives siblings away.
    """
    ours, theirs = Parts.of(new), Parts.of(earlier)
    added, lost, kept = ours.title - theirs.title, theirs.title - ours.title, ours.title & theirs.title
    if len(kept) < max(len(added), len(lost)) and not (len(kept) >= 2 and added <= ours.body and lost <= theirs.body):
        return False
    one, other = ours.body - added, theirs.body - lost
    patterned = len(one & other) >= ALIKE * len(one | other)
    slight = min(len(ours.body), len(theirs.body)) < SLIGHT
    same_hand = new.reporter is not None and new.reporter == earlier.reporter
    is_fault = ours.is_fault and theirs.is_fault
    if is_fault and not same_hand:  # they only say in which version they met it
        added, lost = added - (_numbers(added) - ours.marked), lost - (_numbers(lost) - theirs.marked)
    filled_in = bool(added & (ours.body - theirs.body) or lost & (theirs.body - ours.body))
    tags = added <= ours.marked | _numbers(added) and lost <= theirs.marked | _numbers(lost)
    tags = tags and (filled_in or bool(_numbers(added | lost)) or not is_fault)
    if added and lost:
        if same_hand:
            return patterned or slight or tags
        return (patterned and (tags or filled_in or not (is_fault or slight))) or (slight and tags)
    if added or lost:
        return tags and (patterned or slight)
    other_links = bool(ours.urls - theirs.urls) and bool(theirs.urls - ours.urls)
    other_figures = not is_fault and bool(one - other) and bool(other - one) and _numbers(one ^ other) == one ^ other
    return (other_links and len(one & other) >= 0.8 * len(one | other)) or (other_figures and not slight)


def _numbers(words: frozenset[str]) -> frozenset[str]:
    return frozenset(word for word in words if word[0].isdigit())


def _words(text: str) -> frozenset[str]:
    return frozenset(_TOKEN.findall(text)) - STOP_WORDS
