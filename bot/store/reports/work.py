"""This query finds what people have done on other people's reports."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from bot.store.files import codec
from bot.store.files.database import TrackerTable
from models.domain.reports import ReportId

Deed = Literal["sorted", "took", "answered"]

_EVENTS = "cross join events e indexed by events_by_report on e.report = r.id and e.tracker = ?1"
_CLOSER = """(select actor from events c indexed by events_by_report where c.report = r.id and c.tracker = ?1
              and c.kind = 'commented' and abs(c.at - e.at) <= 60 order by c.at desc limit 1)"""
"""Most dumps do not say who closed a report. It is taken to be whoever commented within a minute."""
_WORK = f"""
with r as materialized (
    select id, coalesce(json_extract(filed, '$.reporter'), '') as reporter from reports where tracker = ?1 {{}}
), changes as materialized (
    select id, reporter, at, coalesce(json_extract(data, '$.assignee'), json_extract(data, '$.fixer')) as owner,
        iif(kind = 'resolved' and actor is null, {_CLOSER}, actor) as sorter
    from r {_EVENTS} where kind in ('labelled', 'moved', 'assigned', 'resolved')
)
select id, sorter, 'sorted', min(at) from changes where sorter != reporter and sorter is not owner group by 1, 2
union all select id, owner, 'took', min(at) from changes where owner != reporter group by 1, 2
union all select id, actor, 'answered', min(at) from r {_EVENTS} where kind = 'commented' and actor != reporter
    group by id
"""


class Work(NamedTuple):
    """A person sorted or closed a report, took or fixed it, or was the first to answer it.

    To close a report by fixing it is not to sort it, since anyone's pull request can do that.
    """

    report: ReportId
    person: str
    deed: Deed
    at: float


class WorkOnReports(TrackerTable):
    def on(self, ids: Collection[ReportId] | None) -> list[Work]:
        """None stands for all reports."""
        if ids is None:
            rows = self.database.rows(_WORK.format(""), self.tracker)
        else:
            sql = _WORK.format("and id in (select value from json_each(?2))")
            rows = self.database.rows(sql, self.tracker, codec.dump(list(ids)))
        return list(map(Work._make, rows))
