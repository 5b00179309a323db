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
_TAG = re.compile(r"\[[^\][]{1,40}\]|\([^()]{1,40}\)")
_IMAGE = re.compile(r"""(?:!\[[^\]\n]{0,200}\]\(|src=["'])[^\s)"']+""")
_URL = re.compile(r"https?://[^\s<>\"')\]]+")
_UPLOAD = re.compile(r"attachment|/assets/|/files/|user-?images|\.(?:png|jpe?g|gif|mp4|zip)$")


@dataclass(frozen=True, slots=True)
class Parts:
    title: frozenset[str]
    marked: frozenset[str]
    """The title's numbers, and its words in brackets."""
    body: frozenset[str]
    urls: frozenset[str]

    @classmethod
    def of(cls, report: Report) -> "Parts":
        title, body = report.title[:300].casefold(), _IMAGE.sub(" ", report.body[:READ]).casefold()
        urls = frozenset(url.rstrip(".,;/") for url in _URL.findall(f"{title} {body}") if not _UPLOAD.search(url))
        words = _words(_URL.sub(" ", title))
        marked = _words(" ".join(_TAG.findall(title))) | {word for word in words if word[0].isdigit()}
        return cls(words, marked, _words(_URL.sub(" ", body)), urls)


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
    tags = bool(added | lost) and added <= ours.marked and lost <= theirs.marked
    same_hand = new.reporter is not None and new.reporter == earlier.reporter
    if added and lost:
        filled_in = bool(added & (ours.body - theirs.body)) or bool(lost & (theirs.body - ours.body))
        return (
            (patterned and (tags or filled_in or same_hand)) or (slight and (tags or same_hand)) or (tags and same_hand)
        )
    if added or lost:
        return tags and (patterned or slight)
    other_links = bool(ours.urls - theirs.urls) and bool(theirs.urls - ours.urls)
    return other_links and len(one & other) >= 0.8 * len(one | other)


def _words(text: str) -> frozenset[str]:
    return frozenset(_TOKEN.findall(text)) - STOP_WORDS
