"""These queries read what the mirror knows about the open reports, and about the reports and changes they match."""

import json
from collections.abc import Collection, Iterator
from typing import NamedTuple

from bot.store.files import codec
from bot.store.reports.statements import only
from bot.store.tracker_store import TrackerStore
from models.domain.reports import ReportId


class Mention(NamedTuple):
    """A change that was merged after an open report was filed names that report."""

    report: ReportId
    change: str
    closes: bool
    is_in_title: bool
    merged_at: float


class Ending(NamedTuple):
    filed_at: float
    resolution: str | None
    """This is None while the report is open."""
    closed_at: float | None


class Place(NamedTuple):
    """This says who filed an open report, and where it is now."""

    report: ReportId
    reporter: str | None
    product: str
    component: str
    labels: list[str]


def mentions(store: TrackerStore, report: ReportId | None) -> list[Mention]:
    """A reference to another project's report with the same number is left out."""
    sql = f"""select o.report, change, l.kind = 'closes', instr(json_extract(data, '$[0]'), o.report) > 0, at
              from (select * from open_reports where tracker = ?1 and {only(report)}) o
              cross join change_links l on l.tracker = ?1 and l.kind in ('closes', 'names') and target = o.report
              cross join events e indexed by events_by_report on e.report = 'merged:' || change and e.tracker = ?1
              where at > filed_at and project in ('', lower(product))"""
    return list(map(Mention._make, store.database.rows(sql, store.key, report)))


def named_by_reverts(store: TrackerStore) -> set[str]:
    """Return the changes that any revert names. Only these can have been taken back."""
    sql = """select named.change from change_links revert cross join change_links named using (tracker, target)
             where tracker = ? and revert.kind = 'reverts' and named.kind = 'is'"""
    return set(store.database.column(sql, store.key))


def endings(store: TrackerStore, ids: Collection[ReportId]) -> dict[ReportId, Ending]:
    sql = """select r.id, created_at, json_extract(data, '$.resolution'), at from json_each(?2)
             cross join reports r on r.tracker = ?1 and r.id = value
             left join events on seq = (
                 select seq from events indexed by events_by_report where report = r.id and tracker = ?1
                 and kind in ('resolved', 'reopened') order by at desc, seq desc limit 1)"""
    return {id: Ending(*rest) for id, *rest in store.database.rows(sql, store.key, codec.dump(list(ids)))}


def places(store: TrackerStore, report: ReportId | None) -> Iterator[Place]:
    """Yield the place of each open report, or of that one."""
    sql = f"""select report, json_extract(filed, '$.reporter'), o.product, o.component, o.labels
              from open_reports o cross join reports r on (r.tracker, r.id) = (o.tracker, report)
              where o.tracker = ?1 and {only(report)} order by report"""
    for id, reporter, product, component, labels in store.database.rows(sql, store.key, report):
        yield Place(id, reporter, product, component, json.loads(labels))
