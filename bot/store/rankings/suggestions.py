"""The suggestion log holds every ranking, shown or not, and its outcome."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from bot.store.files import codec
from bot.store.files.database import TrackerTable
from bot.store.rankings.table import Rankings
from models.domain.rankings import Suggestion
from models.domain.reports import ReportId
from models.tasks.registry import TASKS

if TYPE_CHECKING:
    from models.metrics.judge import Judge


@dataclass(frozen=True, slots=True)
class Posted:
    """This is one task's part of a posted comment."""

    lines: int
    right_lines: int
    hit: bool | None


@dataclass(frozen=True, slots=True)
class Retrain:
    task: str
    model: str
    at: float
    version: int
    reports: int
    result: str
    note: str


def is_judged_by_line(standing: str | None, task: str) -> bool:
    """Return whether a task's precision counts lines, not comments. Older releases did not store the answer."""
    return bool(json.loads(standing or "{}").get(task, {}).get("by_line", TASKS[task].subject != "report"))


class SuggestionLog(TrackerTable):
    @cached_property
    def rankings(self) -> Rankings:
        return Rankings(self.database, self.tracker, "rankings")

    def is_begun(self) -> bool:
        return bool(self.database.value("select 1 from suggestions where tracker = ? limit 1", self.tracker))

    def log(self, suggestion: Suggestion) -> bool:
        """Return whether this is the report's first suggestion. A later one only adds new models, as shadows."""
        sql = "select created_at from reports where tracker = ? and id = ?"
        filed_at = self.database.value(sql, self.tracker, suggestion.id)
        if filed_at is None:
            return False
        key = (self.tracker, suggestion.id)
        first = self.database.write(
            "insert or ignore into suggestions values (?, ?, ?, ?, null)", *key, filed_at, suggestion.speaks
        )
        rankings = suggestion.rankings if first else [replace(each, shadow=True) for each in suggestion.rankings]
        self.rankings.add(suggestion.id, rankings)
        sql = """insert or ignore into outcomes
                 (tracker, report, task, model, shadow, filed_at, spoke, confidence, lines, level, probability)
                 values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""
        rows = []
        for each in rankings:
            probability = each.candidates[0].probability if each.candidates else None
            said = bool(each.shown), each.confidence, len(each.picks), each.level, probability
            rows.append((*key, each.task, each.model, each.shadow, filed_at, *said))
        self.database.write_many(sql, rows)
        return bool(first)

    def suggestion(self, id: ReportId) -> Suggestion | None:
        return self.rankings.suggestion(id)

    def count(self) -> int:
        return int(self.database.value("select count(*) from suggestions where tracker = ?", self.tracker))

    def ids(self) -> set[ReportId]:
        return set(self.database.column("select report from suggestions where tracker = ?", self.tracker))

    def unjudged(self) -> set[ReportId]:
        sql = "select report from outcomes where tracker = ? and not judged"
        return set(self.database.column(sql, self.tracker))

    def judge(self, id: ReportId, judges: "Mapping[str, Judge]") -> None:
        """Revise the outcome of each of the report's rankings."""
        sql = "select task, model, shadow, picks, candidates from rankings where tracker = ? and report = ?"
        for task, model, shadow, picks, candidates in self.database.rows(sql, self.tracker, id):
            if task in judges:
                outcome = judges[task].outcome(id, codec.keys_of(candidates), json.loads(picks))
                alternative_hit = None if shadow else judges[task].confirms_alternative(id)
                self.database.write(
                    """update outcomes set judged = 1, reciprocal_rank = ?, hit = ?, right_lines = ?, provisional = ?,
                       answer = ?, alternative_hit = ? where tracker = ? and report = ? and task = ? and model = ?""",
                    *(outcome.reciprocal_rank, outcome.hit, outcome.right, outcome.provisional, outcome.answer),
                    *(alternative_hit, self.tracker, id, task, model),
                )

    def lapse(self, task: str, filed_before: float) -> None:
        """Count as missed the picks that are still unconfirmed on reports filed before this time."""
        sql = """update outcomes indexed by outcomes_open set hit = 0 where tracker = ? and task = ? and not shadow
                 and hit is null and lines and filed_at <= ?"""
        self.database.write(sql, self.tracker, task, filed_before)

    def undecided(self) -> list[tuple[ReportId, float]]:
        """Suggestions without a handling, oldest first: the report, and when it was filed."""
        sql = "select report, filed_at from suggestions where tracker = ? and handling is null"
        return sorted(self.database.mapping(sql, self.tracker).items(), key=lambda row: row[1])

    def filed_at(self, id: ReportId) -> float | None:
        sql = "select filed_at from suggestions where tracker = ? and report = ?"
        time: float | None = self.database.value(sql, self.tracker, id)
        return time

    def handling(self, id: ReportId) -> str | None:
        """What the bot did with a suggestion: a key of the fates in `templates/verdicts.txt`, or "queued"."""
        sql = "select handling from suggestions where tracker = ? and report = ?"
        handling: str | None = self.database.value(sql, self.tracker, id)
        return handling

    def set_handling(self, id: ReportId, handling: str | None) -> None:
        sql = "update suggestions set handling = ? where tracker = ? and report = ?"
        self.database.write(sql, handling, self.tracker, id)

    def log_retrain(self, retrain: Retrain) -> None:
        """Skip a retrain that a rebuild only repeats."""
        key = (self.tracker, retrain.task, retrain.model, retrain.at)
        sql = "select 1 from retrains where tracker = ? and task = ? and model = ? and at >= ?"
        if not self.database.value(sql, *key):
            self.database.db.table("retrains").insert({"tracker": self.tracker, **asdict(retrain)})

    def models(self, task: str) -> list[str]:
        """Return the models that ranked the latest report, the primary first."""
        sql = """select model from outcomes where tracker = ?1 and +task = ?2 and report =
                 (select report from suggestions where tracker = ?1 order by filed_at desc limit 1)
                 order by +shadow, rowid"""
        return self.database.column(sql, self.tracker, task)

    def posted(self, task: str, since: float, until: float, count: int) -> list[Posted]:
        """Return the latest comments between these times that the precision target let through, newest first.

        That leaves out copies, which are named regardless, and comments from which the task's lines were dropped.
        """
        sql = """select lines, right_lines, hit from actions b cross join outcomes using (tracker, report)
                 where b.tracker = ? and decision is null and state = 'posted' and sent_at > ? and sent_at <= ?
                 and task = ? and spoke and confidence not null and level < 1
                 and lines > (select count(*) from json_each(arguments) where json_extract(value, '$[0]') = task)
                 order by sent_at desc limit ?"""
        return [Posted(*row) for row in self.database.rows(sql, self.tracker, since, until, task, count)]

    def retrains(self) -> list[Retrain]:
        sql = "select task, model, at, version, reports, result, note from retrains where tracker = ? order by rowid"
        return [Retrain(*row) for row in self.database.rows(sql, self.tracker)]

    def remove(self, id: ReportId) -> None:
        for table in ("suggestions", "outcomes"):
            self.database.write(f"delete from {table} where tracker = ? and report = ?", self.tracker, id)
