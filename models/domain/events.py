"""What happens on a tracker. `by` is the key of the person who did it: None for a bot, or where that is unknown."""

from dataclasses import dataclass

from models.domain.reports import Report, ReportId, Resolution

TRIAGER = "(triager)"
"""The actor of a change that the bot made at a person's word."""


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
    """The report is in this product and component from now on."""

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
    """A person gets the report, or with None, nobody has it any longer."""

    at: float
    id: ReportId
    assignee: str | None
    by: str | None = None


@dataclass(frozen=True, slots=True)
class Commented:
    """A public comment after the description."""

    at: float
    id: ReportId
    by: str | None
    text: str = ""
    """As adapters give it. The log keeps it only where the reporter adds to a new report."""
    links: tuple[ReportId, ...] = ()
    """The reports that it refers to."""


@dataclass(frozen=True, slots=True)
class Attached:
    """The reporter adds a public text file. `key` is what the tracker reads it by."""

    at: float
    id: ReportId
    by: str | None
    key: str
    text: str = ""
    """What the bot read of it. Adapters leave it empty."""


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
    """What was known of a report turns out otherwise: its text was edited, or its history is told differently.

    The report keeps its place. `report` and `changes` replace all that was known of it.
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
    """False once someone else has edited the description, since their words can no longer be told apart."""
    position: int
    """In the log."""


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
