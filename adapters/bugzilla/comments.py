import re
from collections.abc import Iterator, Sequence

from adapters.bugzilla.history import Json, Timeline, parse_time
from adapters.bugzilla.people import is_same_login
from adapters.tracker import is_automatic

DUPLICATE_COMMENT = "A triager marked this as a duplicate."
"""Every duplicate mark carries this comment, since two parameters and the workflow can each require one.

Bugzilla joins it to its own note on the bug, so it adds no further comment or mail.
"""
ASSIGNMENT_COMMENT = "A triager confirmed the assignee."
"""A change of status carries this comment if the workflow requires one, or if a person's account makes it."""
CLOSING_COMMENT = "A triager closed this."
"""A close carries this comment if the site requires one."""
_SENT_WITH_EDITS = (DUPLICATE_COMMENT, ASSIGNMENT_COMMENT, CLOSING_COMMENT)
_JUNK_TAGS = {"spam", "abuse", "abusive"}

_DUPLICATE_NOTE = re.compile(
    r"^\*\*\* (?:This \w+|\w+ \d+) has been marked as a duplicate of (?:this \w+\.|(?:\w+ )?\d+) \*\*\*\r?$",
    re.MULTILINE | re.IGNORECASE,
)
"""A site may have its own word for a bug."""

Reply = tuple[float, str, str]
"""A reply has a time, its author's login (empty if unknown) and a text."""


def read_replies(comments: Sequence[Json]) -> Iterator[Reply]:
    """Yield the public, dated comments after the description.

    Bugzilla's notes on duplicates are left out. So are spam, abuse, and the comments that we send with edits.
    """
    for comment in comments:
        if comment.get("count") != 0 and not _is_withheld(comment) and (at := _read_time(comment)) is not None:
            text, notes = _DUPLICATE_NOTE.subn("", comment.get("text") or "")
            if (text.strip() or not notes) and text.strip() not in _SENT_WITH_EDITS:
                yield at, str(comment.get("creator") or ""), text.strip() if notes else text


def list_confirmations(comments: Sequence[Json]) -> list[tuple[float | None, str]]:
    """Return the time and author of each comment by which a triager confirmed the assignee."""
    confirming = (each for each in comments if (each.get("text") or "").strip() == ASSIGNMENT_COMMENT)
    return [(_read_time(each), str(each.get("creator") or "")) for each in confirming if not _is_withheld(each)]


def restore_authors(comments: Sequence[Json], timeline: Timeline, reporter: str) -> Iterator[Json]:
    """Restore the domains that Bugzilla's e-mail filter cuts off logins. An author without a match is unknown.

    Only the reporter and those who had changed the bug by then are considered, so that later events alter nothing.
    """
    for comment in comments:
        if "@" not in (login := comment.get("creator") or "") and not is_same_login(login, reporter):
            at = _read_time(comment) or 0
            matches = {step.who for step in timeline.steps if step.at <= at and is_same_login(step.who, login)}
            login = matches.pop() if len(matches) == 1 else ""
        yield {**comment, "creator": login}


def is_ours(comment: Json, login: str) -> bool:
    return is_automatic(comment["text"]) and is_same_login(comment["creator"], login)


def _is_withheld(comment: Json) -> bool:
    return bool(comment.get("is_private")) or any(str(tag).lower() in _JUNK_TAGS for tag in comment.get("tags") or ())


def _read_time(comment: Json) -> float | None:
    time = comment.get("creation_time") or comment.get("time")
    return parse_time(time) if time else None
