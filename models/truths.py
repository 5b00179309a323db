"""The right answers for a report, by what the ledger knows now."""

from models.arrays import NONE
from models.ledger import Ledger, State
from models.outcomes import UNMARKED, Truth
from models.rankings import Task
from models.reports import ReportId


def truth(task: Task, ledger: Ledger, id: ReportId) -> Truth | None:
    """None while it is unknown, and for people also where the report was never up for assignment or was not fixed."""
    position = ledger.positions.get(id)
    if position is None:
        return None
    state = ledger.state.values[position]
    if task == "duplicates":
        if ledger.repeats.values[position]:
            return Truth(ledger.groups.of(id))
        settled = state != State.OPEN or ledger.now - ledger.created_at.values[position] >= UNMARKED
        return Truth(()) if settled else None
    owner = ledger.assignee.values[position]
    if owner == NONE:
        owner = ledger.fixer.values[position]
    if owner == NONE or ledger.preassigned.values[position] or state not in (State.OPEN, State.FIXED):
        return None
    return Truth((ledger.people.names[owner],), provisional=bool(state == State.OPEN))
