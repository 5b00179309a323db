"""These tables list a tracker's failing jobs, and the reports that were skipped after an error."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from sqlite3 import OperationalError
from typing import Literal, get_args

from adapters.tracker import TrackerError
from bot.common.errors import Stopped, UserError
from bot.store.files import codec
from bot.store.files.database import TrackerTable
from models.domain.reports import ReportId

log = logging.getLogger(__name__)

Kind = Literal["key", "refused", "limited", "unavailable", "other"]
Stage = Literal["fetched", "stored", "read", "embedded", "ranked", "drafted", "shown"]
MALFORMED = "the tracker fails on it, or its data is malformed"
GENERAL_ERRORS = (OperationalError, Stopped, TrackerError, UserError)


@dataclass(frozen=True, slots=True)
class Problem:
    kind: Kind
    message: str


@dataclass(frozen=True, slots=True)
class Failure:
    report: ReportId
    stage: Stage
    error: str
    """Only the exception's type is kept, since its message could quote the report."""


class Problems(TrackerTable):
    def all(self) -> list[Problem]:
        sql = "select kind, message from problems where tracker = ? group by message order by min(rowid)"
        return [Problem(*row) for row in self.database.rows(sql, self.tracker)]

    def subjects(self) -> list[str]:
        return self.database.column("select subject from problems where tracker = ?", self.tracker)

    def set(self, subject: str, problem: Problem) -> None:
        row = (self.tracker, subject, problem.kind, codec.storable(problem.message))
        self.database.write("replace into problems values (?, ?, ?, ?)", *row)

    def clear(self, subject: str) -> None:
        if self.database.value("select 1 from problems where tracker = ? and subject = ?", self.tracker, subject):
            self.database.write("delete from problems where tracker = ? and subject = ?", self.tracker, subject)

    def failures(self) -> list[Failure]:
        """Return the latest first."""
        sql = "select report, stage, error from failures where tracker = ? order by rowid desc"
        return [Failure(*row) for row in self.database.rows(sql, self.tracker)]

    def fail(self, id: ReportId, stage: Stage, error: str) -> bool:
        """Record a failure, and return whether it is new. A purged report is not recorded."""
        sql = """insert or ignore into failures select ?1, ?2, ?3, ?4
                 where not exists (select 1 from forgotten where tracker = ?1 and report = ?2)
                 and (select kind from events indexed by events_by_report
                      where report = ?2 and tracker = ?1 order by seq desc limit 1) is not 'hidden'"""
        return bool(self.database.write(sql, self.tracker, id, stage, error))

    def clear_failures(self, id: ReportId, stages: Sequence[Stage] | None = None) -> None:
        """Call this when the report has changed or gone, or has now passed these stages."""
        sql = "delete from failures where tracker = ? and report = ? and stage in (select value from json_each(?))"
        self.database.write(sql, self.tracker, id, codec.dump(stages or get_args(Stage)))

    def note_shown(self, id: ReportId) -> None:
        """Forget that the report could not be shown. This looks first, so that a page seldom waits to write."""
        sql = "select 1 from failures where tracker = ? and report = ? and stage = 'shown'"
        if self.database.value(sql, self.tracker, id):
            self.clear_failures(id, ("shown",))

    @contextmanager
    def isolating(self, id: ReportId, stage: Stage) -> Iterator[None]:
        """Record and suppress an exception that this report causes, so that other reports go on."""
        try:
            yield
        except GENERAL_ERRORS:
            raise
        except Exception as error:
            if self.fail(id, stage, type(error).__name__):
                log.exception("Report %s could not be %s and is passed over", id, stage)
