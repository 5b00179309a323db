"""These queries read the open reports, and what has happened on them."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from bot.actions.kinds.ask import ASK
from bot.store.files import codec
from bot.store.tracker_store import TrackerStore
from models.domain.events import Change
from models.domain.reports import Report, ReportId

_OPEN = "open_reports o cross join reports r on (r.tracker, r.id) = (o.tracker, o.report)"


class Place(NamedTuple):
    product: str = ""
    component: str = ""
    labels_json: str = "[]"


class OpenReport(NamedTuple):
    report: Report
    """This has only the id, the time of filing, the reporter and the first assignee."""
    place: Place
    changes: list[Change]


def open_reports(store: TrackerStore, ids: Collection[ReportId] | None = None) -> list[OpenReport]:
    """Return all open reports, or those among these ids."""
    among = "o.tracker = ?" + ("" if ids is None else " and o.report in (select value from json_each(?))")
    values = [store.key] if ids is None else [store.key, codec.dump(list(ids))]
    changes: dict[ReportId, list[Change]] = defaultdict(list)
    sql = f"""select e.* from open_reports o cross join events e indexed by events_by_report using (report, tracker)
              where {among} and kind not in ('filed', 'edited', 'hidden', 'revised') order by o.report, at, seq"""
    for row in store.database.rows(sql, *values):
        changes[row["report"]].append(codec.load_change(row))
    sql = f"""select id, filed_at, json_extract(filed, '$.reporter'), json_extract(filed, '$.assignee'),
              o.product, o.component, o.labels from {_OPEN} where {among}"""
    return [
        OpenReport(Report(id, at, "", reporter=reporter, assignee=assignee), Place(*place), changes[id])
        for id, at, reporter, assignee, *place in store.database.rows(sql, *values)
    ]


def request_times(store: TrackerStore) -> dict[ReportId, float]:
    """Return when the team last asked for information on each open report, by the tracker's flag or from the inbox."""
    sql = """select report, max(at) from (
                 select report, asked_at as at from open_reports where tracker = ?1 and asked_at not null union all
                 select report, effect_at from actions cross join open_reports using (tracker, report)
                 where tracker = ?1 and state = 'posted' and kind = ?2 and effect_at not null
             ) group by report"""
    return store.database.mapping(sql, store.key, ASK.name)


def search(store: TrackerStore, text: str) -> set[ReportId]:
    sql = f"select id from {_OPEN} where o.tracker = ? and instr(lower(title), lower(?))"
    return set(store.database.column(sql, store.key, codec.storable(text)))
