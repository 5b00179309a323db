"""What the bot needs from a tracker, and how a tracker fails.

Everything an adapter returns is visible to the tracker's least privileged reader. No error raised here holds a
credential, in its message or in an exception chained to it.
"""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, Protocol

from models.domain.events import Assigned, Change, Edited, Merged, Moved, Reopened, Resolved
from models.domain.reports import Markup as Markup
from models.domain.reports import Person, Report, ReportId, Resolution

MARKER = "Automatic suggestion by Triagist"
"""Every comment of ours has a line that starts with this. A comment is ours if it also has our author."""

LONGEST_COMMENT = 4000
"""Characters of a comment's text that a record holds."""

LARGEST_ATTACHMENT = 256 << 10
"""Bytes. A larger file is not read."""
MOST_ATTACHMENTS = 3
"""Of one report."""

EditKind = Literal["assign", "duplicate", "component", "label"]
"""What a triager can do to a report."""


@dataclass(frozen=True, slots=True)
class Record:
    """All that a tracker says of one report: how it was filed, what happened since, and how it reads now."""

    report: Report
    changes: tuple[Change, ...] = ()
    """In time order, none before the filing."""
    title: str = ""
    """The current title, the only one that may be quoted. `report.body` is always the current description."""
    component: str = ""
    labels: tuple[str, ...] = ()
    people: tuple[Person, ...] = ()
    """Everyone whose key appears in `report` or `changes`."""
    url: str = ""
    locked: bool = False
    """Not ours to comment on: locked, archived, or moved out of the configured products."""
    edited_by_other: bool = False
    """Whether the description was last edited by someone other than the reporter."""

    @property
    def product(self) -> str:
        """The one that it is in now."""
        return [self.report.product, *(change.product for change in self.changes if isinstance(change, Moved))][-1]

    @property
    def changed_at(self) -> float:
        """The time of its last change, or else of its filing."""
        return max((change.at for change in self.changes), default=self.report.created_at)

    @property
    def holder(self) -> str | None:
        """Who has the report now."""
        return [self.report.assignee, *(each.assignee for each in self.changes if isinstance(each, Assigned))][-1]

    @property
    def resolution(self) -> Resolved | None:
        """None while it is open."""
        return None if self.is_open else [change for change in self.changes if isinstance(change, Resolved)][-1]

    @property
    def is_open(self) -> bool:
        """Whether the report is unresolved now."""
        states = [change for change in self.changes if isinstance(change, Resolved | Reopened)]
        return not states or isinstance(states[-1], Reopened)


def in_order(changes: Iterable[Change]) -> tuple[Change, ...]:
    """By time, and within an instant as given. Of the titles of one instant only the last is kept."""
    ordered = sorted(changes, key=lambda change: change.at)
    titles = {change.at: change for change in ordered if isinstance(change, Edited)}
    return tuple(change for change in ordered if not isinstance(change, Edited) or titles[change.at] is change)


@dataclass(frozen=True, slots=True)
class Page:
    """One step of a scan. Once its contents are stored, a later scan may start from `cursor`."""

    records: tuple[Record, ...]
    cursor: str
    hidden: tuple[ReportId, ...] = ()
    """Reports that the scan found to be hidden."""
    progress: float | None = None
    """How much of the scan is done, from 0 to 1, where the tracker allows an estimate."""
    unreadable: tuple[ReportId, ...] = ()
    """Reports that the scan skipped because their data could not be read. They may well be public."""
    merged: tuple[Merged, ...] = ()
    people: tuple[Person, ...] = ()
    """The authors of `merged`."""


@dataclass(frozen=True, slots=True)
class Thumbs:
    """Readers' reactions to one of our comments."""

    up: int
    down: int


@dataclass(frozen=True, slots=True)
class Listing:
    """Names of one kind. Only a complete listing shows that a name does not exist."""

    names: frozenset[str] = frozenset()
    complete: bool = False


@dataclass(frozen=True, slots=True)
class Names:
    """What a tracker has, to check settings against. The defaults say that nothing is known."""

    labels: Listing = Listing()
    components: Listing = Listing()
    logins: frozenset[str] = frozenset()
    """Some of its people, among them any that resemble those asked about."""
    checked_logins: frozenset[str] = frozenset()
    """Of the logins and patterns asked about, those whose matches, if any, are in `logins` or `strangers`."""
    strangers: frozenset[str] = frozenset()
    """Accounts that exist on a host of many projects, but cannot be assigned in this one."""
    resolutions: Mapping[str, Resolution] | None = None
    """How each of the site's own is read, where it has such and lists them."""


@dataclass(frozen=True, slots=True)
class Choices:
    """What a report can be given today. None where the tracker does not tell."""

    components: frozenset[tuple[str, str]] | None = None
    """Each with its product, which is one of those configured."""
    labels: frozenset[str] | None = None
    """Spelt as in a `Record`."""


