"""The backlog reads here which merged changes may have fixed the open reports, and says which did not."""

import json
from dataclasses import dataclass

from bot.store.files import codec
from bot.store.files.database import TrackerTable
from bot.store.reports.events import EventLog
from models.domain.events import Dismissed
from models.domain.rankings import Reason
from models.domain.reports import ReportId
from models.tasks.fixes.task import FIXES

_IS_DISMISSED = """select not json_extract(data, '$[1]') from events e indexed by events_by_report
    where e.report = g.report and e.tracker = g.tracker and kind = 'dismissed' and json_extract(data, '$[0]') = change
    order by seq desc limit 1"""


@dataclass(frozen=True, slots=True)
class FixGuess:
    report: ReportId
    change: str
    probability: float
    """This is the probability, as of the merge, that the change fixed the report, though it does not say so."""
    reasons: tuple[Reason, ...]

    @property
    def is_linked(self) -> bool:
        """Return whether people had already connected the report with the change, or with a report that it names."""
        return any(each.kind in ("refers", "linked") for each in self.reasons)


class Fixes(TrackerTable):
    def on_open_reports(self, least: float, report: ReportId | None = None) -> list[FixGuess]:
        """Return the primary model's guesses of at least this probability that no one dismissed, the surest first."""
        sql = f"""select report, change, probability, reasons
                  from open_reports cross join change_guesses g using (tracker, report)
                  where tracker = ?1 and task = ?2 and probability >= ?3
                  and {"?4 is null" if report is None else "report = ?4"} and ({_IS_DISMISSED}) is not 1
                  order by probability desc, report, change"""
        rows = self.database.rows(sql, self.tracker, FIXES.name, least, report)
        return [FixGuess(id, change, chance, codec.load_reasons(json.loads(why))) for id, change, chance, why in rows]

    def remove_changes(self, ids: list[str]) -> None:
        """Call this in a transaction, when these changes leave the log. Their guesses and dismissals go too."""
        for rows in (
            "change_rankings where tracker = ? and change",
            "change_guesses where tracker = ? and change",
            "events where tracker = ? and kind = 'dismissed' and json_extract(data, '$[0]')",
        ) * bool(ids):
            self.database.write(
                f"delete from {rows} in (select value from json_each(?))", self.tracker, codec.dump(ids)
            )

    def dismiss(self, report: ReportId, change: str, at: float, undone: bool = False) -> None:
        """Call this in a transaction. The model learns that the guess was wrong, until that is `undone`."""
        if self.database.value("select 1 from reports where tracker = ? and id = ?", self.tracker, report):
            EventLog(self.database, self.tracker).dismiss(Dismissed(at, report, change, undone))
