"""The log of every ranking, shown or not, and of what came of it."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from functools import cache
from typing import TYPE_CHECKING

from bot.store import codec
from bot.store.database import Database
from bot.store.figures import Retrain
from models.domain.rankings import Candidate, Key, Ranking, Reason, Suggestion
from models.domain.reports import ReportId
from models.tasks.registry import TASKS
from models.text.quotes import fold

if TYPE_CHECKING:
    from models.metrics.judge import Judge


class Journal:
    def __init__(self, database: Database, tracker: str) -> None:
        self.database = database
        self.tracker = tracker

    def is_begun(self) -> bool:
        return bool(self.database.value("select 1 from suggestions where tracker = ? limit 1", self.tracker))

    def log(self, suggestion: Suggestion) -> None:
        """What was logged before stands: models that are new to the report are added in shadow."""
        filed_at = self.database.value(
            "select created_at from reports where tracker = ? and id = ?", self.tracker, suggestion.id
        )
        if filed_at is None:
            return
        key = (self.tracker, suggestion.id)
        first = self.database.write(
            "insert or ignore into suggestions values (?, ?, ?, ?, null)", *key, filed_at, suggestion.speaks
        )
        for ranking in suggestion.rankings:
            primary = bool(first) and not ranking.shadow
            row = (*key, ranking.task, ranking.model)
            self.database.write(
                "insert or ignore into rankings values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(*row, ranking.version, not primary, ranking.confidence, ranking.silence),
                *(codec.dump(ranking.picks), codec.dump_candidates(ranking.candidates)),
            )
            self.database.write(
                """insert or ignore into outcomes
                   (tracker, report, task, model, shadow, filed_at, spoke, confidence, lines, level, probability)
                   values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
                *(
                    *row,
                    not primary,
                    filed_at,
                    primary and bool(ranking.shown),
                    ranking.confidence,
                    len(ranking.picks),
                    ranking.level,
                ),
                ranking.candidates[0].probability if ranking.candidates else None,
            )

    def suggestion(self, id: ReportId) -> Suggestion | None:
        rows = self.database.rows(
            "select * from rankings where tracker = ? and report = ? order by rowid", self.tracker, id
        )
        return Suggestion(id, tuple(map(codec.load_ranking, rows))) if rows else None

    def rankings(self, task: str, model: str, ids: Iterable[ReportId]) -> Iterator[tuple[ReportId, Ranking]]:
        sql = "select * from rankings where tracker = ? and report = ? and task = ? and model = ?"
        for id in ids:
            yield from ((id, codec.load_ranking(row)) for row in self.database.rows(sql, self.tracker, id, task, model))

    def ids(self) -> set[ReportId]:
        return {row[0] for row in self.database.rows("select report from suggestions where tracker = ?", self.tracker)}

    def unjudged(self) -> set[ReportId]:
        return {
            row[0]
            for row in self.database.rows("select report from outcomes where tracker = ? and not judged", self.tracker)
        }

    def judge(self, id: ReportId, judges: "Mapping[str, Judge]") -> None:
        """Revise the outcome of each of the report's rankings."""
        sql = "select task, model, picks, candidates from rankings where tracker = ? and report = ?"
        for task, model, picks, candidates in self.database.rows(sql, self.tracker, id):
            if task in judges:
                outcome = judges[task].outcome(id, _keys(candidates), json.loads(picks))
                self.database.write(
                    """update outcomes set judged = 1, reciprocal_rank = ?, hit = ?, right_lines = ?, provisional = ?,
                       answer = ? where tracker = ? and report = ? and task = ? and model = ?""",
                    *(outcome.reciprocal_rank, outcome.hit, outcome.right, outcome.provisional, outcome.answer),
                    *(self.tracker, id, task, model),
                )

    def lapse(self, task: str, filed_before: float) -> None:
        """Count as misses the picks that nothing has borne out in all this time."""
        self.database.write(
            """update outcomes indexed by outcomes_open set hit = 0 where tracker = ? and task = ? and not shadow
               and hit is null and lines and filed_at <= ?""",
            *(self.tracker, task, filed_before),
        )

    def undecided(self) -> list[tuple[ReportId, float, bool]]:
        """Suggestions without a fate, oldest first: the report, when it was filed, and whether the bot speaks."""
        sql = "select report, filed_at, speaks from suggestions where tracker = ? and fate is null"
        rows = self.database.rows(sql, self.tracker)
        return sorted(((row[0], row[1], bool(row[2])) for row in rows), key=lambda row: row[1])

    def filed_at(self, id: ReportId) -> float | None:
        time: float | None = self.database.value(
            "select filed_at from suggestions where tracker = ? and report = ?", self.tracker, id
        )
        return time

    def fate(self, id: ReportId) -> str | None:
        """What the bot did with a suggestion: a key of the fates in `templates/verdicts.txt`, or "queued"."""
        fate: str | None = self.database.value(
            "select fate from suggestions where tracker = ? and report = ?", self.tracker, id
        )
        return fate

    def set_fate(self, id: ReportId, fate: str) -> None:
        self.database.write("update suggestions set fate = ? where tracker = ? and report = ?", fate, self.tracker, id)

    def log_retrain(self, retrain: Retrain) -> None:
        """Unless the log has been gone through that far before."""
        key = (self.tracker, retrain.task, retrain.model, retrain.at)
        if not self.database.value(
            "select 1 from retrains where tracker = ? and task = ? and model = ? and at >= ?", *key
        ):
            self.database.db.table("retrains").insert({"tracker": self.tracker, **asdict(retrain)})

    def citing(self, id: ReportId) -> list[tuple[ReportId, Ranking]]:
        """The rankings that list this report or rest a reason on it."""
        sql = """select * from rankings where tracker = ?1
                 and (instr(candidates, '"key":' || ?2 || ',') or instr(candidates, ',' || ?2 || ',['))"""
        loaded = (
            (row["report"], codec.load_ranking(row)) for row in self.database.rows(sql, self.tracker, codec.dump(id))
        )
        return [(report, ranking) for report, ranking in loaded if _without(ranking, id) != ranking]

    def remove(self, id: ReportId) -> None:
        """Delete the report's suggestion, and every trace of the report in those of others."""
        for table in ("suggestions", "rankings", "outcomes"):
            self.database.write(f"delete from {table} where tracker = ? and report = ?", self.tracker, id)
        for report, ranking in self.citing(id):
            self._rewrite(report, _without(ranking, id))

    def keep_quotes(self, id: ReportId, text: Callable[[], str]) -> None:
        """Reasons quote the report that was ranked. Keep only the words that are in this folded text."""
        suggestion, text = self.suggestion(id), cache(text)
        for ranking in suggestion.rankings if suggestion else ():
            candidates = tuple(
                replace(each, reasons=tuple(filter(None, (still_quoted(reason, text) for reason in each.reasons))))
                for each in ranking.candidates
            )
            if candidates != ranking.candidates:
                self._rewrite(id, replace(ranking, candidates=candidates))

    def _rewrite(self, id: ReportId, ranking: Ranking) -> None:
        self.database.write(
            "update rankings set picks = ?, candidates = ? where tracker = ? and report = ? and task = ? and model = ?",
            *(codec.dump(ranking.picks), codec.dump_candidates(ranking.candidates)),
            *(self.tracker, id, ranking.task, ranking.model),
        )


def _keys(candidates: str) -> Iterator[Key]:
    """Parsed only if they are asked for."""
    yield from (each["key"] for each in json.loads(candidates))


def still_quoted(reason: Reason, *texts: Callable[[], str]) -> Reason | None:
    """The reason with those of its words that all these folded texts have; None if it rested on others."""
    words = tuple(word for word in reason.words if all(fold(word) in text() for text in texts))
    return replace(reason, words=words) if words or not reason.words else None


def _without(ranking: Ranking, id: ReportId) -> Ranking:
    gone = {id} if ranking.task in TASKS and TASKS[ranking.task].subject == "report" else set()
    candidates = tuple(_uncited(candidate, id) for candidate in ranking.candidates if candidate.key not in gone)
    return replace(ranking, candidates=candidates, picks=tuple(key for key in ranking.picks if key not in gone))


def _uncited(candidate: Candidate, id: ReportId) -> Candidate:
    reasons = (reason.without_report() if reason.report == id else reason for reason in candidate.reasons)
    return replace(candidate, reasons=tuple(filter(None, reasons)))
