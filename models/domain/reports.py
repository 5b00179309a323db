"""Reports and people. Times are seconds since the Unix epoch."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

ReportId = int | str
"""Opaque: reports are ordered by filing, never by id."""

Resolution = Literal["fixed", "duplicate", "other"]
Markup = Literal["plain", "markdown"]

HOUR = 3600.0
DAY = 24 * HOUR
NEW_FOR = 4 * DAY
"""What its reporter adds to a report within this time is read as part of it."""
UNDATED = math.inf
"""The time of a change that a dump does not date. It comes after every filing, so no suggestion can use it."""


@dataclass(frozen=True, slots=True)
class Person:
    """An account. Reports and events refer to it by `key`, which survives a change of login."""

    key: str
    login: str
    name: str = ""


@dataclass(frozen=True, slots=True)
class Report:
    """A report as it was first filed. People are given by key."""

    id: ReportId
    created_at: float
    title: str
    body: str = ""
    product: str = ""
    component: str = ""
    labels: tuple[str, ...] = ()
    reporter: str | None = None
    assignee: str | None = None
    """Someone chosen for it at filing; never a component's default."""
    default_assignee: str | None = None
    """Whom the tracker gave it to for want of a choice."""
    mentions: tuple[str, ...] = ()
    """The people whom its text names. The bot fills this in, since it knows their logins."""
    owners: tuple[tuple[str, str], ...] = ()
    """Likewise those who are declared to own its component or one of its labels, each with that name."""
    added: str = ""
    """What its reporter wrote or attached while it was new. This is plain text, whatever the markup."""
    markup: Markup = "plain"
    """The body is written in this markup. The bot fills it in, since it knows the tracker."""

    @property
    def text(self) -> str:
        """All that the reporter has said, but for the title."""
        return f"{self.body}\n\n{self.added}" if self.added else self.body


def possible_ids(text: str) -> list[ReportId]:
    """The ids that what a user typed may stand for."""
    number = text.removeprefix("#")
    return [int(number), text] if number.isdecimal() and len(number) < 19 else [text]


def component_key(product: str, component: str) -> str:
    """A component's key, which tells it from its namesakes in other products."""
    return f"{product} :: {component}" if product else component


def split_component(key: str) -> tuple[str, str]:
    product, found, component = key.partition(" :: ")
    return (product, component) if found else ("", key)


def is_ruled_out(label: str, labels: Collection[str]) -> bool:
    """Whether a report with these labels cannot be given that one. It has one issue type at most."""
    return label in labels or (label.startswith("type:") and any(each.startswith("type:") for each in labels))
