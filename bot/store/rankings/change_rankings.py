"""These tables hold how the open reports were ranked for each merged change, the likely guesses, and the outcomes."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TYPE_CHECKING

from bot.store.files import codec
from bot.store.files.database import TrackerTable
from bot.store.rankings.table import still_quoted
from bot.store.reports.changes import Changes
from bot.store.reports.merged import MergedChanges
from models.domain.rankings import LEAST_GUESS, ChangeSuggestion, Reason
from models.domain.reports import ReportId
from models.metrics.outcomes import reciprocal_rank
from models.text.quotes import quotable

if TYPE_CHECKING:
    from models.metrics.change_judge import ChangeJudge

_GUESS = "tracker = ? and report = ? and change = ? and task = ?"


class ChangeRankings(TrackerTable):
    """Call `log`, `judge` and `remove` in a transaction."""

    def log(self, suggestions: Collection[ChangeSuggestion]) -> None:
        """Keep each model's first ranking, by which it is scored. Guesses are replaced by those of the model in use.

        The models hear of a purge only later, so whatever has been purged meanwhile is left out.
        """
        rankings = [(codec.storable(each.change), ranking) for each in suggestions for ranking in each.rankings]
        candidates = [each for _, ranking in rankings for each in ranking.candidates]
        cited = {reason.report for each in candidates for reason in each.reasons if reason.report is not None}
        gone = Changes(self.database, self.tracker).absent(cited.union(each.key for each in candidates))
        listed, primaries, guesses = [], [], []
        for change, ranking in rankings:
            kept = [each for each in ranking.candidates if each.key not in gone]
            listed.append((self.tracker, change, ranking.task, ranking.model, codec.dump([each.key for each in kept])))
            if not ranking.shadow:
                primaries.append((self.tracker, change, ranking.task))
                for each in (each for each in kept if (each.probability or 0) >= LEAST_GUESS):
                    reasons = self._true_reasons(each.key, change, (r for r in each.reasons if r.report not in gone))
                    guesses.append((self.tracker, each.key, change, ranking.task, each.probability, _dump(reasons)))
        self.database.write_many("insert or ignore into change_rankings values (?, ?, ?, ?, ?)", listed)
        self.database.write_many("delete from change_guesses where tracker = ? and change = ? and task = ?", primaries)
        self.database.write_many("insert into change_guesses values (?, ?, ?, ?, ?, ?)", guesses)

    def judge(self, ids: Collection[ReportId], judges: "Mapping[str, ChangeJudge]") -> None:
        """Revise these reports' outcomes. A report whose changes were never ranked has none."""
        sql = "delete from change_outcomes where tracker = ? and report = ? and task = ?"
        for task, judge in judges.items():
            self.database.write_many(sql, [(self.tracker, id, task) for id in ids])
            for id, truth in ((id, truth) for id in ids if (truth := judge.truth(id))):
                ranks: dict[str, float] = {}
                for model, reports in self._rankings_of(truth.changes, task):
                    ranks[model] = max(ranks.get(model, 0), reciprocal_rank(json.loads(reports), [id]))
                rows = [(self.tracker, id, task, name, truth.closed_at, r, truth.prompted) for name, r in ranks.items()]
                self.database.write_many("insert into change_outcomes values (?, ?, ?, ?, ?, ?, ?)", rows)

    def remove(self, id: ReportId) -> None:
        """Leave no trace of a hidden report."""
        for table in ("change_guesses", "change_outcomes"):
            self.database.write(f"delete from {table} where tracker = ? and report = ?", self.tracker, id)
        sql = """update change_rankings
                 set reports = (select json_group_array(value) from json_each(reports) where value is not ?2)
                 where tracker = ?1 and instr(reports, ?3) and ?2 in (select value from json_each(reports))"""
        self.database.write(sql, self.tracker, id, codec.dump(id))
        self._revise("instr(reasons, ?)", codec.dump(id), lambda _, __, old: [r for r in old if r.report != id])

    def keep_report_quotes(self, id: ReportId) -> None:
        """Take out of the stored reasons the words that the report no longer has."""
        self._revise("report = ?", id, self._true_reasons)

    def keep_change_quotes(self, change: str) -> None:
        """Take out of the stored reasons the words that the change no longer has."""
        self._revise("change = ?", codec.storable(change), self._true_reasons)

    def _rankings_of(self, changes: Collection[str], task: str) -> list[tuple[str, str]]:
        sql = """select model, reports from json_each(?3) cross join change_rankings
                 where tracker = ?1 and task = ?2 and change = value"""
        return [tuple(row) for row in self.database.rows(sql, self.tracker, task, codec.dump(list(changes)))]

    def _true_reasons(self, id: ReportId, change: str, reasons: Iterable[Reason]) -> list[Reason]:
        """Keep only the quoted words that are in both the report and the change as they now read."""
        sql = "select title, body from reports where tracker = ? and id = ?"
        merged = MergedChanges(self.database, self.tracker).get(change)
        ours = "".join(quotable(*row) for row in self.database.rows(sql, self.tracker, id))
        theirs = quotable(merged.title, merged.body) if merged else ""
        return list(filter(None, (still_quoted(each, lambda: ours, lambda: theirs) for each in reasons)))

    def _revise(
        self, condition: str, value: ReportId, keep: Callable[[ReportId, str, tuple[Reason, ...]], list[Reason]]
    ) -> None:
        sql = f"select report, change, task, reasons from change_guesses where tracker = ? and {condition}"
        for id, change, task, stored in self.database.rows(sql, self.tracker, value):
            if (kept := _dump(keep(id, change, codec.load_reasons(json.loads(stored))))) != stored:
                sql = f"update change_guesses set reasons = ? where {_GUESS}"
                self.database.write(sql, kept, self.tracker, id, change, task)


def _dump(reasons: Iterable[Reason]) -> str:
    return codec.dump(codec.list_reasons(reasons))