@dataclass(frozen=True, slots=True)
class Edit:
    """One change that a triager wants made."""

    kind: EditKind
    id: ReportId
    value: ReportId
    """A login, the original's id, a component or a label."""
    product: str = ""
    """The component's."""


def is_pattern(name: str) -> bool:
    return "*" in name or "?" in name


class TrackerError(Exception):
    """A failure whose message says, in one line, what happened and what to do next."""


class Refused(TrackerError):
    """The address, credentials or permissions are wrong. Nothing was written, and only a person can mend it."""


class BadKey(Refused):
    """The credentials themselves are refused. Trackers block an address that keeps sending such."""


class Rejected(TrackerError):
    """This report does not take this comment or edit, and trying again will not help. Nothing was written."""


class Unavailable(TrackerError):
    """A timeout, disconnect, server error or unreadable reply. A write may or may not have landed."""


class Malformed(Unavailable):
    """The tracker works, but its data for these reports cannot be read. Nothing was written."""

    def __init__(self, message: str, ids: Collection[ReportId]) -> None:
        super().__init__(message)
        self.ids = tuple(ids)


class RateLimited(TrackerError):
    """The tracker asks for a pause. Nothing was written. Adapters never wait one out: the caller does."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class Clock:
    """A tracker's time, carried forward from the last reading while that is recent."""

    TRUSTED = 60

    def __init__(self) -> None:
        self._reading: tuple[float, float] | None = None

    def set(self, reading: float) -> float:
        self._reading = reading, time.time()
        return reading

    def read(self, ask: Callable[[], float]) -> float:
        """A jump of this machine's clock, either way, makes it ask again."""
        if self._reading:
            reading, taken_at = self._reading
            if 0 <= (elapsed := time.time() - taken_at) < self.TRUSTED:
                return reading + elapsed
        return self.set(ask())


class Source(Protocol):
    """Somewhere to read reports from: a tracker or a dump."""

    def scan(self, cursor: str | None, lookback: float = 0) -> Iterator[Page]:
        """Yield every report that changed since `cursor`, or all reports without one; repeats are harmless.

        The cursor of an unfinished scan resumes it. A finished scan yields at least one page, and the last
        page's cursor starts the next scan. `lookback` reaches that many seconds further back than usual.
        Two scans may be under way at once, taking pages in turn.
        """


class Tracker(Source, Protocol):
    """A live tracker. Constructing one sends no request; `connect` comes before anything else.

    To stay under a limit, a call may sleep before each anonymous request that the tracker counts: about two
    seconds for each thread that uses the site. All times are the tracker's own.
    """

    markup: Markup

    def connect(self) -> None:
        """Confirm the address, the credentials, the login and the products or repository, or raise `Refused`."""

    def check_posting(self) -> None:
        """Raise `Refused` if it can be told, without writing, that this account cannot comment."""

    def check_editing(self, kind: EditKind) -> None:
        """Likewise if it cannot make such edits."""

    def now(self) -> float:
        """The tracker's clock, which stamps its reports. Within a minute of a scan it costs no request."""

    def cursor_at(self, time: float) -> str:
        """The cursor of a scan that read everything as it stood at that time."""

    def fetch(self, ids: Collection[ReportId]) -> dict[ReportId, Record]:
        """Read these reports afresh. One that is left out is confirmed hidden, deleted or transferred away.

        Raises `Malformed`, naming them, if some cannot be read.
        """

    def visible(self, ids: Collection[ReportId]) -> set[ReportId]:
        """Which of these are public, cheaply for few or many. One may be left out wrongly: `fetch` confirms."""

    def assignable(self, people: Collection[Person]) -> set[str]:
        """The keys of those who can be given a report today."""

    def list_names(self, logins: Collection[str], former: Collection[str] = ()) -> Names:
        """`logins` may hold patterns. Those in `former` also count if only history still has them."""

    def list_choices(self) -> Choices:
        """In a few requests."""

    def read_attachment(self, id: ReportId, key: str) -> str | None:
        """The text of an `Attached`. None if it is not public text of at most `LARGEST_ATTACHMENT`, or is gone."""

    def prepare_edit(self, edit: Edit) -> Callable[[], None]:
        """Do the reads that the edit needs. Return a function that makes it with one write, which is never retried.

        Both raise `Rejected`, in the tracker's words, if only this edit is refused or would be silently ignored.
        When the report is next read, the change has no actor.
        """

    def find_comment(self, id: ReportId) -> str | None:
        """The id of our comment on the report, if there is one."""

    def prepare_post(self, id: ReportId) -> Callable[[str], str]:
        """Do the reads that a comment needs. Return a function that sends a text once, and returns the comment's id."""

    def thumbs(self, comment: str) -> Thumbs | None:
        """Reactions to one of our comments; None if it is gone or the tracker has no reactions."""
