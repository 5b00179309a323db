"""This module defines what the bot needs from a tracker, and how a tracker fails.

Everything an adapter returns is visible to the tracker's least privileged reader. No error holds a credential, in its
message or in an exception chained to it.
"""

import time
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, Protocol

from models.domain.events import TRIAGER, Assigned, Change, Edited, Merged, Moved, Reopened, Resolved
from models.domain.reports import Person, Report, ReportId

MARKER = "Automatic suggestion by Triagist"
"""Every comment of ours has a line that starts with this. A comment is ours if it also has our author."""

SIGNATURE = "— Written in Triagist by"
"""A reply that our account posts for a triager has a line that starts with this. Its actor is `TRIAGER`."""

LARGEST_ATTACHMENT = 256 << 10
"""A file of more bytes than this is not read."""
MOST_ATTACHMENTS = 3

EditKind = Literal["assign", "duplicate", "component", "label", "unlabel", "reply", "ask", "unask", "close"]
"""To `ask` is to reply, and in the same write to set the tracker's flag for needed information, if it has one.

To `unask` is to clear that flag. It takes no value, and writes nothing if no flag is set.
"""
CloseReason = Literal["fixed", "not-planned", "invalid", "cannot-reproduce"]
Latest = Literal["filed", "active"]
"""`filed` lists all reports from the newest, and `active` the open ones from the last to change."""


@dataclass(frozen=True, slots=True)
class Record:
    """A record says how one report was filed, what happened since, and how it reads now."""

    report: Report
    changes: tuple[Change, ...] = ()
    """The changes are in time order, and none comes before the filing."""
    title: str = ""
    """Only this current title may be quoted. `report.body` is always the current description."""
    component: str = ""
    labels: tuple[str, ...] = ()
    people: tuple[Person, ...] = ()
    """These are the people whose keys appear in `report` or `changes`."""
    url: str = ""
    locked: bool = False
    """The bot may not comment: the report is locked, archived, or moved out of the configured products."""
    edited_by_other: bool = False
    """Someone other than the reporter edited the description last."""
    members: tuple[str, ...] = ()
    """The tracker says that the people with these keys belong to the project's team."""
    asked_at: float | None = None
    """Since this time, the tracker's own flag or status has said that the reporter owes information."""

    @property
    def product(self) -> str:
        return [self.report.product, *(change.product for change in self.changes if isinstance(change, Moved))][-1]

    @property
    def holder(self) -> str | None:
        return [self.report.assignee, *(each.assignee for each in self.changes if isinstance(each, Assigned))][-1]

    @property
    def resolution(self) -> Resolved | None:
        return None if self.is_open else [change for change in self.changes if isinstance(change, Resolved)][-1]

    @property
    def is_open(self) -> bool:
        states = [change for change in self.changes if isinstance(change, Resolved | Reopened)]
        return not states or isinstance(states[-1], Reopened)


def in_order(changes: Iterable[Change]) -> tuple[Change, ...]:
    """Sort by time, keeping the order of ties. Of several titles set at one time, keep only the last."""
    ordered = sorted(changes, key=lambda change: change.at)
    titles = {change.at: change for change in ordered if isinstance(change, Edited)}
    return tuple(change for change in ordered if not isinstance(change, Edited) or titles[change.at] is change)


@dataclass(frozen=True, slots=True)
class Page:
    """A page is one step of a scan. Once it is stored, a later scan may start from `cursor`."""

    records: tuple[Record, ...]
    cursor: str
    hidden: tuple[ReportId, ...] = ()
    progress: float | None = None
    """This share of the scan is done, from 0 to 1."""
    unreadable: tuple[ReportId, ...] = ()
    """The scan skipped these reports because their data could not be read. They may be public."""
    merged: tuple[Merged, ...] = ()
    people: tuple[Person, ...] = ()
    """These are the authors of `merged`."""


@dataclass(frozen=True, slots=True)
class Thumbs:
    up: int
    down: int


@dataclass(frozen=True, slots=True)
class Listing:
    """Only a complete listing shows that a name does not exist."""

    names: frozenset[str] = frozenset()
    complete: bool = False


@dataclass(frozen=True, slots=True)
class KnownNames:
    """`check` compares the configuration with these names. The defaults say that nothing is known."""

    labels: Listing = Listing()
    components: Listing = Listing()
    logins: frozenset[str] = frozenset()
    """These are some of the tracker's people, including any who resemble those asked about."""
    checked_logins: frozenset[str] = frozenset()
    """Every match for these logins and patterns is in `logins` or `outsiders`."""
    outsiders: frozenset[str] = frozenset()
    """These accounts exist on a host of many projects, but cannot be assigned in this one."""


@dataclass(frozen=True, slots=True)
class Choices:
    """A report can be given these values today. None means that the tracker does not tell."""

    components: frozenset[tuple[str, str]] | None = None
    """Each pair is a configured product and one of its components."""
    labels: frozenset[str] | None = None


@dataclass(frozen=True, slots=True)
class Edit:
    kind: EditKind
    id: ReportId
    value: ReportId
    """The value is a login, the original's id, a component, a label, the text of a reply, or a `CloseReason`."""
    product: str = ""
    """This is the product of the new component."""


def is_signed(text: str) -> bool:
    return any(line.startswith(SIGNATURE) for line in text.splitlines())


def is_automatic(text: str) -> bool:
    """Tell whether a text by our account is the automatic comment. A quotation of it, or a signed reply, is not."""
    lines = text.strip().splitlines()
    return any(line.lstrip().startswith(MARKER) for line in lines) and not is_signed(lines[-1])


