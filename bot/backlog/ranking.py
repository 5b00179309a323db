"""This module ranks the open reports as of today. Nothing here is commented on, judged or learned from."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from bot.store.rankings.backlog import Guess
from bot.store.tracker_store import TrackerStore
from bot.triage.roster import BARRED, Roster
from models.domain.rankings import MOST_SHOWN, Ranking, Suggestion
from models.domain.reports import DAY, NEW_FOR, Report, ReportId
from models.tasks.registry import TASKS

LEAST_MATCH, LEAST_OWNER = 0.15, 0.5
"""A guess needs this chance to be kept."""
RANKING_LASTS = 7 * DAY
_ELIGIBLE = (None, "cited", "unexplained", *BARRED)
"""Whether someone is barred is decided when the finding is shown."""


def fresh_since(store: TrackerStore) -> float:
    """Return the time before which a report's ranking is out of date."""
    return max(store.now() - RANKING_LASTS, min(store.state.backlog_asked_at or 0, store.now()))


def rank_backlog(
    store: TrackerStore, roster: Roster, consult: Callable[[Report], Suggestion | None]
) -> Iterator[float]:
    """Rank each open report whose ranking is missing or out of date, and yield the share that is done after each.

    A new report keeps the ranking that its comment rests on, so that the inbox does not contradict the comment.
    """
    unranked = store.backlog.unranked(since := fresh_since(store))
    for count, id in enumerate(unranked, 1):
        suggestion: Suggestion | None = Suggestion(id, ())
        with store.problems.isolating(id, "ranked"):
            if record := store.mirror.record(id):
                is_new = store.today() - record.report.created_at < NEW_FOR
                suggestion = (is_new and store.suggestion(id)) or consult(roster.as_of_now(record))
        if suggestion is None:
            return
        _save(store, suggestion, max(store.now(), since))
        yield count / len(unranked)


def _save(store: TrackerStore, suggestion: Suggestion, now: float) -> None:
    """The models may not yet know of a report that was just hidden or edited."""
    with store.database.transaction():
        if not store.changes.absent([id := suggestion.id]):
            rankings = tuple(each for each in store.without_purged([suggestion])[0].rankings if not each.shadow)
            guesses = [each for ranking in rankings for each in _guesses(id, ranking)]
            store.backlog.save(replace(suggestion, rankings=rankings), now, guesses)
            store.eraser.drop_stale_quotes(id)


def _guesses(id: ReportId, ranking: Ranking) -> Iterator[Guess]:
    """A person is kept only if the policy picked them as news, so never for being the busiest."""
    subject, news = TASKS[ranking.task].subject, () if ranking.confidence is None else ranking.picks[:1]
    for candidate in (each for each in ranking.candidates[:MOST_SHOWN] if each.passed_over in _ELIGIBLE):
        chance = candidate.probability if candidate.probability is not None else candidate.chance or 0
        is_owner = subject == "person" and chance >= LEAST_OWNER and candidate.key in news
        if is_owner or (subject == "report" and chance >= LEAST_MATCH):
            yield Guess(id, ranking.task, candidate.key, chance)
