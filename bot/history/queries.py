"""These queries find handled reports, the newest first."""

import re
from dataclasses import dataclass
from typing import Any

from bot.store.files import codec
from bot.store.files.database import TrackerTable
from bot.store.rankings.verdicts import VERDICTS
from bot.store.reports.mirror import Mirror
from models.domain.reports import ReportId

SAID = {
    "spoke": "s.speaks",
    "silent": "not s.speaks",
    **{state: f"b.state = '{state}'" for state in ("waiting", "posted", "rejected", "expired", "withdrawn")},
}
_MONTH = re.compile(r"[0-9]{4}-(0[1-9]|1[0-2])")


@dataclass(frozen=True, slots=True)
class Filters:
    """An empty or unknown value filters nothing."""

    text: str = ""
    said: str = ""
    task: str = ""
    verdict: str = ""
    month: str = ""
    """This is the month of filing in UTC, such as 2024-03."""


class History(TrackerTable):
    def find(self, filters: Filters, limit: int = -1, offset: int = 0) -> list[ReportId]:
        matching, values = self._matching(filters)
        sql = f"select r.id {matching} order by r.created_at desc, r.id desc limit ? offset ?"
        return self.database.column(sql, *values, limit, offset)

    def count(self, filters: Filters) -> tuple[int, int, int]:
        """Count the matching reports, the chosen task's lines on them, and the right ones among those lines."""
        matching, values = self._matching(filters)
        if not filters.task:
            return self.database.value(f"select count(*) {matching}", *values), 0, 0
        sql = f"""select count(*), total(lines), total(right_lines) filter (where {VERDICTS["accepted"]})
                  from (select s.tracker, s.report {matching})
                  cross join outcomes using (tracker, report) where task = ? and not shadow"""
        reports, lines, right = self.database.rows(sql, *values, filters.task)[0]
        return reports, int(lines), int(right)

    def _matching(self, filters: Filters) -> tuple[str, list[Any]]:
        """The text must name the report, or else each word must be in the title or the component, or be the id."""
        conditions, values = [SAID.get(filters.said, "1")], list[Any]([self.tracker])
        if words := filters.text.split()[:20]:
            has_word = "(instr(lower(r.title || ' ' || r.component), lower(?)) or cast(r.id as text) = ?)"
            conditions.append(f"(+r.id in (select value from json_each(?)) or {' and '.join([has_word] * len(words))})")
            values.append(codec.dump(Mirror(self.database, self.tracker).possible_ids(filters.text)))
            values += [each for word in words for each in (word, word.removeprefix("#"))]
        if _MONTH.fullmatch(filters.month):
            conditions.append(
                "r.created_at >= 0 + strftime('%s', ?) and r.created_at < 0 + strftime('%s', ?, '1 month')"
            )
            values += [f"{filters.month}-01"] * 2
        if filters.task or filters.verdict:
            conditions.append(
                f"""r.id in (select report from outcomes o indexed by outcomes_spoken where o.tracker = ?1
                    and o.spoke and ? in ('', o.task) and {VERDICTS.get(filters.verdict, "1")})"""
            )
            values.append(filters.task)
        sql = f"""from reports r indexed by reports_by_filing
                  cross join suggestions s on s.tracker = r.tracker and s.report = r.id
                  left join actions b on b.decision is null and b.tracker = r.tracker and b.report = r.id
                  where r.tracker = ? and {" and ".join(conditions)}"""
        return sql, values
