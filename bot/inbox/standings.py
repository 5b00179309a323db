"""This module tells where each open report stands. It keeps its answers, and reads again only what has changed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from weakref import WeakKeyDictionary

from adapters.tracker import Record
from bot.actions.answers import BOT
from bot.actions.kinds import triager_kinds
from bot.actions.kinds.ask import Ask
from bot.actions.kinds.assign import Assign
from bot.actions.kinds.reply import Reply
from bot.inbox.flags import Flags, flags_of
from bot.inbox.queries import OpenReport, Place, open_reports, places, request_times
from bot.inbox.turns import Asked, Progress, Turn, progress_of
from bot.store.actions.log import Action
from bot.store.reports.disclosure import disclosing, may_show
from bot.store.tracker_store import TrackerStore
from bot.triage.roster import Roster
from bot.triage.team import team_of
from models.domain.events import TRIAGER, Assigned, Change, Commented, Moved
from models.domain.reports import DAY, ReportId

STORM = 2
"""It takes this many repeats of a report to fold them into one entry."""
STORM_LASTS = 30 * DAY
"""Only repeats that are no older than this make a storm urgent."""


@dataclass(frozen=True, slots=True)
class Standing:
    turn: Turn
    since: float
    """The report has waited since this time."""
    is_overdue: bool = False
    """A request for information has had no answer for 14 days."""
    urgent: tuple[str, ...] = ()
    """These are the reasons to think it urgent, each as "kind: evidence"."""
    junk: str = ""
    """This is "spam", "unfilled form" or empty."""


@dataclass(frozen=True, slots=True)
class _Known:
    """This is what was worked out for one state of the database. Threads share it, so only `flags` ever changes."""

    rules: object = None
    mark: int = 0
    asked: dict[ReportId, float] = field(default_factory=dict)
    places: dict[ReportId, Place] = field(default_factory=dict)
    progress: dict[ReportId, Progress] = field(default_factory=dict)
    flags: dict[ReportId, Flags] = field(default_factory=dict)


_known = WeakKeyDictionary[TrackerStore, _Known]()


class Standings:
    """This holds where the open reports stand now. A triager's decision counts before the tracker shows it."""

    def __init__(self, store: TrackerStore, roster: Roster) -> None:
        self.store, self.roster, self.today = store, roster, store.today()
        self._members = team_of(store, roster)
        self._known = _known[store] = self._refreshed(_known.get(store) or _Known())
        self.places = self._known.places
        self.pending: dict[ReportId, list[Action]] = defaultdict(list)
        for action in store.actions.pending(store.state):
            if action.approver != BOT:
                self.pending[action.report].append(action)
        self.progress = self._known.progress
        if self.pending:
            decided = open_reports(store, self.pending)
            self.progress = self.progress | self._follow(decided, self._known.asked, self.pending)

    def of(self, id: ReportId) -> Standing | None:
        """Return None unless the report is open and may be shown, since the reasons quote it."""
        if (progress := self.progress.get(id)) is None or not may_show(id):
            return None
        urgent, junk = self.flags(id)
        return Standing(progress.turn, progress.since, progress.is_overdue(self.today), urgent, junk)

    def flags(self, id: ReportId) -> Flags:
        if id not in self._known.flags:
            with disclosing(()):  # To put a report in its place is not to show it.
                record = self.store.mirror.record(id)
            self._known.flags[id] = flags_of(record) if record else Flags()
        flags, repeats = self._known.flags[id], self._storm_sizes[self.originals.get(id, id)]
        if repeats < STORM or flags.junk:
            return flags
        return Flags((*flags.urgent, f"storm: {repeats + 1} reports look like one problem"))

    @cached_property
    def originals(self) -> dict[ReportId, ReportId]:
        return self.store.storms.originals()

    @cached_property
    def _storm_sizes(self) -> Counter[ReportId]:
        """For each original, this counts its open repeats of the last `STORM_LASTS` seconds."""
        repeats = (id for id in self.originals if id in self.progress)
        return Counter(self.originals[id] for id in repeats if self.today - self.progress[id].filed_at <= STORM_LASTS)

    def _refreshed(self, old: _Known) -> _Known:
        store, roster = self.store, self.roster
        rules = self._members, roster.settings, roster.needs_info_label, store.state.log_id
        mark, asked = store.changes.mark(), request_times(store)
        if old.rules != rules:
            return _Known(rules, mark, asked, places(store), self._follow(open_reports(store), asked, {}))
        if (old.mark, old.asked) == (mark, asked):
            return old
        changed = store.changes.changed_since(old.mark) | {id for id, _ in asked.items() ^ old.asked.items()}
        progress, flags = dict(old.progress), dict(old.flags)
        for id in changed:
            progress.pop(id, None)
            flags.pop(id, None)
        progress |= self._follow(open_reports(store, changed), asked, {})
        return _Known(rules, mark, asked, places(store), progress, flags)

    def _follow(
        self, reports: Iterable[OpenReport], asked: Mapping[ReportId, float], pending: Mapping[ReportId, list[Action]]
    ) -> dict[ReportId, Progress]:
        found = {}
        for report, changes in reports:
            acts: list[Change | Asked] = [*changes]
            if report.id in asked:
                acts = sorted([*acts, Asked(asked[report.id])], key=attrgetter("at"))
            acts += (_as_act(each, min(each.queued_at, self.today)) for each in pending.get(report.id, ()))
            found[report.id] = progress_of(report, acts, self._members, self.roster)
        return found


def _as_act(action: Action, at: float) -> Change | Asked:
    """Return what an action means for the turn: it asks, answers, takes the report, or else sorts it."""
    match triager_kinds().get(action.kind):
        case Ask():
            return Asked(at)
        case Reply():
            return Commented(at, action.report, TRIAGER)
        case Assign():
            return Assigned(at, action.report, TRIAGER, TRIAGER)
    return Moved(at, action.report, "", "", TRIAGER)


def standing_of(store: TrackerStore, roster: Roster, record: Record) -> Standing | None:
    """Return None unless the report is open."""
    return Standings(store, roster).of(record.report.id)
