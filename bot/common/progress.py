"""Long work shows a bar on a terminal, and an occasional log line elsewhere."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

log = logging.getLogger(__name__)

LOG_FIRST, LOG_EVERY = 3, 30
TICK = 0.5

_lock = threading.Lock()

Update = Callable[[int, float | None], None]
"""An update gets the number of things done, and their share of the whole if that is known."""


@contextmanager
def progress(description: str, unit: str = "reports", quiet: bool = False) -> Iterator[Update]:
    started = time.monotonic()
    if quiet or not _can_draw_bar():
        yield _logger(description, unit, started)
        return
    with _lock:
        task = (bars := _bars()).add_task(description, total=None, count=0, unit=unit, left="")
        bars.start()
    try:
        yield lambda count, share: bars.update(
            task, count=count, completed=share, total=1 if share else None, left=_time_left(started, share)
        )
    finally:
        with _lock:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()


@contextmanager
def estimated(description: str, seconds: float) -> Iterator[None]:
    """Show progress for a call that reports none. The estimate grows if the call takes longer."""
    started, done = time.monotonic(), threading.Event()

    def tick(update: Update) -> None:
        while not done.wait(TICK):
            spent = time.monotonic() - started
            update(int(spent), spent / max(seconds, 1.1 * spent))

    with progress(description, "s", quiet=seconds < 1) as update:
        (ticker := threading.Thread(target=tick, args=(update,), daemon=True)).start()
        try:
            yield
        finally:
            done.set()
            ticker.join()


def _can_draw_bar() -> bool:
    from multiprocessing import parent_process

    return os.isatty(2) and not parent_process()


@cache
def _bars() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[count]:,} {task.fields[unit]}"),
        TextColumn("{task.fields[left]}"),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )


def _logger(description: str, unit: str, started: float) -> Update:
    """A line that cannot tell the time left is followed by the first that can."""
    logged_at, has_told = started - LOG_EVERY + LOG_FIRST, True

    def update(count: int, share: float | None) -> None:
        nonlocal logged_at, has_told
        left = _time_left(started, share)
        if time.monotonic() - logged_at >= LOG_EVERY or (left and not has_told):
            logged_at, has_told = time.monotonic(), bool(left)
            log.info("%s: %s %s%s", description, f"{count:,}", unit, left and f" ({share:.0%}, {left})")

    return update


def _time_left(started: float, share: float | None) -> str:
    """Return nothing at the very start, when the time spent on setting up would distort the estimate."""
    spent = time.monotonic() - started
    if not share or (share < 0.01 and spent < LOG_EVERY):
        return ""
    seconds = spent * (1 - share) / share
    return f"about {seconds:.0f} s left" if seconds < 90 else f"about {seconds / 60:.0f} min left"
