"""This module notes which reports a page, export or command shows, and withholds those that are no longer public.

Every query that returns a report's text for a person to read asks `may_show`.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from models.domain.reports import ReportId

_current = ContextVar[tuple[set[ReportId], Collection[ReportId]] | None]("disclosure", default=None)


@contextmanager
def disclosing(withheld: Collection[ReportId]) -> Iterator[set[ReportId]]:
    """Yield the set of reports that this thread reads meanwhile. Those that are `withheld` seem not to exist."""
    token = _current.set((shown := set[ReportId](), withheld))
    try:
        yield shown
    finally:
        _current.reset(token)


def may_show(id: ReportId) -> bool:
    shown, withheld = _current.get() or (set(), ())
    if id not in withheld:
        shown.add(id)
    return id not in withheld
