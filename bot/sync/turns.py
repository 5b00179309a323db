"""Threads take turns at a site, so that each sees the other's failure, and the backfill holds up no one for long."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

Role = Literal["usual", "backfill", "check"]
"""A page of the backfill is many requests. A `check` stores nothing, so it need not wait for the page to end."""

QUIET_SECONDS = 0.05
"""The steps of one poll or action follow each other within this time."""


class Turns:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._is_backfilling = False
        self._wanted: list[None] = []
        """This has an item for each step that is waiting or running."""
        self._used_at = -QUIET_SECONDS
        self._acting: list[None] = []
        """This has an item for each thread that is sending actions."""

    @property
    def is_acting(self) -> bool:
        return bool(self._acting)

    @contextmanager
    def acting(self) -> Iterator[None]:
        self._acting.append(None)
        try:
            yield
        finally:
            self._acting.pop()

    @property
    def is_wanted(self) -> bool:
        return bool(self._wanted) or time.monotonic() - self._used_at < QUIET_SECONDS

    @contextmanager
    def take(self, role: Role, patience: float) -> Iterator[bool]:
        """Yield whether the turn came within `patience` seconds."""
        self._wanted.append(None)
        is_held, end = False, time.monotonic() + patience
        try:
            while not (is_beside := role == "check" and self._is_backfilling):
                left = max(end - time.monotonic(), 0)
                is_held = self._lock.acquire(timeout=min(left, 0.1 if role == "check" else threading.TIMEOUT_MAX))
                if is_held or not left:
                    break
            if is_held:
                self._is_backfilling = role == "backfill"
            yield is_held or is_beside
        finally:
            self._wanted.pop()
            if role != "backfill":
                self._used_at = time.monotonic()
            if is_held:
                self._is_backfilling = False
                self._lock.release()
