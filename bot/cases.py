"""The whole case behind one suggestion, for a person to check."""

from dataclasses import dataclass

from adapters.tracker import Record
from bot.comments.drafting import Draft, Drafter, NamedPerson, NamedReport
from bot.comments.rendering import Renderer
from bot.store.desk import Desk
from bot.store.journal import Fate
from bot.store.outbox import Letter
from models.rankings import Ranking, Suggestion


@dataclass(frozen=True, slots=True)
class Case:
    tracker: str
    record: Record
    assignees: Ranking
    duplicates: Ranking
    people: tuple[NamedPerson, ...]
    reports: tuple[NamedReport, ...]
    draft: Draft
    comment: str | None
    fate: Fate | None
    letter: Letter | None


def build_case(desk: Desk, renderer: Renderer, record: Record, suggestion: Suggestion) -> Case:
    letter = desk.outbox.get(suggestion.id)
    unsent = letter is not None and letter.state in ("waiting", "ready")
    drafter = Drafter(desk.mirror, record, current=unsent)
    draft = drafter.draft(suggestion, letter.dropped if letter else ())
    assignees, duplicates = suggestion.heard("assignees"), suggestion.heard("duplicates")
    people = tuple(map(drafter.name_person, assignees.candidates))
    reports = tuple(filter(None, map(drafter.name_report, duplicates.candidates)))
    comment = (letter and letter.text) or renderer.render(draft)
    return Case(
        desk.name,
        record,
        assignees,
        duplicates,
        people,
        reports,
        draft,
        comment,
        desk.journal.fate(suggestion.id),
        letter,
    )
