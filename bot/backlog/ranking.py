"""This module ranks the open reports as of today. Nothing here is commented on, judged or learned from."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from adapters.tracker import Record
from bot.backlog.queries import Backlog, Finding
from bot.store.tracker_store import TrackerStore
from bot.triage.roster import BARRED, Roster
from models.domain.rankings import Candidate, Ranking, Suggestion
from models.domain.reports import Report
from models.tasks.registry import TASKS

LEAST_MATCH, LEAST_OWNER = 0.15, 0.5
"""A finding needs this chance. A match goes before an owner."""
_ELIGIBLE = (None, "cited", "unexplained", *BARRED)
"""Whether someone is barred is decided when the finding is shown."""


def rank_backlog(
    store: TrackerStore, roster: Roster, consult: Callable[[Report], Suggestion | None]
) -> Iterator[float]:
    """Resume the last request, and yield the share that is done after each report."""
    asked_at = store.state.backlog_asked_at or 0
    done, left = Backlog(store).progress(asked_at)
    for count, id in enumerate(Backlog(store).unranked(asked_at), done + 1):
        suggestion: Suggestion | None = Suggestion(id, ())
        with store.problems.isolating(id, "ranked"):
            if record := store.mirror.record(id):
                suggestion = consult(roster.as_of_now(record))
        if suggestion is None:
            return
        _save(store, roster, suggestion, max(store.now(), asked_at))
        yield count / max(done + left, count)


def _save(store: TrackerStore, roster: Roster, suggestion: Suggestion, now: float) -> None:
    """The models may not yet know of a report that was just hidden or edited."""
    with store.database.transaction():
        if record := store.mirror.record(suggestion.id):
            rankings = [each for each in store.without_purged([suggestion])[0].rankings if not each.shadow]
            found = [each for ranking in rankings for each in _findings(store, roster, record, ranking)]
            finding = max(found, key=lambda each: (each.kind != "owner", each.chance or 0), default=None)
            Backlog(store).save(replace(suggestion, rankings=tuple(rankings)), now, finding)
            store.eraser.drop_stale_quotes(suggestion.id)


def _findings(store: TrackerStore, roster: Roster, record: Record, ranking: Ranking) -> Iterator[Finding]:
    subject = TASKS[ranking.task].subject
    is_unowned = not record.holder or roster.is_placeholder(record.holder)
    for candidate in (each for each in ranking.candidates[:3] if each.passed_over in _ELIGIBLE):
        chance = candidate.probability if candidate.probability is not None else candidate.chance or 0
        if subject == "person" and chance >= LEAST_OWNER and is_unowned:
            yield Finding(record.report.id, "owner", ranking.task, candidate.key, chance)
        elif subject == "report" and chance >= LEAST_MATCH and (kind := _match(store, record, candidate)):
            yield Finding(record.report.id, kind, ranking.task, candidate.key, chance)


def _match(store: TrackerStore, record: Record, candidate: Candidate) -> str | None:
    """Of two open reports the later is the duplicate. A fix from before the filing has evidently not helped."""
    other, filed_at = store.mirror.record(candidate.key), record.report.created_at
    place = filed_at, str(record.report.id).zfill(20)  # Of two that were filed in one second, the lower id is earlier.
    if other is None or other.resolution is None:
        return "duplicate" if other and (other.report.created_at, str(candidate.key).zfill(20)) < place else None
    return "fixed" if other.resolution.resolution == "fixed" and other.resolution.at > filed_at else None
