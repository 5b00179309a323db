"""The comments in Jira's CSV: a cell for each, as `time;author;text`. Jira Cloud gives the author as an account id."""

from collections.abc import Iterator, Sequence
from typing import Any

from adapters.dumps.columns import Columns
from adapters.dumps.source import Unreadable
from adapters.dumps.times import Times

_ROLES = ("assignee", "reporter", "creator", "watchers")


def read_comment(cell: str, times: Times) -> dict[str, Any] | None:
    """As an entry of the history file's `comments`; None if the cell has another form."""
    at, *rest = cell.split(";", 2)
    try:
        return {"at": times.read(at).isoformat(), "author": rest[0], "body": rest[1]}
    except (Unreadable, IndexError):
        return None


def read_accounts(columns: Columns, cells: Sequence[Any]) -> Iterator[tuple[str, str]]:
    """Each account id in the row, with the name that stands for that person elsewhere."""
    named: dict[str, list[str]] = {}
    for heading, cell in zip(columns.folded, cells, strict=False):
        if cell and heading.startswith(_ROLES):
            named.setdefault(heading, []).append(str(cell).strip())
    for role in _ROLES:
        if len(ids := named.get(f"{role} id", [])) == len(names := named.get(role, [])):
            yield from zip(ids, names, strict=True)
