"""These queries read the open reports, and what has happened on them."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from bot.actions.kinds.ask import ASK
from bot.store.files import codec
from bot.store.reports.disclosure import may_show
from bot.store.tracker_store import TrackerStore
from models.domain.events import Change
from models.domain.reports import Report, ReportId

SEARCHED = 4000
"""A search reads this many characters of each description."""
_OPEN = "open_reports o cross join reports r on (r.tracker, r.id) = (o.tracker, o.report)"


class Place(NamedTuple):
    product: str = ""
    component: str = ""
    labels_json: str = "[]"


class OpenReport(NamedTuple):
    report: Report
    """This has only the id, the time of filing, the reporter and the first assignee."""
    changes: list[Change]


def open_reports(store: TrackerStore, ids: Collection[ReportId] | None = None) -> list[OpenReport]:
    """Return all open reports, or those among these ids."""
    among = "o.tracker = ?" + ("" if ids is None else " and o.report in (select value from json_each(?))")
    values = [store.key] if ids is None else [store.key, codec.dump(list(ids))]
    changes: dict[ReportId, list[Change]] = defaultdict(list)
    sql = f"""select e.* from open_reports o cross join events e indexed by events_by_report using (report, tracker)
              where {among} and kind not in ('filed', 'edited', 'hidden', 'revised', 'dismissed')
              order by o.report, at, seq"""
    for row in store.database.rows(sql, *values):
        changes[row["report"]].append(codec.load_change(row))
    sql = f"""select id, filed_at, json_extract(filed, '$.reporter'), json_extract(filed, '$.assignee')
              from {_OPEN} where {among}"""
    return [
        OpenReport(Report(id, at, "", reporter=reporter, assignee=assignee), changes[id])
        for id, at, reporter, assignee in store.database.rows(sql, *values)
    ]


def places(store: TrackerStore) -> dict[ReportId, Place]:
    """Return the place of every open report."""
    sql = "select report, product, component, labels from open_reports where tracker = ?"
    return {row[0]: Place._make(row[1:]) for row in store.database.rows(sql, store.key)}


def request_times(store: TrackerStore) -> dict[ReportId, float]:
    """Return when the team last asked for information on each open report, by the tracker's flag or from the inbox."""
    sql = """select report, max(at) from (
                 select report, asked_at as at from open_reports where tracker = ?1 and asked_at not null union all
                 select report, effect_at from actions cross join open_reports using (tracker, report)
                 where tracker = ?1 and state = 'posted' and kind = ?2 and effect_at not null
             ) group by report"""
    return store.database.mapping(sql, store.key, ASK.name)


def title_and_address(store: TrackerStore, id: ReportId) -> tuple[str, str] | None:
    """Return None for a report that is hidden."""
    rows = store.database.rows("select title, url from reports where tracker = ? and id = ?", store.key, id)
    return (rows[0]["title"], rows[0]["url"]) if rows and may_show(id) else None


def search(store: TrackerStore, text: str) -> dict[ReportId, int]:
    """Return the open reports that match, each with its rank.

    A report that the text names has rank 0. One with every word in its title or its reporter's login has rank 1, and
    one that needs its description for that has rank 2.
    """
    words = [word.removeprefix("@").casefold() for word in text.split()]
    sql = f"""select id, title || ' ' || coalesce(login, ''), substr(body, 1, {SEARCHED}) from {_OPEN}
              left join people p on (p.tracker, p.key) = (o.tracker, json_extract(filed, '$.reporter'))
              where o.tracker = ?"""
    found = {}
    for id, heading, body in store.database.rows(sql, store.key):
        if not (missing := _missing(words, heading)) or not _missing(missing, body):
            found[id] = 2 if missing else 1
    return found | dict.fromkeys(store.mirror.possible_ids(codec.storable(text.strip())), 0)


def _missing(words: list[str], text: str) -> list[str]:
    text = text.casefold()
    return [word for word in words if word not in text]
