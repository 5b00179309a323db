from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

from adapters.github.repository import Batch, Repository
from models.domain.reports import HOUR

EVERY_POLL_FOR = 300
"""For this many seconds after it was first skipped, an issue is tried at every poll."""
MOST_TRIES = 100
MOST_FAILURES = 3
"""A scan stops trying after this many, since GitHub charges extra points for a query that times out."""


class Skipped(NamedTuple):
    number: int
    since: float
    tried_at: float

    def is_due(self, now: float) -> bool:
        """The wait grows with the time that the issue has been unreadable, up to an hour."""
        wait = min((self.tried_at - self.since - EVERY_POLL_FOR) / 2, HOUR)
        return abs(now - self.tried_at) >= wait


def update_skipped(
    skipped: Sequence[Skipped], batch: Batch, unreadable: Collection[int], now: float
) -> tuple[Skipped, ...]:
    """Drop the issues that were read or are gone, add new unreadable ones, and put the latest failures last."""
    known = {each.number: each for each in skipped}
    for number in unreadable:
        known.setdefault(number, Skipped(number, now, now))
    for number in batch.unreadable:
        known[number] = known.pop(number, Skipped(number, now, now))._replace(tried_at=now)
    settled = {*batch.hidden, *(record.report.id for record in batch.records)}
    return tuple(each for each in known.values() if each.number not in settled)


def retry_skipped(repository: Repository, skipped: Sequence[Skipped], now: float) -> Batch:
    batch = Batch()
    for each in islice((each for each in skipped if each.is_due(now)), MOST_TRIES):
        batch.add(repository.read_again(each.number))
        if len(batch.unreadable) >= MOST_FAILURES:
            break
    return batch
