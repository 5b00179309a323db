"""These tables say how far each clone has been read, and which commits came from it.

A commit is a merged change in the event log, unless the tracker has the pull request that brought it.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from adapters.clones.landing import Landed
from bot.store.files import codec
from bot.store.files.database import TrackerTable
from bot.store.reports.merged import MergedChanges
from models.domain.changes import SHORT_HASH, hash_of, names_of
from models.domain.events import Merged
from models.domain.reports import HOUR

_IN = "in (select value from json_each(?))"


@dataclass(frozen=True, slots=True)
class CloneState:
    tip: str | None
    """The branch has been read up to this commit. It is None until a first reading has ended."""
    conditions: str
    """This is a digest of all else that a reading depends on, such as the aliases."""
    rewritten_at: float | None


class Clones(TrackerTable):
    """Call the methods that write within a transaction."""

    @cached_property
    def merged(self) -> MergedChanges:
        return MergedChanges(self.database, self.tracker)

    def states(self) -> dict[str, CloneState]:
        sql = "select clone, tip, conditions, rewritten_at from clones where tracker = ?"
        return {clone: CloneState(*rest) for clone, *rest in self.database.rows(sql, self.tracker)}

    def set_state(self, clone: str, state: CloneState) -> None:
        sql = """insert into clones values (?1, ?2, ?3, ?4, ?5, 0)
                 on conflict do update set tip = ?3, conditions = ?4, rewritten_at = ?5"""
        self.database.write(sql, self.tracker, clone, state.tip, state.conditions, state.rewritten_at)

    def forget(self, clone: str) -> None:
        self.database.write("delete from clones where tracker = ? and clone = ?", self.tracker, clone)

    @property
    def needs_rebuild(self) -> bool:
        """The log has gained or lost changes in its past, so the models must read it again."""
        return bool(self.database.value("select max(needs_rebuild) from clones where tracker = ?", self.tracker))

    def set_needs_rebuild(self, needed: bool) -> None:
        self.database.write("update clones set needs_rebuild = ? where tracker = ?", needed, self.tracker)

    def hashes(self, clone: str) -> set[str]:
        sql = "select hash from clone_commits where tracker = ? and clone = ?"
        return set(self.database.column(sql, self.tracker, clone))

    def latest_time(self, clone: str) -> float:
        sql = "select coalesce(max(at), 0) from clone_commits where tracker = ? and clone = ?"
        return float(self.database.value(sql, self.tracker, clone))

    def add(self, clone: str, landed: Landed) -> bool:
        """Return whether the log has changed. A known commit keeps its time, but may have a new author."""
        change, known = landed.change, self.merged.get(landed.change.id)
        pull = None if known else self._find_pull(landed)
        sql = "insert or ignore into clone_commits values (?, ?, ?, ?, ?)"
        self.database.write(sql, self.tracker, change.id, clone, change.at, pull and pull.id)
        if known:
            return known.is_from_clone and change.by != known.by and self.merged.set_author(change)
        if not pull:
            self.merged.save([change])
            self.merged.link(change.id, "came with", _with_short_hashes(landed))
        return not pull

    def remove(self, clone: str, hashes: Collection[str]) -> list[str]:
        """Return those that no other clone has and that were merged changes, which they no longer are."""
        listed = codec.dump(list(hashes))
        self.database.write(
            f"delete from clone_commits where tracker = ? and clone = ? and hash {_IN}", self.tracker, clone, listed
        )
        kept = self.database.column(
            f"select hash from clone_commits where tracker = ? and hash {_IN}", self.tracker, listed
        )
        gone = [hash for hash in set(hashes).difference(kept) if (each := self.merged.get(hash)) and each.is_from_clone]
        self.merged.remove(gone)
        return gone

    def give_way(self, pulls: Iterable[Merged]) -> list[str]:
        """Remove the commits that these changes from the tracker turn out to stand for, and return their hashes."""
        gone = []
        for pull in (each for each in pulls if not each.is_from_clone) if self.states() else ():
            for commit in list(self.merged.linked("came with", names_of(pull))):
                if commit.id != pull.id and _is_same(pull, commit, self.merged.targets(commit.id, "came with")):
                    sql = "update clone_commits set pull = ? where tracker = ? and hash = ?"
                    self.database.write(sql, pull.id, self.tracker, commit.id)
                    self.merged.remove([commit.id])
                    gone.append(commit.id)
        if gone:
            self.set_needs_rebuild(True)
        return gone

    def pulls_with(self, names: Iterable[str]) -> list[Merged]:
        """Return the tracker's changes that brought the commits with these short hashes."""
        sql = """select distinct pull from json_each(?2) cross join clone_commits
                 where tracker = ?1 and hash >= value and hash < value || 'g' and pull not null"""
        hashes = [name for name in names if len(name) == SHORT_HASH]
        return list(filter(None, map(self.merged.get, self.database.column(sql, self.tracker, codec.dump(hashes)))))

    def _find_pull(self, landed: Landed) -> Merged | None:
        named = self.merged.named(_with_short_hashes(landed))
        return next(
            (each for each in named if not each.is_from_clone and _is_same(each, landed.change, landed.names)), None
        )


def _with_short_hashes(landed: Landed) -> set[str]:
    return {*landed.names, *(name[:SHORT_HASH] for name in landed.names if len(name) == len(landed.change.id))}


def _is_same(pull: Merged, commit: Merged, names: Collection[str]) -> bool:
    """A hash is proof. A number or a title may be another repository's, so it needs the other, or the same time."""
    hash = hash_of(pull)
    if hash and any(len(name) == len(commit.id) and name.startswith(hash) for name in names):
        return True
    shared = set(names_of(pull)).intersection(names) - {hash[:SHORT_HASH]}
    is_near = abs(pull.at - commit.at) <= HOUR and (pull.id in shared or commit.by in (None, pull.by))
    return len(shared) > 1 or (bool(shared) and is_near)
