"""This module reads and writes the file of merged changes, which has one pull request or commit on each line."""

import hashlib
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from adapters.dumps.history import Name, Text, read_time, validate
from adapters.dumps.times import Times, format_time
from adapters.tracker import Page
from models.domain.events import Merged
from models.domain.reports import Person


class Merge(BaseModel):
    id: Name = None
    merged_at: datetime
    author: Name = None
    title: Text = None
    body: Text = None
    commit: Text = None
    paths: tuple[str, ...] | None = None


def read_merge(fields: Mapping[str, Any], times: Times) -> tuple[Merged, Person | None]:
    """The person is the change's author. A change without an `id` gets a digest of its time, author and title."""
    fields = {key.strip().lower(): value for key, value in fields.items()}
    row = validate(Merge, fields | {"merged_at": read_time(fields.get("merged_at"), times, "merged_at")})
    at, by, title = row.merged_at.timestamp(), row.author, row.title or ""
    details = row.body or "", (row.commit or "").strip().lower(), row.paths or ()
    return Merged(at, row.id or _digest(at, by, title), by, title, *details), Person(by, by) if by else None


def to_merge_lines(page: Page) -> list[dict[str, Any]]:
    """Only an id that the tracker gave is written."""
    logins = {person.key: person.login for person in page.people}
    return [
        {"merged_at": format_time(each.at), "author": logins.get(each.by or ""), "title": each.title, "body": each.body}
        | ({"id": each.id} if has_own_id(each) else {})
        | {name: value for name, value in (("commit", each.commit), ("paths", each.paths)) if value}
        for each in page.merged
    ]


def has_own_id(merge: Merged) -> bool:
    return merge.id != _digest(merge.at, merge.by, merge.title)


def _digest(at: float, author: str | None, title: str) -> str:
    return hashlib.sha256(f"{at} {author or ''} {title}".encode(errors="replace")).hexdigest()[:20]
