"""A second look ranks a report again after its reporter added to it. No other figure counts its outcome."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from bot.store.files import codec
from bot.store.files.database import TrackerTable
from bot.store.rankings.table import Rankings
from models.domain.rankings import SecondLook
from models.domain.reports import ReportId

if TYPE_CHECKING:
    from models.metrics.judge import Judge


@dataclass(frozen=True, slots=True)
class Gain:
    reports: int
    cases: int
    mrr: float | None
    mrr_at_filing: float | None
    spoken: int
    """This counts comments on reports that would otherwise have had none."""
    right: int
    judged: int
    """`right` and `judged` count lines or comments, as the task's precision does."""


class SecondLooks(TrackerTable):
    """This keeps each report's latest look, and the picks of the first look that had any."""

    @cached_property
    def rankings(self) -> Rankings:
        return Rankings(self.database, self.tracker, "second_rankings")

    def log(self, look: SecondLook, filed_at: float) -> bool:
        """Call this in a transaction. Return whether the look is new, since a rebuild repeats old ones."""
        key, rankings = (self.tracker, look.suggestion.id), look.suggestion.rankings
        latest = self.database.value("select max(position) from second_looks where tracker = ? and report = ?", *key)
        if look.position <= (latest or 0):
            return False
        self.rankings.delete(look.suggestion.id)
        self.rankings.add(look.suggestion.id, rankings)
        picks = [(each.task, each.picks if each.shown and not look.had_spoken else ()) for each in rankings]
        self.database.write_many(
            """insert into second_looks (tracker, report, task, position, filed_at, said) values (?, ?, ?, ?, ?, ?)
               on conflict do update set position = excluded.position, said = iif(said = '[]', excluded.said, said)""",
            [(*key, task, look.position, filed_at, codec.dump(said)) for task, said in picks],
        )
        return True

    def judge(self, ids: Iterable[ReportId], judges: "Mapping[str, Judge]") -> None:
        sql = """select report, task, said, candidates
                 from second_looks join second_rankings using (tracker, report, task)
                 where tracker = ? and report in (select value from json_each(?))"""
        for id, task, said, candidates in self.database.rows(sql, self.tracker, codec.dump(list(ids))):
            if task in judges:
                outcome = judges[task].outcome(id, codec.keys_of(candidates), json.loads(said))
                self.database.write(
                    """update second_looks set reciprocal_rank = ?, hit = ?, right_lines = ?
                       where tracker = ? and report = ? and task = ?""",
                    *(outcome.reciprocal_rank, outcome.hit, outcome.right, self.tracker, id, task),
                )

    def gain(self, task: str, by_line: bool, lapsed_before: float, since: float = 0) -> Gain:
        """An unconfirmed pick on a report filed before `lapsed_before` counts as missed."""
        units, right = ("json_array_length(said)", "s.right_lines") if by_line else ("1", "s.hit")
        sql = f"""select count(*), count(s.reciprocal_rank), avg(s.reciprocal_rank),
                      avg(o.reciprocal_rank) filter (where s.reciprocal_rank not null),
                      count(*) filter (where said != '[]'), coalesce(sum({right}) filter (where s.hit), 0),
                      coalesce(sum({units}) filter (where said != '[]' and (s.hit not null or s.filed_at <= ?3)), 0)
                  from second_looks s cross join outcomes o using (tracker, report, task)
                  where s.tracker = ?1 and task = ?2 and s.filed_at >= ?4 and not shadow and not prompted"""
        return Gain(*self.database.rows(sql, self.tracker, task, lapsed_before, since)[0])

    def remove(self, id: ReportId) -> None:
        self.database.write("delete from second_looks where tracker = ? and report = ?", self.tracker, id)
        sql = "update second_looks set said = '[]' where tracker = ? and said = ?"
        self.database.write(sql, self.tracker, codec.dump([id]))
