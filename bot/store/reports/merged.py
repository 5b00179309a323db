"""Merged changes are rows of the event log. A second table says what each is called, and what it names."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from bot.store.files import codec
from bot.store.files.database import TrackerTable
from models.domain.changes import names_of
from models.domain.events import Merged

_UNLINK = "delete from change_links indexed by links_by_change where tracker = ? and change = ?"


class MergedChanges(TrackerTable):
    def save(self, changes: Iterable[Merged]) -> bool:
        """Call this within a transaction. Return whether the text of a known change was edited."""
        edited = False
        for change in changes:
            if (known := self.get(change.id)) and not change.commit:
                change = replace(change, commit=known.commit)  # A tracker does not always tell the commit.
            data = codec.dump_merge(change)
            if known is None:
                sql = "insert into events (tracker, report, at, kind, actor, data) values (?, ?, ?, 'merged', ?, ?)"
                author = change.by and codec.storable(change.by)
                self.database.write(sql, self.tracker, _row_name(change.id), change.at, author, data)
            elif codec.dump_merge(known) != data:
                sql = "update events set data = ? where report = ? and tracker = ?"
                self.database.write(sql, data, _row_name(change.id), self.tracker)
                self.database.write(_UNLINK, self.tracker, change.id)
                edited |= not (change.title.startswith(known.title) and change.body.startswith(known.body))
            else:
                continue
            rows = [(self.tracker, *link) for link in codec.links_of(change)]
            self.database.write_many("insert or ignore into change_links values (?, ?, ?, ?, ?)", rows)
        return edited

    def set_author(self, change: Merged) -> bool:
        sql = "update events set actor = ? where report = ? and tracker = ?"
        return bool(self.database.write(sql, change.by, _row_name(change.id), self.tracker))

    def remove(self, ids: Collection[str]) -> None:
        """Call this within a transaction. Models that have seen these changes keep them until they are rebuilt."""
        sql = "delete from events where report = ? and tracker = ?"
        self.database.write_many(sql, [(_row_name(id), self.tracker) for id in ids])
        self.database.write_many(_UNLINK, [(self.tracker, id) for id in ids])

    def link(self, id: str, kind: str, targets: Iterable[str]) -> None:
        rows = [(self.tracker, id, kind, target) for target in targets]
        self.database.write_many("insert or ignore into change_links values (?, ?, ?, ?, '')", rows)

    def targets(self, id: str, kind: str) -> list[str]:
        sql = "select target from change_links indexed by links_by_change where tracker = ? and change = ? and kind = ?"
        return self.database.column(sql, self.tracker, id, kind)

    def get(self, id: str) -> Merged | None:
        rows = self.database.rows("select * from events where report = ? and tracker = ?", _row_name(id), self.tracker)
        return codec.load_merge(rows[0]) if rows else None

    def all(self, since: float = -math.inf) -> list[Merged]:
        sql = "select * from events where tracker = ? and kind = 'merged' and at >= ? order by seq"
        return [codec.load_merge(row) for row in self.database.rows(sql, self.tracker, since)]

    def named(self, names: Iterable[str]) -> list[Merged]:
        """Return the changes that have any of these names, which `named_changes` gives."""
        return list(self.linked("is", names))

    def revert_of(self, change: Merged) -> Merged | None:
        """Return the later change that took this one back, unless that was taken back in turn."""
        later = (each for each in self.linked("reverts", names_of(change)) if each.at > change.at)
        return next((each for each in later if not self.revert_of(each)), None)

    def linked(self, kind: str, targets: Iterable[str]) -> Iterator[Merged]:
        sql = """select distinct change from json_each(?3) cross join change_links
                 where tracker = ?1 and kind = ?2 and target = value"""
        return filter(None, map(self.get, self.database.column(sql, self.tracker, kind, codec.dump(list(targets)))))


def _row_name(id: str) -> str:
    return codec.storable(f"merged:{id}")
