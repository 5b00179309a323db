"""Events say what happens on a tracker. `by` is the key of the person who acted, or None for a bot or if unknown."""

from dataclasses import dataclass

from models.domain.reports import Report, ReportId, Resolution

TRIAGER = "(triager)"
"""This is the `by` of a change that the bot made for a triager."""


@dataclass(frozen=True, slots=True)
class Filed:
    at: float
    id: ReportId
    report: Report


@dataclass(frozen=True, slots=True)
class Edited:
    """The report gets this title. Trackers keep no earlier descriptions, and neither do we."""

    at: float
    id: ReportId
    title: str
    by: str | None = None


@dataclass(frozen=True, slots=True)
class Moved:
    at: float
    id: ReportId
    product: str
    component: str
    by: str | None = None


@dataclass(frozen=True, slots=True)
class Labelled:
    at: float
    id: ReportId
    label: str
    added: bool = True
    by: str | None = None


@dataclass(frozen=True, slots=True)
class Assigned:
    """An `assignee` of None means that the report is unassigned."""

    at: float
    id: ReportId
    assignee: str | None
    by: str | None = None


@dataclass(frozen=True, slots=True)
class Commented:
    """Someone posts a public comment. `links` holds the reports that it refers to."""

    at: float
    id: ReportId
    by: str | None
    text: str = ""
    """The event log keeps the text only if the reporter wrote it while the report was new."""
    links: tuple[ReportId, ...] = ()


@dataclass(frozen=True, slots=True)
class Attached:
    """The reporter attaches a public text file. The tracker finds the file by `key`."""

    at: float
    id: ReportId
    by: str | None
    key: str
    text: str = ""
    """The bot fills in an excerpt of the file. Adapters leave this empty."""


@dataclass(frozen=True, slots=True)
class Resolved:
    """The report is closed, or its resolution is changed."""

    at: float
    id: ReportId
    resolution: Resolution
    fixer: str | None = None
    duplicate_of: ReportId | None = None
    by: str | None = None


@dataclass(frozen=True, slots=True)
class Reopened:
    """The resolution, with its fixer and duplicate link, is taken back."""

    at: float
    id: ReportId
    by: str | None = None


Change = Edited | Moved | Labelled | Assigned | Commented | Attached | Resolved | Reopened


@dataclass(frozen=True, slots=True)
class Revised:
    """The report's text was edited, or the tracker now shows a different history for it.

    The report keeps its position. `report` and `changes` replace all that was known of it.
    """

    at: float
    id: ReportId
    report: Report
    changes: tuple[Change, ...]
    reworded: bool


@dataclass(frozen=True, slots=True)
class Extended:
    """The reporter has added to the report, or rewritten it. It follows the event that says how."""

    at: float
    id: ReportId
    report: Report
    rewritten: bool
    is_own: bool
    """This is False once someone else has edited the description, since their words cannot be told apart."""
    position: int
    """This is the event's position in the log."""


@dataclass(frozen=True, slots=True)
class Hidden:
    """The report may no longer be shown, named or learned from."""

    at: float
    id: ReportId


@dataclass(frozen=True, slots=True)
class Merged:
    """A pull request or commit lands. `id` is its own, and names no report."""

    at: float
    id: str
    by: str | None
    title: str
    body: str = ""


Event = Filed | Change | Revised | Extended | Hidden | Merged
