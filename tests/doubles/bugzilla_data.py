"""What the Bugzilla double holds."""

from dataclasses import dataclass, field
from datetime import UTC, datetime


def to_text(seconds):
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


@dataclass
class User:
    id: int
    login: str
    name: str
    enabled: bool = True
    blocks_needinfo: bool = False  # a preference on Mozilla's site


@dataclass
class Comment:
    id: int
    author: User
    at: int
    text: str
    private: bool = False
    markdown: bool = False
    attachment: int | None = None
    tags: list = field(default_factory=list)
    note: bool = False  # worded by Bugzilla, though it bears the author's name


@dataclass
class Attachment:
    id: int
    author: User
    at: int
    name: str
    data: bytes
    content_type: str = "text/plain"
    private: bool = False
    obsolete: bool = False
    patch: bool = False


@dataclass
class Bug:
    id: int
    creator: User
    created: int
    changed: int
    fields: dict
    comments: list
    history: list = field(default_factory=list)  # (time, user, changes)
    dupe_of: int | None = None
    bot_on_cc: bool = False
    cc: list = field(default_factory=list)
    attachments: list = field(default_factory=list)
    flags: list = field(default_factory=list)  # as the REST API gives them
    overrides: dict = field(default_factory=dict)  # replace fields in replies; ... removes one


class RestError(Exception):
    def __init__(self, code, message):
        self.code, self.message = code, message
