"""The open reports that no one has triaged, and what triagers have set aside."""

import json
from collections.abc import Callable, Collection
from functools import lru_cache
from typing import NamedTuple

from bot.store.actions.log import COMMENT
from bot.store.files import codec
from bot.store.files.database import Database
from bot.store.reports.disclosure import may_show
from bot.store.trackers import TrackerState
from models.domain.rankings import LIKELY, Suggestion
from models.domain.reports import ReportId
from models.tasks.registry import TASKS

MIRRORED_WITHIN = 600
"""An edit is in the mirror once a sync has ended this many seconds after it was sent."""


class Open(NamedTuple):
    id: ReportId
    product: str
    component: str
    packed_labels: str


@lru_cache(1 << 12)
def unpack_labels(packed: str) -> list[str]:
    labels: list[str] = json.loads(packed)
    return labels


class Inbox:
    _COLUMNS = "select report, product, component, labels from open_reports where tracker = ?1"

    def __init__(self, database: Database, tracker: str) -> None:
        self.database = database
        self.tracker = tracker
        self._untriaged: tuple[object, list[Open]] = None, []

    def untriaged(self, is_nobody: Callable[[str], bool]) -> list[Open]:
        """The newest first. What a placeholder has, or has sorted, no one has. It is read again after any event."""
        version = self.database.value("select seq from sqlite_sequence where name = 'events'")
        if self._untriaged[0] != version:
            self._untriaged = version, self._read_untriaged(is_nobody)
        return self._untriaged[1]

    def _read_untriaged(self, is_nobody: Callable[[str], bool]) -> list[Open]:
        rows = self.database.rows("select distinct holder, sorter from open_reports where tracker = ?", self.tracker)
        nobodies = codec.dump(["", *filter(is_nobody, {key for row in rows for key in row if key})])
        among = "in (select value from json_each(?2))"
        sql = f"{self._COLUMNS} and holder {among} and sorter {among} order by filed_at desc, report desc"
        return list(map(Open._make, self.database.rows(sql, self.tracker, nobodies)))

    def among(self, ids: Collection[ReportId]) -> list[Open]:
        """Those that are open, in the order given."""
        sql = f"{self._COLUMNS} and report in (select value from json_each(?2))"
        found = {row[0]: Open._make(row) for row in self.database.rows(sql, self.tracker, codec.dump(list(ids)))}
        return [found[id] for id in ids if id in found]

    def heading(self, id: ReportId) -> tuple[str, float, str] | None:
        """A report's title, time of filing and component."""
        sql = "select title, created_at, component from reports where tracker = ? and id = ?"
        return next((tuple(row) for row in self.database.rows(sql, self.tracker, id) if may_show(id)), None)

    def holders(self) -> dict[ReportId, str]:
        """Who has each open report that someone has."""
        sql = "select report, holder from open_reports where tracker = ? and holder != ''"
        return {row[0]: row[1] for row in self.database.rows(sql, self.tracker)}

    def waiting(self) -> dict[ReportId, int]:
        """The reports with a comment that waits for review, the oldest first, and its revision."""
        sql = "select report, revision from actions where tracker = ? and state = 'waiting' order by +id"
        return {row[0]: row[1] for row in self.database.rows(sql, self.tracker)}

    def acted_on(self, state: TrackerState) -> set[ReportId]:
        """The reports with an edit that the mirror does not show, or not yet."""
        sql = f"""select report from actions
                  where tracker = ?1 and kind != '{COMMENT}' and state in ('ready', 'sending', ?2)
                  union select report from actions
                  where tracker = ?1 and kind != '{COMMENT}' and state = 'posted' and sent_at > ?3"""
        noted, since = None if state.sends else "noted", (state.synced_at or 0) - MIRRORED_WITHIN
        return {row[0] for row in self.database.rows(sql, self.tracker, noted, since)}

    def aside(self, now: float) -> dict[ReportId, float]:
        """Until when each report is set aside; infinite where the triager took none of the guesses."""
        sql = "select report, until from set_aside where tracker = ? and until > ? order by rowid desc"
        return {row[0]: row[1] for row in self.database.rows(sql, self.tracker, now)}

    def aside_until(self, id: ReportId) -> float:
        return float(
            self.database.value("select until from set_aside where tracker = ? and report = ?", self.tracker, id) or 0
        )

    def set_aside(self, id: ReportId, until: float) -> None:
        self.database.write("replace into set_aside values (?, ?, ?)", self.tracker, id, until)

    def bring_back(self, id: ReportId) -> None:
        self.database.write("delete from set_aside where tracker = ? and report = ?", self.tracker, id)

    def storms(self) -> dict[ReportId, ReportId]:
        """For each open report that likely repeats an earlier one, the first of its kind. The earliest come first."""
        sql = """select report, original from storms cross join open_reports using (tracker, report)
                 where tracker = ? order by filed_at, report"""
        return {row[0]: row[1] for row in self.database.rows(sql, self.tracker)}

    def join_storm(self, suggestion: Suggestion) -> None:
        about_reports = (
            each for each in suggestion.rankings if not each.shadow and TASKS[each.task].subject == "report"
        )
        for first in (candidate for each in about_reports for candidate in each.candidates[:1]):
            if (first.chance or 0) >= LIKELY and first.state == "open" and not first.passed_over:
                self.database.write(
                    """replace into storms values (?1, ?2,
                       coalesce((select original from storms where tracker = ?1 and report = ?3), ?3))""",
                    *(self.tracker, suggestion.id, first.key),
                )

    def leave_storm(self, id: ReportId) -> None:
        self.database.write("delete from storms where tracker = ? and report = ?", self.tracker, id)

    def remove(self, id: ReportId) -> None:
        self.bring_back(id)
        self.database.write("delete from storms where tracker = ?1 and ?2 in (report, original)", self.tracker, id)
