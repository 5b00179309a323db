"""This module keeps anonymous reads under Mozilla's limit, which other sites built on its code share.

It blocks an address for an hour at 75 anonymous reads of single bugs in a minute, or at as many reads of comments.
"""

import threading
from time import monotonic, sleep

GAP = 1.8
BURST = 3
"""With `GAP` this allows 37 reads a minute, so that a second process on the address still fits."""

_started = monotonic()
_lock = threading.Lock()
_last_turns: dict[tuple[str, str], float] = {}


def wait_for_turn(host: str, kind: str) -> None:
    """Turns are shared by all clients, and earned only since the process started, so a restart gains none."""
    with _lock:
        now = monotonic()
        turn = _last_turns[host, kind] = max(_last_turns.get((host, kind), _started), now - BURST * GAP) + GAP
    if turn > now:
        sleep(turn - now)
