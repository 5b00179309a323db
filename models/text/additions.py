"""This module decides what is kept of a reporter's later comments and files."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from models.domain.events import LONGEST_COMMENT, Attached, Change, Commented
from models.domain.references import references
from models.domain.reports import NEW_FOR, Markup, Report
from models.text.clues import FEWEST_FRAMES, frame_in, is_error
from models.text.markup import visible_text, without_quotations

LONGEST, LONGEST_TRACES = 6000, 4500
"""An excerpt of a file has about this many characters at most, in all and in stack frames."""
LONGEST_IN_ALL = 20_000
MOST_ADDITIONS = 100
"""Only this many comments and files are read as part of a report, since each has the whole report read again."""
LONGEST_LINE = 500

_ATTACHMENT_NOTE = re.compile(r"Created (?:an )?attachment \S+$")
"""Bugzilla writes this line when a file is attached."""


def as_logged(comment: Commented, report: Report) -> Commented:
    """Return the comment with its links. Its text is kept only if the reporter wrote it while the report was new."""
    comment = replace(comment, text=comment.text[:LONGEST_COMMENT])
    is_addition = comment.by == report.reporter and comment.at <= report.created_at + NEW_FOR
    lines = comment.text.splitlines() if is_addition else ()
    own = without_quotations("\n".join(line for line in lines if not _ATTACHMENT_NOTE.match(line)))
    return replace(comment, text=own.strip(), links=comment.links or references(comment.text))


def added_text(changes: Iterable[Change], markup: Markup = "plain") -> str:
    """Return the visible text of the first additions. Only comments have markup; files are plain text."""
    additions = (change for change in changes if isinstance(change, Commented | Attached) and change.text)
    texts = (
        visible_text(each.text, markup) if isinstance(each, Commented) else each.text
        for each in islice(additions, MOST_ADDITIONS)
    )
    return "\n\n".join(texts)[:LONGEST_IN_ALL]


def excerpt(file: str) -> str:
    """Shorten a long log to its last stack traces and errors, or to its end if it has neither."""
    if len(file) <= LONGEST:
        return file.strip()
    lines = [line[:LONGEST_LINE] for line in file.splitlines()]
    frames = ""
    for trace in reversed(list(_traces(lines))):
        if not frames or len(frames) + len(trace) < LONGEST_TRACES:
            frames = f"{trace[:LONGEST_TRACES]}\n{frames}"
    errors = "\n".join(dict.fromkeys(filter(is_error, lines)))[len(frames) - LONGEST :]
    return f"{errors}\n{frames}".strip() or file[-LONGEST:].strip()


def _traces(lines: list[str]) -> Iterator[str]:
    """Yield each run of three or more frames. Up to two lines may lie between frames, but no error."""
    frames, gap = list[str](), 0
    for line in (*lines, "", "", ""):
        gap += 1
        if frame_in(line):
            frames.append(line)
            gap = 0
        elif gap > 2 or is_error(line):
            if len(frames) >= FEWEST_FRAMES:
                yield "\n".join(frames)
            frames = []
