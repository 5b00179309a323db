"""From scored reports to a list of candidates: one for each group, with its state and reasons."""

from collections.abc import Iterable, Iterator

import numpy as np

from models.domain.rankings import EXPLAINED, PLACES, Candidate, Reason
from models.state.ledger import Ledger, State
from models.text.clues import error_key
from models.text.corpus import Query
from models.text.words import term

MOST_WORDS = 4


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
        reasons = tuple(common_ground(query, position)) if explain and len(candidates) < EXPLAINED else ()
        candidates.append(Candidate(ledger.ids[named], float(score), reasons, state_name(ledger, named)))
    return candidates


def state_name(ledger: Ledger, position: int) -> str:
    return State(ledger.state.values[position]).name.lower()


def common_ground(query: Query, position: int) -> Iterator[Reason]:
    """What the new report has in common with an earlier one, the most telling first."""
    id, clues = query.corpus.ledger.ids[position], query.reading.clues
    index = query.corpus.indexes["clues"]
    theirs = set(index.bag(position).terms.tolist())
    telling = np.log(len(index) + 2) / 3

    def shares(key: str) -> bool:
        return term(key) in theirs and bool(index.idf(np.array([term(key)]))[0] >= telling)

    if position == query.original:
        yield Reason("copy", report=id)
    if frame := next((frame for frame in clues.frames if shares(frame.casefold())), None):
        yield Reason("frame", report=id, words=(frame,))
    if error := next((error for error in clues.errors if shares(error_key(error))), None):
        yield Reason("error", report=id, words=(" ".join(error.split()[:8]),))
    if position in query.cited:
        yield Reason("cited", report=id)
    if words := _shared_words(query, position):
        yield Reason("words", report=id, words=words)
    yield Reason("wording", report=id)


def _shared_words(query: Query, position: int) -> tuple[str, ...]:
    """The words that add most to the two reports' similarity."""
    index = query.corpus.indexes["text"]
    ours, theirs = query.reading.bags["text"], index.bag(position)
    shared, here, there = np.intersect1d(ours.terms, theirs.terms, assume_unique=True, return_indices=True)
    weights = ours.weights[here] * index.idf(shared) ** 2 * theirs.weights[there]
    spelling = query.spellings
    words = (spelling[each] for each in shared[np.argsort(-weights, kind="stable")].tolist() if each in spelling)
    return tuple(dict.fromkeys(words))[:MOST_WORDS]


def _original(ledger: Ledger, query: Query, position: int) -> int:
    if ledger.state.values[position] != State.DUPLICATE:
        return position
    earlier = ledger.earlier(query.report)
    members = ledger.group_positions(ledger.ids[position])
    return next((each for each in members if earlier[each] and ledger.state.values[each] != State.DUPLICATE), position)
