"""A report that was closed unfixed is a dead end, unless another report took its place."""

from collections.abc import Collection

from models.domain.reports import ReportId
from models.state.report_table import State
from models.text.corpus import Query

LONGEST_CHAIN = 10


def successor(query: Query, id: ReportId, similar: Collection[ReportId]) -> tuple[int, ReportId] | None:
    """Return the position of the open report that carries on a dead one, and the last dead report on the way to it."""
    table = query.corpus.table
    visited = [id]
    while len(visited) < LONGEST_CHAIN and table.state.values.item(table.positions[visited[-1]]) == State.OTHER:
        position = _replacement(query, visited, similar)
        if position is None:
            break
        if table.state.values.item(position) == State.OPEN:
            return position, visited[-1]
        visited.append(table.ids[position])
    return None


def _replacement(query: Query, visited: list[ReportId], similar: Collection[ReportId]) -> int | None:
    """The last report visited gives way to a similar one that refers to it, or to the one that its thread names."""
    table, dead = query.corpus.table, visited[-1]

    def usable(ids: Collection[ReportId]) -> list[int]:
        found = (table.positions[id] for id in ids if id in table.positions and id not in visited)
        return sorted(each for each in found if query.matchable[each])

    filed_again, named = usable(table.cites.to([dead]).intersection(similar)), usable(table.links.of(dead))
    for positions in (filed_again, named * (len(named) == 1)):
        for state in (State.OPEN, State.OTHER):
            if found := [each for each in positions if table.state.values.item(each) == state]:
                return found[0]
    return None
