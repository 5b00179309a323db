"""This module reads how texts name merged changes, and how merged changes name reports and each other."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from zlib import crc32

from models.domain.events import Merged
from models.domain.references import MOST_IDS
from models.domain.reports import Report, ReportId

SHORT_HASH = 7
LONGEST_CITING = 30_000
"""This many characters of a report are searched for the changes that it cites."""

# Each of the next two patterns opens with a lookahead that rules out most positions quickly.
_NUMBER = re.compile(r"(?=[#/GgPp])(?i:(?<![\w/&])#|/pull/|\bGH-|\b(?:PR|pull request) ?#?)(\d{1,9})\b")
_HASH = re.compile(
    r"(?=[0-9a-f]{7})(?:(?<=/commit/)|(?<=/commits/)|(?<=/rev/)|(?<![\w/.#+-]))([0-9a-f]{7,64})(?![\w-]|\.\w)"
)
_NO_CHANGE = re.compile(
    r"""\b(?:frame|thread|comment|bug|issue|step|line|item|attachment)s?\ \#\d+
      | ^\#\ (?:good|bad|skip):\ \[.*
      | (?<!\S)\#\d+(?:[~-]\w|\ SMP|\ {1,9}(?:0x|<|[\w:.~<>]{1,200}\ (?:\([\w@]*[=)]|\($|at\ \S{1,200}:\d|\.{0,2}/)))
    """,
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
"""These numbers count something else, such as the frames of a stack trace or the steps of a bisection."""
_DIGIT_OR_HASH = re.compile(r"\d|[a-f]{7}")
_NOT_CITING = re.compile(
    r"""^(?![^\n]*(?:bisect(?!\ (?:good|bad|start|skip|old|new)\b)|first\ bad|since|after|regress|introduc|caus|broke))
        (?: [^\n]{0,40}\bversion\b[^\n]{0,20}\n\s{0,9}[^\n]{0,80}$
          | [^\n]{0,60}(?:\bversion\b|HEAD\ is\ now\ at|\d-dev\b|git\ bisect\ )[^\n]* )""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
"""These lines say which build the reporter ran, or list the steps of a bisection."""
_PROJECT = re.compile(r"[\w.-]+/[\w.-]+")
_PULL_URL = re.compile(r"/([\w.-]{1,100}/[\w.-]{1,100})/pull/\d+")
_BARE_NUMBER = re.compile(r"(?<!PR )(?<!request )#(\d{1,9})\b", re.IGNORECASE)
_CITED_AS = re.compile(r"\(PR (\d{1,9})\)$")
_REPORT = re.compile(
    r"""(?: https?://[^\s/]+/(?P<linked>[\w.-]+/[\w.-]+)/issues/
          | (?:https?://\S{1,200}/)?show_bug\.cgi\?id=
          | (?<![\w/.-])(?P<project>[\w.-]+/[\w.-]+)\#
          | (?<![\w/&])\# | \bGH-
          | (?<!/)\b(?:bug|issue|ticket)s?\ ?\#?
        )(?P<number>\d{1,9})\b(?![.,]\d)""",
    re.IGNORECASE | re.VERBOSE,
)
_CLOSING = re.compile(r"\b(?:fix(?:e[sd])?(?: for)?|clos(?:e[sd]?|ing)|resolv(?:e[sd]?|ing))\W{0,4}$", re.IGNORECASE)
_HEDGE = re.compile(
    r"(?:\b(?:not|never|partly|partial(?:ly)?|part of|towards?|helps?|may(?:be)?|might|possibly|to)|n't)\b[\w ]{0,25}$",
    re.IGNORECASE,
)
_MARKED_FIXED = re.compile(r"[ :-]{1,3}(?:RESOLVED )?FIXED\b")
_LIST_GOES_ON = re.compile(r"[ ,]*(?:(?:and|&) )?")
_REVERT = re.compile(r"""\W*(?:revert|back(?:ed|ing)? ?out)\b(?:\([^)]*\))?[:! ]*(.*)""", re.IGNORECASE)
_REVERTS = re.compile(
    r"\b(?:reverts|back(?:ed|s) out)\b ?(?:commit|changeset)? ?(?:[\w.-]+/[\w.-]+(?=#))?(.{0,80})", re.I
)
_WHOLE_HASH = re.compile(r"(?![0-9a-f]{20}$)[0-9a-f]{7,64}")
"""Twenty digits are the digest that stands in for a missing id."""
_ISSUE_URL = re.compile(r"(https?://\S+)/issues/\d+")
_OWN_NUMBER = re.compile(r"\(?(?:#|GH-|PR )\d+\)?")


class Mention(NamedTuple):
    """A merged change names a report."""

    report: ReportId
    closes: bool
    """The change says that it fixes or closes the report."""
    project: str
    """This is "owner/name" if the reference says whose report it is, and else empty."""


