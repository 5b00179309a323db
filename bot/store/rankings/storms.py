"""Which open reports likely repeat an earlier one. The inbox folds several such repeats into one entry, a storm."""

from bot.store.files.database import TrackerTable
from models.domain.rankings import LIKELY, Suggestion
from models.domain.reports import ReportId
from models.tasks.registry import TASKS


class Storms(TrackerTable):
    def originals(self) -> dict[ReportId, ReportId]:
        """Return the first report of its kind for each open repeat, from the earliest repeat."""
        sql = """select report, original from storms cross join open_reports using (tracker, report)
                 where tracker = ? order by filed_at, report"""
        return self.database.mapping(sql, self.tracker)

    def join(self, suggestion: Suggestion) -> None:
        matches = (each for each in suggestion.rankings if not each.shadow and TASKS[each.task].subject == "report")
        for first in (candidate for each in matches for candidate in each.candidates[:1]):
            is_exact = any(reason.kind in ("copy", "trace") for reason in first.reasons)
            is_repeat = first.chance and (is_exact or first.chance >= LIKELY)
            if is_repeat and first.state == "open" and not first.passed_over:
                sql = """replace into storms values (?1, ?2,
                         coalesce((select original from storms where tracker = ?1 and report = ?3), ?3))"""
                self.database.write(sql, self.tracker, suggestion.id, first.key)

    def leave(self, id: ReportId) -> None:
        self.database.write("delete from storms where tracker = ? and report = ?", self.tracker, id)

    def remove(self, id: ReportId) -> None:
        self.database.write("delete from storms where tracker = ?1 and ?2 in (report, original)", self.tracker, id)
