"""Learning which lines are the tracker's form and not the reporter's words."""

import re
from collections import Counter, deque
from collections.abc import Iterable
from zlib import crc32

MEMORY = 3000
"""How many of the latest reports are counted; a form that fell out of use is forgotten."""

_NUMBER = re.compile(r"\d+")
_NOISE = re.compile(r"[\W_]+")


def line_key(line: str) -> int:
    """The same for lines that differ only in numbers, punctuation or letter case."""
    return crc32(_NOISE.sub("", _NUMBER.sub("0", line.casefold())).encode(errors="replace"))


class Forms:
    """A line is boilerplate once enough recent reports with different titles have had it."""

    def __init__(self) -> None:
        self._recent: deque[tuple[int, frozenset[int]]] = deque()
        self._titles: set[int] = set()
        self._counts: Counter[int] = Counter()

    def is_boilerplate(self, key: int) -> bool:
        return self._counts[key] >= min(2 + len(self._recent) // 50, 10)

    def learn(self, title_key: int, line_keys: Iterable[int]) -> None:
        """Count a report's lines, unless it repeats a title: a report filed ten times is no form."""
        if title_key in self._titles:
            return
        keys = frozenset(line_keys)
        self._recent.append((title_key, keys))
        self._titles.add(title_key)
        self._counts.update(keys)
        if len(self._recent) > MEMORY:
            old_title, old_keys = self._recent.popleft()
            self._titles.remove(old_title)
            for key in old_keys:
                self._counts[key] -= 1
                if not self._counts[key]:
                    del self._counts[key]
