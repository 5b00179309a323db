"""A `Tracker` in memory: a past of ten months, then reports that arrive and are resolved while you watch."""

import math
import random
import time
from collections.abc import Collection, Iterator
from itertools import islice

from adapters.synthetic.activity import act_out
from adapters.synthetic.stories import Story, stories
from adapters.tracker import Markup, Names, Page, Record, Thumbs
from models.domain.events import Assigned, Change, Labelled, Merged, Moved
from models.domain.reports import DAY, HOUR, Person, Report, ReportId

PAST_GAP = 12 * HOUR
PAST_DELAY = 2 * DAY
HEAD_START = 8
LIVE_DELAY = 30
"""A new report's outcome comes after about this many further reports."""


class SyntheticTracker:
    markup: Markup = "plain"

    def __init__(self, pace: float, past: int = 600, seed: int = 1) -> None:
        """After `past` old reports, a new one is filed every `pace` seconds from `open_for_reports` on."""
        self.comments: dict[ReportId, str] = {}
        self._pace = pace
        self._stories = stories(seed)
        self._chance = random.Random(f"activity {seed}")
        self._merges: list[Merged] = []
        self._timelines: dict[ReportId, tuple[Report, list[Change]]] = {}
        self._next_at = math.inf
        start = time.time() - 3 * DAY - past * PAST_GAP
        for number, story in enumerate(islice(self._stories, past)):
            self._file(story, start + number * PAST_GAP, PAST_DELAY)

    def open_for_reports(self) -> None:
        """A few are there at once, so that there is something to review."""
        self._next_at = time.time() - HEAD_START * self._pace

    def scan(self, cursor: str | None, lookback: float = 0) -> Iterator[Page]:
        now, since = time.time(), float(cursor or "-inf") - lookback
        since = min(since, self._next_at)
        while self._next_at <= now:
            self._file(next(self._stories), self._next_at, LIVE_DELAY * self._pace)
            self._next_at += self._pace
        changed = [
            id
            for id, (report, changes) in self._timelines.items()
            if any(since <= at <= now for at in (report.created_at, *(change.at for change in changes)))
        ]
        merged = tuple(each for each in self._merges if since <= each.at <= now)
        authors = _people(*(each.by for each in merged))
        yield Page(tuple(self.fetch(changed).values()), repr(now), progress=1, merged=merged, people=authors)

    def now(self) -> float:
        return time.time()

    def cursor_at(self, time: float) -> str:
        return repr(time)

    def fetch(self, ids: Collection[ReportId]) -> dict[ReportId, Record]:
        return {id: self._record(id) for id in ids if id in self._timelines}

    def visible(self, ids: Collection[ReportId]) -> set[ReportId]:
        return self._timelines.keys() & ids

    def connect(self) -> None:
        """There is nothing to get wrong."""

    def check_posting(self) -> None:
        """Anyone may comment."""

    def assignable(self, people: Collection[Person]) -> set[str]:
        return {person.key for person in people}

    def list_names(self, logins: Collection[str], former: Collection[str] = ()) -> Names:
        return Names()

    def find_comment(self, id: ReportId) -> str | None:
        return str(id) if id in self.comments else None

    def post(self, id: ReportId, text: str) -> str:
        self.comments[id] = text
        return str(id)

    def thumbs(self, comment: str) -> Thumbs | None:
        return None

    def _file(self, story: Story, at: float, usual_delay: float) -> None:
        report = Report(story.id, at, story.title, story.body, story.product, story.component, (), story.reporter)
        changes, merge = act_out(story, at, at + story.delay * usual_delay, self._chance)
        self._merges += [merge] if merge else []
        self._timelines[story.id] = report, changes

    def _record(self, id: ReportId) -> Record:
        report, changes = self._timelines[id]
        happened = tuple(change for change in changes if change.at <= time.time())
        assignees = (each.assignee for each in happened if isinstance(each, Assigned))
        people = _people(report.reporter, *assignees, *(each.by for each in happened))
        component = next((each.component for each in happened if isinstance(each, Moved)), report.component)
        labels = tuple(each.label for each in happened if isinstance(each, Labelled))
        return Record(report, happened, report.title, component, labels, people)


def _people(*logins: str | None) -> tuple[Person, ...]:
    return tuple(Person(login, login) for login in dict.fromkeys(logins) if login)
