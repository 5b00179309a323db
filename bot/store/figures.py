"""Online figures, summed from the outcomes."""

import math
from dataclasses import dataclass

from bot.store.database import Store
from models.rankings import Task
from models.reports import DAY, ReportId

LIVE = "fate not in ('replay', 'backlog')"
LIVE_OUTCOMES = f"(select tracker, report from suggestions where {LIVE}) cross join outcomes using (tracker, report)"
"""Of suggestions on reports that were new to the bot, as opposed to those replayed from the past."""


@dataclass(frozen=True, slots=True)
class Online:
    """How one model has done on one task."""

    rankings: int
    cases: int
    provisional: int
    mrr: float | None
    mrr_margin: float | None
    """Half the width of a 95% interval."""
    shown: int
    accepted: int
    missed: int

    @property
    def precision(self) -> float | None:
        return self.accepted / (self.accepted + self.missed) if self.accepted + self.missed else None


@dataclass(frozen=True, slots=True)
class CommentFigures:
    """A comment is right if anything in it was accepted, and wrong if nothing was and something was missed."""

    comments: int
    per_week: float | None
    right: int
    wrong: int
    without_outcome: int


@dataclass(frozen=True, slots=True)
class Retrain:
    task: Task
    model: str
    at: float
    version: int
    reports: int
    result: str
    note: str


def margin(count: int, mean: float | None, mean_square: float | None) -> float | None:
    if mean is None or mean_square is None or count < 2:
        return None
    return 1.96 * math.sqrt(max(mean_square - mean**2, 0) / (count - 1))


class Figures:
    def __init__(self, store: Store, tracker: str) -> None:
        self.store = store
        self.tracker = tracker

    def online(self, task: Task, model: str | None = None, live: bool = False) -> Online:
        """Of the named model, heard or in shadow; without a name, of whichever model was heard at the time."""
        rankings, cases, provisional, mean, square, shown, accepted, missed = self.store.rows(
            f"""select count(*), count(reciprocal_rank), total(provisional), avg(reciprocal_rank),
                    avg(reciprocal_rank * reciprocal_rank), total(spoke), total(spoke and hit), total(spoke and not hit)
                from {LIVE_OUTCOMES if live else "outcomes"} where tracker = ?1 and task = ?2
                and {"shadow in (0, 1) and model = ?3" if model else "shadow = 0 and ?3 is null"}""",
            *(self.tracker, task, model),
        )[0]
        counts = map(int, (shown, accepted, missed))
        return Online(rankings, cases, int(provisional), mean, margin(cases, mean, square), *counts)

    def models(self, task: Task) -> list[str]:
        """Those that ranked the latest report, the one that was heard first."""
        rows = self.store.rows(
            """select model from outcomes where tracker = ?1 and +task = ?2 and report =
               (select report from suggestions where tracker = ?1 order by filed_at desc limit 1)
               order by +shadow, rowid""",
            *(self.tracker, task),
        )
        return [row[0] for row in rows]

    def comments(self, live: bool = False) -> CommentFigures:
        ends = f"select {{}}(filed_at) from suggestions where tracker = ?1 and {LIVE if live else 1}"
        span = self.store.value(f"select ({ends.format('max')}) - ({ends.format('min')})", self.tracker)
        count, right, wrong = self.store.rows(
            f"""select count(*), total(hit), total(not hit) from (
                    select max(hit) as hit from {LIVE_OUTCOMES if live else "outcomes"}
                    where tracker = ? and spoke group by report)""",
            self.tracker,
        )[0]
        per_week = count / (span / (7 * DAY)) if span and span >= DAY else None
        return CommentFigures(count, per_week, int(right), int(wrong), int(count - right - wrong))

    def recent_verdicts(self, task: Task, since: float, count: int) -> list[bool]:
        """Whether each of the latest suggestions that were posted since then, and are judged, was accepted."""
        rows = self.store.rows(
            """select hit from outbox b join outcomes o using (tracker, report)
               where b.tracker = ? and state = 'posted' and sent_at > ?
               and task = ? and spoke and hit not null order by sent_at desc limit ?""",
            *(self.tracker, since, task, count),
        )
        return [bool(row[0]) for row in rows]

    def live_verdicts(self) -> list[tuple[ReportId, Task, bool | None]]:
        """For each suggestion that went to the outbox, whether it was accepted; None while that is open."""
        sql = (
            "select report, task, hit from outbox b join outcomes using (tracker, report) where b.tracker = ? and spoke"
        )
        return [(report, task, hit) for report, task, hit in self.store.rows(f"{sql} order by b.rowid", self.tracker)]

    def thumbs(self) -> tuple[int, int]:
        up, down = self.store.rows(
            "select total(thumbs_up), total(thumbs_down) from outbox where tracker = ?", self.tracker
        )[0]
        return int(up), int(down)

    def retrains(self) -> list[Retrain]:
        sql = "select task, model, at, version, reports, result, note from retrains where tracker = ? order by rowid"
        return [Retrain(*row) for row in self.store.rows(sql, self.tracker)]
