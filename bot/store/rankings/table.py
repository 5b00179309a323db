"""This module stores rankings, and removes from them what may no longer be shown."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from bot.store.files import codec
from bot.store.files.database import TrackerTable
from models.domain.rankings import Candidate, Ranking, Reason, Suggestion
from models.domain.reports import ReportId
from models.tasks.registry import TASKS
from models.text.quotes import fold


@dataclass(eq=False)
class Rankings(TrackerTable):
    table: str

    def add(self, id: ReportId, rankings: Iterable[Ranking]) -> None:
        """Call this in a transaction. An existing ranking by the same model is kept."""
        sql = f"insert or ignore into {self.table} values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        rows = []
        for each in rankings:
            said = each.confidence, each.silence, codec.dump(each.picks), codec.dump_candidates(each)
            rows.append((self.tracker, id, each.task, each.model, each.version, each.shadow, *said))
        self.database.write_many(sql, rows)

    def delete(self, id: ReportId) -> None:
        self.database.write(f"delete from {self.table} where tracker = ? and report = ?", self.tracker, id)

    def suggestion(self, id: ReportId) -> Suggestion | None:
        sql = f"select * from {self.table} where tracker = ? and report = ? order by rowid"
        rows = self.database.rows(sql, self.tracker, id)
        return Suggestion(id, tuple(map(codec.load_ranking, rows))) if rows else None

    def by_model(self, task: str, model: str, ids: Iterable[ReportId]) -> Iterator[tuple[ReportId, Ranking]]:
        sql = f"select * from {self.table} where tracker = ? and report = ? and task = ? and model = ?"
        for id in ids:
            yield from ((id, codec.load_ranking(row)) for row in self.database.rows(sql, self.tracker, id, task, model))

    def _citing(self, id: ReportId) -> list[tuple[ReportId, Ranking]]:
        sql = f"""select * from {self.table} where tracker = ?1
                 and (instr(candidates, '[' || ?2 || ',') or instr(candidates, '[' || ?2 || ']')
                 or instr(candidates, ',' || ?2 || ',') or instr(candidates, ',' || ?2 || ']'))"""
        rows = self.database.rows(sql, self.tracker, codec.dump(id))
        loaded = ((row["report"], codec.load_ranking(row)) for row in rows)
        return [(report, ranking) for report, ranking in loaded if without(ranking, id) != ranking]

    def remove(self, id: ReportId) -> set[ReportId]:
        """Delete the report's suggestion, and every trace of the report in those of others. Return those others."""
        self.delete(id)
        for report, ranking in (citing := self._citing(id)):
            self._rewrite(report, without(ranking, id))
        return {report for report, _ in citing}

    def keep_quotes(self, id: ReportId, text: Callable[[], str]) -> None:
        """Keep only those quoted words of the report's reasons that are still in this folded text."""
        suggestion, text = self.suggestion(id), cache(text)
        for ranking in suggestion.rankings if suggestion else ():
            candidates = tuple(
                replace(each, reasons=tuple(filter(None, (still_quoted(reason, text) for reason in each.reasons))))
                for each in ranking.candidates
            )
            if candidates != ranking.candidates:
                self._rewrite(id, replace(ranking, candidates=candidates))

    def drop_private_reasons(self, is_stale: Callable[[Reason], bool]) -> None:
        """Drop those of the private reasons that are stale. The JSON of such a reason ends with `true`."""
        sql = f"select * from {self.table} where tracker = ? and instr(candidates, ',true]')"
        for row in self.database.rows(sql, self.tracker):
            ranking = codec.load_ranking(row)
            kept = (
                replace(each, reasons=tuple(r for r in each.reasons if not (r.is_private and is_stale(r))))
                for each in ranking.candidates
            )
            if (candidates := tuple(kept)) != ranking.candidates:
                self._rewrite(row["report"], replace(ranking, candidates=candidates))

    def _rewrite(self, id: ReportId, ranking: Ranking) -> None:
        self.database.write(
            f"""update {self.table} set picks = ?, candidates = ?
                where tracker = ? and report = ? and task = ? and model = ?""",
            *(codec.dump(ranking.picks), codec.dump_candidates(ranking)),
            *(self.tracker, id, ranking.task, ranking.model),
        )


def still_quoted(reason: Reason, *texts: Callable[[], str]) -> Reason | None:
    """Keep the reason's words that are in all these folded texts. Return None if it had words and none is left."""
    words = tuple(word for word in reason.words if all(fold(word) in text() for text in texts))
    return replace(reason, words=words) if words or not reason.words else None


def cited_in(suggestion: Suggestion) -> set[ReportId]:
    ids: set[ReportId | None] = set()
    for ranking in suggestion.rankings:
        for candidate in ranking.candidates:
            ids.update([candidate.key] * _lists_reports(ranking), (reason.report for reason in candidate.reasons))
    return {id for id in ids if id is not None}


def without_reports(suggestion: Suggestion, ids: set[ReportId]) -> Suggestion:
    for id in ids & cited_in(suggestion) if ids else ():
        suggestion = replace(suggestion, rankings=tuple(without(each, id) for each in suggestion.rankings))
    return suggestion


def without(ranking: Ranking, id: ReportId) -> Ranking:
    gone = {id} if _lists_reports(ranking) else set()
    candidates = tuple(_uncited(candidate, id) for candidate in ranking.candidates if candidate.key not in gone)
    return replace(ranking, candidates=candidates, picks=tuple(key for key in ranking.picks if key not in gone))


def _lists_reports(ranking: Ranking) -> bool:
    return ranking.task in TASKS and TASKS[ranking.task].subject == "report"


def _uncited(candidate: Candidate, id: ReportId) -> Candidate:
    reasons = (reason.without_report() if reason.report == id else reason for reason in candidate.reasons)
    return replace(candidate, reasons=tuple(filter(None, reasons)))