def named_changes(text: str) -> tuple[str, ...]:
    """Return the numbers and short hashes in a text. Any of them may be a merged change's name."""
    lines = (line for line in text.split("\n") if _DIGIT_OR_HASH.search(line))
    text = "\n".join(_NO_CHANGE.sub(" ", line) if "#" in line else line for line in lines)
    hashes = (each[:SHORT_HASH] for each in _HASH.findall(text))
    return tuple(dict.fromkeys((*(str(int(each)) for each in _NUMBER.findall(text)), *hashes)))[:MOST_IDS]


def cited_changes(report: Report, is_report: Callable[[int], bool]) -> tuple[str, ...]:
    """Return the names of the changes that the reporter points to. A bare number may be a report's instead."""

    def keep_if_ours(url: re.Match[str]) -> str:
        is_other = _PROJECT.fullmatch(report.product) and url[1].casefold() != report.product.casefold()
        return " " if is_other else url[0]

    if not named_changes(text := f"{report.title}\n{report.text[:LONGEST_CITING]}"):
        return ()
    text = _NOT_CITING.sub(lambda lines: _HASH.sub(" ", lines[0]), text.replace("\r", ""))
    text = _BARE_NUMBER.sub(lambda number: " " if is_report(int(number[1])) else number[0], text)
    return named_changes(_PULL_URL.sub(keep_if_ours, text))


def number_of(change: Merged) -> str:
    """Return the number of the pull request that the change is or came from, or ""."""
    found = _CITED_AS.search(change.title) if change.is_from_clone else None
    return change.id if is_pull_request(change) else found[1] if found else ""


def names_of(change: Merged) -> tuple[str, ...]:
    """Return the names by which `named_changes` and `reverted_by` may know this change."""
    names = change.id, number_of(change), hash_of(change)[:SHORT_HASH], title_name(change.title)
    return tuple(dict.fromkeys(filter(None, names)))


def hash_of(change: Merged) -> str:
    """A file of merged changes may give a commit's hash as its id alone."""
    return next(filter(_WHOLE_HASH.fullmatch, (change.commit, "" if is_pull_request(change) else change.id)), "")


def is_pull_request(change: Merged) -> bool:
    return change.id.isdecimal() and len(change.id) < 10 and not change.is_from_clone


def spoken_name(change: Merged) -> str:
    """Return the short text by which a reply names a change. It holds none of the change's own words."""
    if is_pull_request(change):
        return f"#{change.id}"
    if hash := hash_of(change):
        return f"commit {hash[:10]}"
    return "a merged change"


def link_to(change: Merged, report_url: str) -> str:
    """Return the change's address beside a GitHub issue's, or "". A clone may be of another repository."""
    project = _ISSUE_URL.fullmatch(report_url)
    if project and is_pull_request(change):
        return f"{project[1]}/pull/{change.id}"
    is_known = project and not change.is_from_clone and _WHOLE_HASH.fullmatch(change.commit)
    return f"{project[1]}/commit/{change.commit}" if project and is_known else ""


def reverted_by(change: Merged) -> tuple[str, ...]:
    """Return the names of the changes that this one takes back."""
    names = [name for rest in _REVERTS.findall(change.body) for name in named_changes(rest)[:1]]
    if found := _REVERT.match(change.title):
        names += [*named_changes(found[1]), title_name(found[1])]
    return tuple(name for name in dict.fromkeys(names) if name and name != change.id)


def mentions(change: Merged) -> list[Mention]:
    """Return each report that the change names, once. A revert's title only repeats what it takes back."""
    found: dict[tuple[ReportId, str], bool] = {}
    for each in _mentions_in(change.body if _REVERT.match(change.title) else f"{change.title}\n{change.body}"):
        found[each.report, each.project] = each.closes or found.get((each.report, each.project), False)
    return [Mention(id, closes, project) for (id, project), closes in found.items() if str(id) != change.id][:MOST_IDS]


def _mentions_in(text: str) -> Iterator[Mention]:
    """In "Fixes #1, #2 and #3", the verb holds for the whole list."""
    closes, end = False, 0
    for match in _REPORT.finditer(text):
        before = text[max(end, match.start() - 60) : match.start()]
        if not (closes and _LIST_GOES_ON.fullmatch(before)):
            verb = _CLOSING.search(before)
            closes = verb is not None and not _HEDGE.search(before[: verb.start()])
        end = match.end()
        is_marked = bool(_MARKED_FIXED.match(text, end))
        yield Mention(int(match["number"]), closes or is_marked, (match["linked"] or match["project"] or "").casefold())


def title_name(title: str) -> str:
    """A revert quotes the title, with or without the pull request's number."""
    words = re.findall(r"\w+", _OWN_NUMBER.sub(" ", title).casefold())
    return f"title {crc32(' '.join(words).encode(errors='replace')):08x}" if len(words) > 1 else ""
