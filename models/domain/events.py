"""Events say what happens on a tracker. `by` is the key of the person who acted, or None for a bot or if unknown."""

from dataclasses import dataclass, field

from models.domain.reports import Report, ReportId, Resolution

LONGEST_COMMENT = 4000
"""The models read this many characters of a comment, and a history file holds as many."""
TRIAGER = "(triager)"
"""This is the `by` of a change that the bot made for a triager."""


@dataclass(frozen=True, slots=True)
class _ReportEvent:
    at: float
    id: ReportId


@dataclass(frozen=True, slots=True)
class Filed(_ReportEvent):
    report: Report


@dataclass(frozen=True, slots=True)
class Edited(_ReportEvent):
    """The report gets this title. Trackers keep no earlier descriptions, and neither do we."""

    title: str
    by: str | None = None


@dataclass(frozen=True, slots=True)
class Moved(_ReportEvent):
    product: str
    component: str
    by: str | None = None


@dataclass(frozen=True, slots=True)
class Labelled(_ReportEvent):
    label: str
    added: bool = True
    by: str | None = None


@dataclass(frozen=True, slots=True)
class Assigned(_ReportEvent):
    """An `assignee` of None means that the report is unassigned."""

    assignee: str | None
    by: str | None = None


@dataclass(frozen=True, slots=True)
class Commented(_ReportEvent):
    """Someone posts a public comment. `links` holds the reports that it refers to."""

    by: str | None
    text: str = ""
    """The event log keeps the text only if the reporter wrote it while the report was new."""
    links: tuple[ReportId, ...] = ()
    whole_text: str = field(default="", compare=False)
    """The log fills this in as it is read, from the stored thread, and only where there are merged changes."""


@dataclass(frozen=True, slots=True)
class Attached(_ReportEvent):
    """The reporter attaches a public text file. The tracker finds the file by `key`."""

    by: str | None
    key: str
    text: str = ""
    """The bot fills in an excerpt of the file. Adapters leave this empty."""


@dataclass(frozen=True, slots=True)
class Resolved(_ReportEvent):
    """The report is closed, or its resolution is changed."""

    resolution: Resolution
    fixer: str | None = None
    duplicate_of: ReportId | None = None
    by: str | None = None


@dataclass(frozen=True, slots=True)
class Reopened(_ReportEvent):
    """The resolution, with its fixer and duplicate link, is taken back."""

    by: str | None = None


Change = Edited | Moved | Labelled | Assigned | Commented | Attached | Resolved | Reopened


@dataclass(frozen=True, slots=True)
class Revised(_ReportEvent):
    """The report's text was edited, or the tracker now shows a different history for it.

    The report keeps its position. `report` and `changes` replace all that was known of it.
    """

    report: Report
    changes: tuple[Change, ...]
    reworded: bool


@dataclass(frozen=True, slots=True)
class Extended(_ReportEvent):
    """The reporter has added to the report, or rewritten it. It follows the event that says how."""

    report: Report
    rewritten: bool
    is_own: bool
    """This is False once someone else has edited the description, since their words cannot be told apart."""
    position: int
    """This is the event's position in the log."""


@dataclass(frozen=True, slots=True)
class Hidden(_ReportEvent):
    """The report may no longer be shown, named or learned from."""


@dataclass(frozen=True, slots=True)
class Dismissed(_ReportEvent):
    """A triager says that this merged change did not fix the report, or takes that back. The tracker never knows."""

    change: str
    undone: bool = False


@dataclass(frozen=True, slots=True)
class Merged:
    """A pull request or commit lands. `id` is its own, and names no report."""

    at: float
    id: str
    by: str | None
    title: str
    body: str = ""
    commit: str = ""
    """This is the hash of the commit that landed, if it is known."""
    paths: tuple[str, ...] = ()
    is_from_clone: bool = False
    """A clone may be private, so nothing of such a change goes into an automatic comment or the API."""


Event = Filed | Change | Revised | Extended | Hidden | Dismissed | Merged
