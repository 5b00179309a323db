"""From scored reports to a list of candidates: one for each group, with its state and reasons."""

from collections.abc import Iterable

from models.domain.rankings import MOST_SHOWN, PLACES, Candidate
from models.state.ledger import Ledger, State
from models.tasks.duplicates.reasons import common_ground
from models.text.corpus import Query

_STATES = [each.name.lower() for each in State]


def list_candidates(query: Query, scored: Iterable[tuple[int, float]], explain: bool = True) -> list[Candidate]:
    """`scored` is positions, best first. A report closed as a duplicate stands back for its group's original."""
    ledger = query.corpus.ledger
    candidates: list[Candidate] = []
    listed: set[int | str] = set()
    for position, score in scored:
        if len(candidates) == PLACES:
            break
        if ledger.ids[position] in listed:
            continue
        listed |= ledger.groups.of(ledger.ids[position])
        named = _original(ledger, query, position)
        reasons = tuple(common_ground(query, position)) if explain and len(candidates) < MOST_SHOWN else ()
        candidates.append(Candidate(ledger.ids[named], float(score), reasons, state_name(ledger, named)))
    return candidates


def state_name(ledger: Ledger, position: int) -> str:
    return _STATES[int(ledger.state.values[position])]


def _original(ledger: Ledger, query: Query, position: int) -> int:
    if ledger.state.values.item(position) != State.DUPLICATE:
        return position
    members = ledger.group_positions(ledger.ids[position])
    return next(
        (each for each in members if query.before[each] and ledger.state.values.item(each) != State.DUPLICATE), position
    )
