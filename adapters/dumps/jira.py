"""This module reads the comments in Jira's CSV, where each is one cell of the form `time;author;text`."""

from collections.abc import Iterator, Sequence
from typing import Any

from adapters.dumps.columns import Columns
from adapters.dumps.source import Unreadable
from adapters.dumps.times import Times

_ROLES = ("assignee", "reporter", "creator", "watchers")


def read_comment(cell: str, times: Times) -> dict[str, Any] | None:
    """The result is an entry of a history file's `comments`, or None if the cell has another form."""
    at, *rest = cell.split(";", 2)
    try:
        return {"at": times.read(at).isoformat(), "author": rest[0], "body": rest[1]}
    except (Unreadable, IndexError):
        return None


def read_accounts(columns: Columns, cells: Sequence[Any]) -> Iterator[tuple[str, str]]:
    """Jira Cloud gives a comment's author as an account id. This yields each id in the row with that person's name."""
    named: dict[str, list[str]] = {}
    for heading, cell in zip(columns.normalised, cells, strict=False):
        if cell and heading.startswith(_ROLES):
            named.setdefault(heading, []).append(str(cell).strip())
    for role in _ROLES:
        if len(ids := named.get(f"{role} id", [])) == len(names := named.get(role, [])):
            yield from zip(ids, names, strict=True)
