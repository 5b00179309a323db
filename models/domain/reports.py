"""Times are seconds since the Unix epoch."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

ReportId = int | str
"""An id is opaque: reports are ordered by filing, never by id."""

Resolution = Literal["fixed", "duplicate", "other"]
Markup = Literal["plain", "markdown"]

HOUR = 3600.0
DAY = 24 * HOUR
NEW_FOR = 4 * DAY
"""What its reporter adds to a report within this time is read as part of it."""
UNDATED = math.inf
"""A change that a dump does not date has this time. It follows every filing, so no suggestion can use it."""

_NUMBER = re.compile(r"(?:(?:bug|issue|report|gh)[\s:-]*)?(?:#\s*)?(\d{1,18})", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Person:
    """Reports and events refer to a person by `key`, which survives a change of login."""

    key: str
    login: str
    name: str = ""


@dataclass(frozen=True, slots=True)
class Report:
    """This is a report as first filed. People are given by key. The bot fills in `mentions` and `markup`."""

    id: ReportId
    created_at: float
    title: str
    body: str = ""
    product: str = ""
    component: str = ""
    labels: tuple[str, ...] = ()
    reporter: str | None = None
    assignee: str | None = None
    """The assignee was chosen at filing, and is never a component's default."""
    default_assignee: str | None = None
    """The tracker assigned the report to this person because no one was chosen."""
    mentions: tuple[str, ...] = ()
    """The text names these people."""
    added: str = ""
    """The reporter wrote or attached this while the report was new. It is plain text, whatever the markup."""
    markup: Markup = "plain"

    @property
    def text(self) -> str:
        return f"{self.body}\n\n{self.added}" if self.added else self.body


def possible_ids(text: str) -> list[ReportId]:
    """Return the ids that a user may mean by this text, such as `#12`, `bug 12` or `gh-12`."""
    match = _NUMBER.fullmatch(text.strip())
    return [int(match[1]), text] if match else [text]


def component_key(product: str, component: str) -> str:
    return f"{product} :: {component}" if product else component


def split_component(key: str) -> tuple[str, str]:
    product, found, component = key.partition(" :: ")
    return (product, component) if found else ("", key)


def is_ruled_out(label: str, labels: Collection[str]) -> bool:
    """Return whether a report with these labels cannot get `label`. A report has at most one issue type."""
    return label in labels or (label.startswith("type:") and any(each.startswith("type:") for each in labels))
