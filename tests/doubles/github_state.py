"""What the GitHub double remembers."""

import zlib
from dataclasses import dataclass, field
from datetime import UTC, datetime


def stamp(at):
    return None if at is None else datetime.fromtimestamp(at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def seconds(text):
    return int(datetime.fromisoformat(text).timestamp()) if text else None


class FieldError(Exception):
    """Nulls one field and leaves the rest of the reply."""

    def __init__(self, type, message):
        super().__init__(message)
        self.type = type


@dataclass(eq=False)
class Account:
    login: str
    id: int = 0
    assignable: bool = True

    def __post_init__(self):
        self.id = self.id or zlib.crc32(self.login.encode()) >> 1

    @property
    def is_bot(self):
        return self.login.endswith("[bot]")


@dataclass
class Comment:
    id: int
    at: int
    author: Account
    body: str
    association: str
    up: int = 0
    down: int = 0
    minimized: str | None = None  # the reason


@dataclass
class Event:
    type: str  # its GraphQL type
    at: int
    actor: Account | None
    details: dict


@dataclass
class Issue:
    number: int
    created_at: int
    title: str
    body: str | None
    author: Account | None
    is_pull: bool = False
    updated_at: int = 0
    closed_at: int | None = None
    merged_at: int | None = None
    commit: str | None = None
    edited_at: int | None = None
    editor: Account | None = None
    type: str | None = None
    reason: str | None = None
    duplicate_of: tuple | None = None  # (repository, number)
    locked: bool = False
    gone: str | None = None  # "deleted", "transferred" or "out of reach"
    labels: list = field(default_factory=list)
    assignees: list = field(default_factory=list)
    events: list = field(default_factory=list)
    comments: list = field(default_factory=list)
    linked_pulls: list = field(default_factory=list)  # (author, time of merging or None)

    def touch(self, at):
        self.updated_at = max(self.updated_at, self.created_at, at)

    def record(self, type, at, actor, **details):
        self.events.append(Event(type, at, actor, details))
        self.touch(at)
