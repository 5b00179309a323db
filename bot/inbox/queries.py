"""These queries find the reports for the inbox's list."""

from collections.abc import Callable, Collection
from typing import NamedTuple
from weakref import WeakKeyDictionary

from bot.store.files import codec
from bot.store.tracker_store import TrackerStore
from models.domain.reports import ReportId

_COLUMNS = "select report, product, component, labels from open_reports where tracker = ?1"
_LISTED = "in (select value from json_each(?2))"


class OpenReport(NamedTuple):
    id: ReportId
    product: str
    component: str
    labels_json: str


_untriaged = WeakKeyDictionary[TrackerStore, tuple[int, list[OpenReport]]]()


def untriaged(store: TrackerStore, is_nobody: Callable[[str], bool]) -> list[OpenReport]:
    """Return the reports that no person holds or has triaged, the newest first. Any event clears the cache."""
    if _untriaged.get(store, (None,))[0] != (mark := store.changes.mark()):
        rows = store.database.rows("select distinct holder, sorter from open_reports where tracker = ?", store.key)
        nobodies = codec.dump(["", *filter(is_nobody, {key for row in rows for key in row if key})])
        sql = f"{_COLUMNS} and holder {_LISTED} and sorter {_LISTED} order by filed_at desc, report desc"
        _untriaged[store] = mark, list(map(OpenReport._make, store.database.rows(sql, store.key, nobodies)))
    return _untriaged[store][1]


def open_among(store: TrackerStore, ids: Collection[ReportId]) -> list[OpenReport]:
    """Return those that are open, in the order given."""
    rows = store.database.rows(f"{_COLUMNS} and report {_LISTED}", store.key, codec.dump(list(ids)))
    found = {row[0]: OpenReport._make(row) for row in rows}
    return [found[id] for id in ids if id in found]
