"""This module holds the rules for whose turn it is on an open report."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from bot.triage.roster import Roster
from bot.triage.team import Members
from models.domain.events import Assigned, Attached, Change, Commented, Labelled, Reopened, Resolved
from models.domain.reports import DAY, Report
from models.domain.sorting import is_sorting

Turn = Literal["new", "replied", "waiting", "team"]

OVERDUE_AFTER = 14 * DAY
FILING_TAKES = 60
"""A label that its reporter gives a report within this many seconds may come from the tracker's form."""

_NEEDS_INFORMATION = re.compile(
    r"\b(?:(?:needs?|needing|requires?|awaiting|waiting (?:for|on)|pending|missing) ?(?:an? |more |minimal )?"
    r"(?:info(?:rmation)?|details|response|reply|repro(?:duction|ducer)?|steps|mre|mcve|author|reporter|user|op)"
    r"(?: (?:feedback|response|reply|input|info|steps|case))?"
    r"|(?:more ?)?(?:info(?:rmation)?|response|repro(?:duction|ducer)?|steps) ?(?:needed|required|requested|wanted)"
    r"|(?:awaiting|waiting (?:for|on)) feedback|more ?info)$"
)


@dataclass(frozen=True, slots=True)
class Asked:
    """The team asked for information at this time, by the tracker's own flag or from the inbox."""

    at: float


class Progress(NamedTuple):
    """This is how far the team has got with a report. It does not depend on the present time."""

    turn: Turn
    since: float
    """The report has waited since this time."""
    filed_at: float
    active_at: float
    """A person last wrote on the report, or the team last acted on it, at this time."""
    is_asked: bool
    """A request for information has had no answer since `since`."""
    is_own_unsorted: bool
    """A member filed the report, and no one has sorted or taken it."""

    def is_overdue(self, today: float) -> bool:
        return self.is_asked and today - self.since >= OVERDUE_AFTER


def asks_for_information(label: str, configured: str | None) -> bool:
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", label).casefold().strip()
    return label.casefold() == (configured or "").casefold() or bool(_NEEDS_INFORMATION.search(words))


def progress_of(report: Report, acts: Iterable[Change | Asked], members: Members, roster: Roster) -> Progress:
    """Follow a report through these acts, which are in time order."""
    follower = _Follower(report, members, roster)
    for act in acts:
        follower.see(act)
    return follower.progress()


class _Follower:
    def __init__(self, report: Report, members: Members, roster: Roster) -> None:
        self.report, self.members, self.roster = report, members, roster
        self.is_own = members.is_member(report.reporter)
        self.active_at = report.created_at
        self.acted_at = report.created_at if self.is_own else None
        """The team last acted at this time."""
        self.written_at: float | None = None
        """An outsider first wrote after the team's last act at this time."""
        self.answered_at: float | None = None
        self.asked_at: float | None = None
        """These two are the team's last answer and last request since an outsider wrote."""
        self.is_sorted = False
        self.is_taken = self._is_taken(report.assignee, report.reporter)

    def see(self, act: Change | Asked) -> None:
        if isinstance(act, Asked):
            self._team_acts(act.at)
            self.asked_at = act.at
            return
        by = None if act.by is None or self.roster.is_placeholder(act.by) else act.by
        if isinstance(act, Assigned):
            self.is_taken = self._is_taken(act.assignee, by)
        if isinstance(act, Labelled) and asks_for_information(act.label, self.roster.needs_info_label):
            self._see_request_label(act, by)
        elif self.members.is_member(by):
            self._see_member(act)
        elif by and isinstance(act, Commented | Attached | Reopened):
            self.written_at, self.active_at = self.written_at or act.at, act.at
            self.answered_at = self.asked_at = None

    def progress(self) -> Progress:
        turn, since = self._turn()
        is_own_unsorted = turn == "team" and self.is_own and not (self.is_sorted or self.is_taken)
        is_asked = self.asked_at is not None
        return Progress(turn, since, self.report.created_at, self.active_at, is_asked, is_own_unsorted)

    def _turn(self) -> tuple[Turn, float]:
        if self.asked_at is not None:
            return "waiting", self.asked_at
        if not self.is_taken:
            if self.acted_at is None:
                return "new", self.report.created_at
            if self.written_at is not None:
                return "replied", self.written_at
            if self.answered_at is not None and not self.is_own:
                return "waiting", self.answered_at
        return "team", self.acted_at or self.report.created_at

    def _see_member(self, act: Change) -> None:
        is_reporter = act.by == self.report.reporter
        if isinstance(act, Commented | Attached):
            self._team_acts(act.at)
            self.answered_at = act.at
            self.asked_at = None if is_reporter else self.asked_at
        elif isinstance(act, Resolved | Reopened):
            self._team_acts(act.at)
            self.answered_at = self.asked_at = None
        elif is_sorting(act, is_reporter and act.at <= self.report.created_at + FILING_TAKES) or (
            isinstance(act, Assigned) and act.assignee
        ):
            self._team_acts(act.at)
            self.is_sorted = True

    def _see_request_label(self, act: Labelled, by: str | None) -> None:
        """A request ends when its label comes off. If a bot takes it off, the turn is still the reporter's."""
        if not act.added:
            self.answered_at = self.answered_at or (None if by else self.asked_at)
            self.asked_at = None
        elif self.members.is_member(by) and by != self.report.reporter:
            self.see(Asked(act.at))

    def _team_acts(self, at: float) -> None:
        self.acted_at = self.active_at = at
        self.written_at = None

    def _is_taken(self, assignee: str | None, by: str | None) -> bool:
        """An outsider who assigns their own report to themselves still awaits the team."""
        is_self_assigned = assignee == by == self.report.reporter and not self.is_own
        return not (assignee is None or self.roster.is_placeholder(assignee) or is_self_assigned)
