"""These checks say why a report gets no comment, or why a line of one is out of date."""

from adapters.tracker import Record
from bot.actions.comments.drafting import Draft, NamedCandidate
from bot.actions.kind import Context
from bot.triage.roster import Roster, matches
from models.domain.reports import HOUR
from models.tasks.registry import TASKS


def object_to_report(context: Context, record: Record, now: float) -> str | None:
    skip, reporter = context.config.skip, record.report.reporter
    if not record.is_open:
        return "closed"
    if record.report.created_at < now - context.config.comments.expire_hours * HOUR:
        return "late"
    if record.locked:
        return "locked"
    is_skipped = (
        any(matches(label, skip.labels) for label in record.labels)
        or matches(record.component, skip.components)
        or (reporter is not None and matches(context.store.mirror.login_of(reporter), skip.authors))
    )
    return "skipped" if is_skipped else None


def overtaken_lines(draft: Draft, roster: Roster) -> list[NamedCandidate]:
    """Return the lines that have lost their point through what has happened since the report was ranked."""
    ours = [roster.translate(change) for change in draft.record.changes]

    def is_overtaken(line: NamedCandidate) -> bool:
        theirs = line.record.changes if line.record else ()
        return TASKS[line.task].policy_class.is_overtaken(draft.record.report.id, ours, theirs)

    return list(filter(is_overtaken, draft))
