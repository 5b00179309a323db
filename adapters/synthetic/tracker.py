"""This tracker lives in memory. It has ten months of history, and new reports arrive while you watch."""

import math
import random
import threading
import time
from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import replace
from itertools import chain, islice

from adapters.synthetic.activity import invent_activity
from adapters.synthetic.editing import CHOICES, apply_edit
from adapters.synthetic.morning import SCRIPTS, age, scripted_timeline
from adapters.synthetic.phrases import DEMO_REMARKS
from adapters.synthetic.stories import TEAM, Story, stories, storm
from adapters.synthetic.timeline import Timeline
from adapters.tracker import Choices, Edit, Page, Record, Tracker
from models.domain.events import TRIAGER, Assigned, Labelled, Moved
from models.domain.reports import DAY, HOUR, Person, Report, ReportId

PAST_GAP = 12 * HOUR
PAST_DELAY = 2 * DAY
OVERLOOKED = 4
"""This many of the latest generated past reports are left untriaged for the user."""
HEAD_START = 12
GRACE = 60
"""The first new reports stay untouched until about this many further reports have come."""
LIVE_DELAY = 30
"""A new report's outcome comes after about this many further reports."""


class SyntheticTracker(Tracker):
    def __init__(self, pace: float, past: int = 600, seed: int = 1) -> None:
        """After `past` old reports, a new one is filed every `pace` seconds from `open_for_reports` on."""
        self.comments: dict[ReportId, str] = {}
        self._pace = pace
        self._rng = random.Random(f"activity {seed}")
        self._timelines: dict[ReportId, Timeline] = {}
        self._lock = threading.RLock()
        self._next_at = self._opened_at = math.inf
        self.ids: dict[Hashable, int] = {}
        """This maps a story's id, or the name of a scripted report, to the report's id. Ids follow the filing."""
        told = stories(seed, DEMO_REMARKS)
        self._file_past(list(islice(told, max(past - len(SCRIPTS), 0))))
        self._stories = chain(storm(), told)

    def open_for_reports(self) -> None:
        """The first 12 arrive at once, a storm among them, so that there is something to review."""
        self._opened_at = time.time()
        self._next_at = self._opened_at - (HEAD_START - 0.5) * self._pace

    def scan(self, cursor: str | None, lookback: float = 0) -> Iterator[Page]:
        with self._lock:
            now, since = time.time(), min(float(cursor or "-inf") - lookback, self._next_at)
            while (at := self._next_at) <= now:
                noticed_at = at + GRACE * self._pace if at <= self._opened_at else at
                self._file(next(self._stories), at, noticed_at, LIVE_DELAY * self._pace)
                self._next_at += self._pace
            changed = [
                id
                for id, each in self._timelines.items()
                if any(since <= at <= now for at in (each.report.created_at, *(change.at for change in each.changes)))
            ]
            records = tuple(self.fetch(changed).values())
            merged = tuple(
                each.merge for each in self._timelines.values() if each.merge and since <= each.merge.at <= now
            )
        yield Page(records, repr(now), progress=1, merged=merged, people=_people(*(each.by for each in merged)))

    def now(self) -> float:
        return time.time()

    def cursor_at(self, time: float) -> str:
        return repr(time)

    def fetch(self, ids: Collection[ReportId]) -> dict[ReportId, Record]:
        with self._lock:
            return {id: self._record(id) for id in ids if id in self._timelines}

    def visible(self, ids: Collection[ReportId]) -> set[ReportId]:
        return self._timelines.keys() & ids

    def list_choices(self) -> Choices:
        return CHOICES

    def prepare_edit(self, edit: Edit) -> Callable[[], None]:
        def write() -> None:
            with self._lock:
                apply_edit(self._timelines, edit, time.time())

        return write

    def find_comment(self, id: ReportId) -> str | None:
        return str(id) if id in self.comments else None

    def prepare_post(self, id: ReportId) -> Callable[[str], str]:
        def write(text: str) -> str:
            self.comments[id] = text
            return str(id)

        return write

    def _file_past(self, past: list[Story]) -> None:
        """File the generated reports, which end three days ago, and the scripted ones among and after them."""
        now = time.time()
        times: dict[Hashable, float] = {name: now - age(script) for name, script in SCRIPTS.items()}
        times |= {story.id: now - 3 * DAY - place * PAST_GAP for place, story in enumerate(reversed(past), 1)}
        self.ids = {key: id for id, key in enumerate(sorted(times, key=times.__getitem__), 1)}
        for story in past:
            self._file(story, times[story.id], times[story.id], PAST_DELAY)
        for story in past[-OVERLOOKED:]:
            self._timelines[self.ids[story.id]].drop_after(times[story.id])
        self._timelines |= {self.ids[name]: scripted_timeline(name, self.ids, now) for name in SCRIPTS}
        self._timelines = dict(sorted(self._timelines.items()))

    def _file(self, story: Story, at: float, noticed_at: float, usual_delay: float) -> None:
        id = self.ids.setdefault(story.id, len(self.ids) + 1)
        story = replace(story, id=id, duplicate_of=self.ids.get(story.duplicate_of))
        report = Report(story.id, at, story.title, story.body, story.product, story.component, (), story.reporter)
        changes, merge = invent_activity(story, noticed_at, noticed_at + story.delay * usual_delay, self._rng)
        self._timelines[story.id] = Timeline(report, changes, merge)

    def _record(self, id: ReportId) -> Record:
        report, happened = self._timelines[id].report, self._timelines[id].until(time.time())
        assignees = (each.assignee for each in happened if isinstance(each, Assigned))
        people = _people(report.reporter, *assignees, *(each.by for each in happened))
        component = next((each.component for each in reversed(happened) if isinstance(each, Moved)), report.component)
        is_on = {each.label: each.added for each in happened if isinstance(each, Labelled)}
        labels = tuple(label for label in is_on if is_on[label])
        members = tuple(person.key for person in people if person.key in TEAM)
        return Record(report, happened, report.title, component, labels, people, members=members)


def _people(*logins: str | None) -> tuple[Person, ...]:
    return tuple(Person(login, login) for login in dict.fromkeys(logins) if login and login != TRIAGER)
