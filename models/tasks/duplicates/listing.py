from collections.abc import Iterable

from models.domain.rankings import MOST_SHOWN, PLACES, Candidate
from models.state.report_table import State
from models.tasks.duplicates.reasons import shared_evidence
from models.text.corpus import Query

_STATES = [each.name.lower() for each in State]


def list_candidates(query: Query, scored: Iterable[tuple[int, float]], explain: bool = True) -> list[Candidate]:
    """List one report for each group, preferring its original. `scored` is positions and scores, best first."""
    table = query.corpus.table
    candidates: list[Candidate] = []
    listed: set[int | str] = set()
    for position, score in scored:
        if len(candidates) == PLACES:
            break
        if table.ids[position] in listed:
            continue
        listed |= table.groups.of(table.ids[position])
        named = _original(query, position)
        reasons = tuple(shared_evidence(query, position)) if explain and len(candidates) < MOST_SHOWN else ()
        candidates.append(Candidate(table.ids[named], float(score), reasons, _STATES[table.state.values[named]]))
    return candidates


def _original(query: Query, position: int) -> int:
    table = query.corpus.table
    if table.state.values.item(position) != State.DUPLICATE:
        return position
    members = table.group_positions(table.ids[position])
    return next(
        (each for each in members if query.before[each] and table.state.values.item(each) != State.DUPLICATE), position
    )
