"""The last look at the tracker before a comment goes out."""

from dataclasses import dataclass

from adapters.tracker import Record
from bot.comments.drafting import Draft, Drafter, cited_by
from bot.config.schema import Config
from bot.daemon.admission import is_skipped, is_stale
from bot.daemon.link import Link
from bot.daemon.sync import fetch_readable
from bot.roster import Roster
from bot.store.outbox import Letter
from models.rankings import Key, Task
from models.reports import Assigned, Resolved


class Inapt(Exception):
    """The comment is no longer wanted."""

    def __init__(self, why: str) -> None:
        self.why = why


@dataclass(frozen=True, slots=True)
class Checked:
    draft: Draft
    dropped: tuple[tuple[Task, Key], ...]
    """Those of the letter, then any that the check adds."""
    at: float
    """When the look began, by the tracker's clock."""


def recheck(link: Link, config: Config, letter: Letter) -> Checked:
    """Refetch the report and all that the comment cites, purge what is hidden, and draft from what still holds."""
    desk = link.desk
    suggestion = desk.journal.suggestion(letter.report)
    ids = {letter.report, *(cited_by(suggestion) if suggestion else ())}
    now = link.tracker.now()
    fresh, unreadable = fetch_readable(link, ids)
    desk.purge(ids - fresh.keys() - unreadable)
    desk.save(fresh.values())
    record = desk.mirror.record(letter.report)
    if record is None or suggestion is None:
        raise Inapt("hidden")
    if letter.report in unreadable:
        raise Inapt("unreadable")
    if not record.is_open or record.locked:
        raise Inapt("locked" if record.is_open else "closed")
    if is_stale(config, record.report.created_at, now):
        raise Inapt("late")
    if is_skipped(desk, record, config.skip):
        raise Inapt("skipped")
    drafter = Drafter(desk.mirror, record, current=True, withheld=unreadable)
    dropped = (*letter.dropped, *_inapt(link, config, drafter.draft(suggestion, letter.dropped)))
    if not (draft := drafter.draft(suggestion, dropped)):
        raise Inapt("overtaken")
    return Checked(draft, dropped, now)


def _inapt(link: Link, config: Config, draft: Draft) -> list[tuple[Task, Key]]:
    desk, report = link.desk, draft.record.report
    roster = Roster(desk, config.people)
    people = [named.person for named in draft.people]
    taken = _is_taken(draft.record, roster)
    if people and not taken:
        desk.mirror.set_assignable((person.key for person in people), link.tracker.assignable(people))
        roster.refresh()
    inapt: list[tuple[Task, Key]] = [
        ("assignees", each.key) for each in people if taken or roster.barred(each.key, report)
    ]
    for named in draft.duplicates:
        if any(isinstance(change, Resolved) and change.duplicate_of == report.id for change in named.record.changes):
            inapt.append(("duplicates", named.candidate.key))
    return inapt


def _is_taken(record: Record, roster: Roster) -> bool:
    changes = (roster.translate(change) for change in record.changes)
    assignees = [change.assignee for change in changes if isinstance(change, Assigned)]
    return bool(assignees and assignees[-1])
