"""This module learns which lines come from the tracker's form, and are not the reporter's words."""

import re
from collections import Counter, OrderedDict
from collections.abc import Iterable
from typing import Any
from zlib import crc32

from models.domain.reports import ReportId
from models.state.snapshots import Stateful

MEMORY = 3000
"""Only this many of the latest reports count, so a form that fell out of use is forgotten."""

_NOISE = re.compile(r"[\W\d_]+")
_ASCII_NOISE = bytes(code for code in range(128) if not chr(code).isalpha())


def line_key(line: str) -> int:
    """Return a key that ignores the line's numbers, punctuation and letter case."""
    letters = line if line.isascii() else _NOISE.sub("", line)
    return crc32(letters.casefold().encode(errors="replace").translate(None, _ASCII_NOISE))


class Boilerplate(Stateful):
    """A line is boilerplate once enough recent reports with different titles have had it."""

    def __init__(self) -> None:
        self._recent: OrderedDict[ReportId, tuple[int, list[int]]] = OrderedDict()
        self._titles: set[int] = set()
        self._counts: Counter[int] = Counter()

    def is_boilerplate(self, key: int) -> bool:
        return self._counts[key] >= min(2 + len(self._recent) // 50, 10)

    def learn(self, id: ReportId, title_key: int, line_keys: Iterable[int]) -> None:
        """Count a report's lines unless its title is a repeat, since a report filed ten times is not a form."""
        if title_key in self._titles:
            return
        self._recent[id] = title_key, (keys := sorted(set(line_keys)))
        self._titles.add(title_key)
        self._counts.update(keys)
        if len(self._recent) > MEMORY:
            self.forget(next(iter(self._recent)))

    def forget(self, id: ReportId) -> None:
        if id in self._recent:
            title_key, keys = self._recent.pop(id)
            self._titles.remove(title_key)
            for key in keys:
                self._counts[key] -= 1
                if not self._counts[key]:
                    del self._counts[key]

    def snapshot(self) -> Any:
        return [[id, *keys] for id, keys in self._recent.items()]

    def restore(self, state: Any) -> None:
        for entry in state:
            self.learn(*entry)
