"""This module sums the stored outcomes into MRR and counts of comments."""

import math
from dataclasses import dataclass

from bot.store.files.database import TrackerTable
from bot.store.rankings.verdicts import VERDICT, VERDICTS
from models.domain.reports import DAY, ReportId

COMMENTS = "(select * from actions where decision is null)"
LIVE = "handling not in ('replay', 'backlog')"
LIVE_OUTCOMES = f"(select tracker, report from suggestions where {LIVE}) cross join outcomes using (tracker, report)"
"""Live outcomes are those of reports that were new to the bot, not replayed from the past."""


@dataclass(frozen=True, slots=True)
class Online:
    rankings: int
    cases: int
    provisional: int
    mrr: float | None
    mrr_margin: float | None
    shown: int
    accepted: int
    missed: int


@dataclass(frozen=True, slots=True)
class RankingFigures:
    """Of the `cases`, which are reports with a right answer, the model ranked that answer first for `first`."""

    cases: int
    first: int
    mrr: float | None
    mrr_margin: float | None


@dataclass(frozen=True, slots=True)
class CommentFigures:
    """A comment is right if anything in it was accepted, and wrong if nothing was and something was missed."""

    comments: int
    per_week: float | None
    right: int
    wrong: int
    without_outcome: int


def of_model(model: str | None) -> str:
    """Return the SQL condition for the model bound to ?3, or else for whichever was primary at the time."""
    return "shadow in (0, 1) and model = ?3" if model else "shadow = 0 and ?3 is null"


def margin(count: int, mean: float | None, mean_square: float | None) -> float | None:
    """Return half the width of the mean's 95% interval."""
    if mean is None or mean_square is None or count < 2:
        return None
    return 1.96 * math.sqrt(max(mean_square - mean**2, 0) / (count - 1))


class Figures(TrackerTable):
    def online(self, task: str, model: str | None = None, live: bool = False, prompted: bool = False) -> Online:
        """With `prompted`, count only the outcomes that triagers made from the inbox; otherwise only the others."""
        rankings, cases, provisional, mean, square, shown, accepted, missed = self.database.rows(
            f"""select count(*), count(reciprocal_rank), total(provisional), avg(reciprocal_rank),
                    avg(reciprocal_rank * reciprocal_rank), total(spoke), total(spoke and hit), total(spoke and not hit)
                from {LIVE_OUTCOMES if live else "outcomes"} where tracker = ?1 and task = ?2
                and {of_model(model)} and {"prompted" if prompted else "prompted = 0"}""",
            *(self.tracker, task, model),
        )[0]
        counts = map(int, (shown, accepted, missed))
        return Online(rankings, cases, int(provisional), mean, margin(cases, mean, square), *counts)

    def comments(self, live: bool = False) -> CommentFigures:
        ends = f"select {{}}(filed_at) from suggestions where tracker = ?1 and {LIVE if live else 1}"
        span = self.database.value(f"select ({ends.format('max')}) - ({ends.format('min')})", self.tracker)
        sql = f"""select count(*), total(accepted), total(missed and accepted is not 1) from (
                      select max({VERDICTS["accepted"]}) as accepted, max({VERDICTS["missed"]}) as missed
                      from {LIVE_OUTCOMES if live else "outcomes"} where tracker = ? and spoke group by report)"""
        count, right, wrong = self.database.rows(sql, self.tracker)[0]
        per_week = count / (span / (7 * DAY)) if span and span >= DAY else None
        return CommentFigures(count, per_week, int(right), int(wrong), int(count - right - wrong))

    def live_verdicts(self) -> list[tuple[ReportId, str, str]]:
        """Return the report, the task and the verdict of each suggestion that became a comment."""
        sql = f"""select report, task, {VERDICT} from {COMMENTS} b join outcomes using (tracker, report)
                  where b.tracker = ? and spoke"""
        return [tuple(row) for row in self.database.rows(f"{sql} order by b.id", self.tracker)]

    def thumbs(self) -> tuple[int, int]:
        sql = "select total(thumbs_up), total(thumbs_down) from actions where tracker = ?"
        up, down = self.database.rows(sql, self.tracker)[0]
        return int(up), int(down)
