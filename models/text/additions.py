"""What is kept of a reporter's later comments and files."""

from collections.abc import Iterable
from dataclasses import replace

from models.domain.events import Attached, Change, Commented
from models.domain.references import references
from models.domain.reports import NEW_FOR, Report
from models.text.clues import frame_in, is_error

LONGEST = 6000
"""Characters of a file."""
LONGEST_IN_ALL = 20_000
LONGEST_LINE = 500


def as_logged(comment: Commented, report: Report) -> Commented:
    """Its links, and its text if the reporter wrote it while the report was new. A quotation is someone else's."""
    is_addition = comment.by == report.reporter and comment.at <= report.created_at + NEW_FOR
    own = (line for line in comment.text.splitlines() if not line.lstrip().startswith(">")) if is_addition else ()
    return replace(comment, text="\n".join(own).strip(), links=comment.links or references(comment.text))


def added_by(changes: Iterable[Change]) -> str:
    texts = (change.text for change in changes if isinstance(change, Commented | Attached) and change.text)
    return "\n\n".join(texts)[:LONGEST_IN_ALL]


def excerpt(file: str) -> str:
    """Of a long log, the stack frames and then the errors nearest its end; failing those, its end."""
    if len(file) <= LONGEST:
        return file.strip()
    lines = [line[:LONGEST_LINE] for line in file.splitlines()]
    frames = "\n".join(line for line in lines if frame_in(line))[: LONGEST * 3 // 4]
    errors = "\n".join(dict.fromkeys(filter(is_error, lines)))[len(frames) - LONGEST :]
    return f"{errors}\n{frames}".strip() or file[-LONGEST:].strip()