def name_own_commenter(text: str, person: str | None) -> str | None:
    """Return the actor of a comment by our account. `person` is the account's key, or None if it is a bot's."""
    if is_automatic(text):
        return None
    return TRIAGER if is_signed(text) else person


def find_fault_in_reply(text: str) -> str | None:
    """Return why a text cannot be sent as a reply, or None if it can."""
    if not text.strip():
        return "the reply is empty"
    return "the reply has the automatic comment's footer, and would be taken for it" if is_automatic(text) else None


def is_pattern(name: str) -> bool:
    return "*" in name or "?" in name


class TrackerError(Exception):
    """The message says, in one line, what happened and what to do next."""


class Refused(TrackerError):
    """The address, credentials or permissions are wrong. Nothing was written, and only a person can mend it."""


class BadKey(Refused):
    """The credentials themselves are refused. Trackers block an address that keeps sending them."""


class Rejected(TrackerError):
    """This report does not take this comment or edit, and trying again will not help. Nothing was written."""


class Unavailable(TrackerError):
    """The tracker timed out, disconnected, failed or sent nonsense. A write may or may not have happened."""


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
    """This clock extends the last reading of a tracker's time for up to 60 seconds."""

    MAX_AGE = 60

    def __init__(self) -> None:
        self._reading: tuple[float, float] | None = None

    def set(self, reading: float) -> float:
        self._reading = reading, time.time()
        return reading

    def read(self, ask: Callable[[], float]) -> float:
        """Call `ask` if the last reading is too old, or if this machine's clock has jumped."""
        if self._reading:
            reading, taken_at = self._reading
            if 0 <= (elapsed := time.time() - taken_at) < self.MAX_AGE:
                return reading + elapsed
        return self.set(ask())


class Source(Protocol):
    def scan(self, cursor: str | None, lookback: float = 0) -> Iterator[Page]:
        """Yield every report that changed since `cursor`, or all reports without one; repeats are harmless.

        The cursor of an unfinished scan resumes it. A finished scan yields at least one page, and the last
        page's cursor starts the next scan. `lookback` reaches that many seconds further back than usual.
        Two scans may be under way at once, taking pages in turn.
        """


class Tracker(Source, Protocol):
    """Constructing a tracker sends no request; `connect` comes before anything else.

    To stay under a rate limit, a call may sleep before each anonymous request: about two seconds for each thread
    that uses the site. All times are the tracker's own. A subclass may leave out the methods that have a default.
    """

    def connect(self) -> None:
        """Confirm the address, the credentials, the login and the products or repository, or raise `Refused`."""
        return

    def name_account(self) -> str | None:
        """Return the login that the credentials belong to, or None if there is none."""
        return None

    def check_posting(self) -> None:
        """Raise `Refused` if it can be told, without writing, that this account cannot comment."""
        return

    def check_editing(self, kind: EditKind) -> None:
        """Raise `Refused` if it can be told, without writing, that this account cannot make such edits."""
        return

    def now(self) -> float:
        """Return the time by which the tracker stamps reports. Within a minute of a scan it costs no request."""

    def cursor_at(self, time: float) -> str:
        """Return the cursor of a scan that read everything as it stood at that time."""

    def has_more_than(self, count: int) -> bool:
        """Tell cheaply whether a full scan lists more items than this. If so, `read_latest` is called before one."""
        return False

    def read_latest(self, order: Latest, cursor: str | None) -> Page:
        """Return a page whose cursor leads to the next, or is empty at the end. A report that moves may be missed."""
        return Page((), "")

    def seconds_until_spare_quota(self) -> float:
        """Return how long background work must wait, so that it leaves part of a quota to the rest. Send no request."""
        return 0

    def fetch(self, ids: Collection[ReportId]) -> dict[ReportId, Record]:
        """Read these reports afresh. One that is left out is confirmed hidden, deleted or transferred away.

        Raises `Malformed`, naming them, if some cannot be read.
        """

    def visible(self, ids: Collection[ReportId]) -> set[ReportId]:
        """Return the public ones, cheaply for few or many. One may be left out wrongly; `fetch` confirms."""

    def assignable(self, people: Collection[Person]) -> set[str]:
        """Return the keys of those who can be assigned a report today."""
        return {person.key for person in people}

    def list_names(self, logins: Collection[str], former: Collection[str] = ()) -> KnownNames:
        """`logins` may hold patterns. Those in `former` also count if only history still has them."""
        return KnownNames()

    def list_choices(self) -> Choices:
        return Choices()

    def read_attachment(self, id: ReportId, key: str) -> str | None:
        """Return the text of an `Attached`, or None if it is gone, private, binary or too large."""
        return None

    def prepare_edit(self, edit: Edit) -> Callable[[], None]:
        """Do the reads that the edit needs. Return a function that makes it with one write, which is never retried.

        Both raise `Rejected`, in the tracker's words, if only this edit is refused or would be silently ignored.
        """

    def find_comment(self, id: ReportId) -> str | None:
        """Return the id of our comment on the report, if there is one."""

    def prepare_post(self, id: ReportId) -> Callable[[str], str]:
        """Do the reads that a comment needs. Return a function that sends a text once, and returns the comment's id."""

    def thumbs(self, comment: str) -> Thumbs | None:
        """Return the reactions to our comment, or None if it is gone or the tracker has no reactions."""
        return None
