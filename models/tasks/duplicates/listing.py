"""From scored reports to a list of candidates: one for each group, with its state and reasons."""

from collections.abc import Iterable

from models.domain.rankings import MOST_SHOWN, PLACES, Candidate
from models.state.report_table import ReportTable, State
from models.tasks.duplicates.reasons import common_ground
from models.text.corpus import Query

_STATES = [each.name.lower() for each in State]


def list_candidates(query: Query, scored: Iterable[tuple[int, float]], explain: bool = True) -> list[Candidate]:
    """`scored` is positions, best first. A report closed as a duplicate stands back for its group's original."""
    table = query.corpus.table
    candidates: list[Candidate] = []
    listed: set[int | str] = set()
    for position, score in scored:
        if len(candidates) == PLACES:
            break
        if table.ids[position] in listed:
            continue
        listed |= table.groups.of(table.ids[position])
        named = _original(table, query, position)
        reasons = tuple(common_ground(query, position)) if explain and len(candidates) < MOST_SHOWN else ()
        candidates.append(Candidate(table.ids[named], float(score), reasons, state_name(table, named)))
    return candidates


def state_name(table: ReportTable, position: int) -> str:
    return _STATES[int(table.state.values[position])]


def _original(table: ReportTable, query: Query, position: int) -> int:
    if table.state.values.item(position) != State.DUPLICATE:
        return position
    members = table.group_positions(table.ids[position])
    return next(
        (each for each in members if query.before[each] and table.state.values.item(each) != State.DUPLICATE), position
    )
