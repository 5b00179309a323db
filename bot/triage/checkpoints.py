"""A snapshot on disk. It is a cache: written atomically, never pickled, and ignored if anything about it is amiss.

One file holds the plain data and the small arrays. Each large array has a file of its own, which is mapped and not
read. Such a file is only ever added to; an array that changed otherwise gets a new one, and the old is deleted.
"""

import hashlib
import json
import logging
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import suppress
from glob import escape
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from models.state.arrays import Array, Rows

log = logging.getLogger(__name__)

LARGE = 8 << 20
BLOCK = 1 << 13
"""Rows that are compared at a time."""
ROOM = 1.25
"""A stored column has room to grow by this factor. Until it is used, that takes no disk or memory."""
UNREADABLE = (BadZipFile, EOFError, KeyError, NotImplementedError, OSError, TypeError, ValueError)


class Checkpoint:
    def __init__(self, database: Path, tracker: str) -> None:
        self.path = _path(database, tracker)
        self._large: dict[str, tuple[str, int]] = {}
        """The file and the number of rows of each large array in the checkpoint, by its place in the snapshot."""

    def load(self, signature: str) -> Any:
        """The snapshot that was saved under this signature, or None."""
        if not self.path.exists():
            return None
        try:
            with self.path.open("rb") as stream, np.load(stream) as file:
                if str(file["signature"]) != signature:
                    log.info("The checkpoint was made with other settings or another log, and is rebuilt")
                    return None
                self._large = json.loads(file["large"].tobytes())
                return json.loads(file["plain"].tobytes(), object_hook=lambda node: self._unpack(node, file))
        except UNREADABLE:
            log.warning("%s is unreadable and is rebuilt", self.path)
            self._large = {}
            return None

    def save(self, signature: str, snapshot: Any) -> None:
        arrays = dict(_arrays(snapshot, ""))
        places = {id(array): place for place, array in arrays.items()}
        small = {place: _rows(array) for place, array in arrays.items() if _rows(array).nbytes < LARGE}
        large = {place: self._store(place, array) for place, array in arrays.items() if place not in small}
        plain = json.dumps(snapshot, default=lambda array: {"": [places[id(array)], isinstance(array, Rows)]})
        texts = {
            name: np.frombuffer(text.encode(), np.uint8)
            for name, text in (("plain", plain), ("large", json.dumps(large)))
        }
        with (scratch := self._new_file()).open("wb") as file:
            np.savez(file, allow_pickle=False, signature=np.array(signature), **texts, **small)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(self.path)
        self._large = large
        self._delete_all_but({name for name, _ in large.values()})

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)
        self._large = {}
        self._delete_all_but(set())

    def _delete_all_but(self, kept: set[str]) -> None:
        for path in self.path.parent.glob(f"{escape(self.path.name)}.*"):
            if path.suffix not in kept:
                with suppress(PermissionError):  # Windows, while it is mapped; it goes at a later save
                    path.unlink()

    def _unpack(self, node: dict[str, Any], file: Any) -> Any:
        if "" not in node:
            return node
        place, grows = node[""]
        if place in self._large:
            suffix, count = self._large[place]
            buffer = np.asarray(np.load(self._beside(suffix), mmap_mode="c"))
        else:
            count = len(buffer := file[place])
            if grows:  # or every column would be copied at the first report, and leave a hole in memory
                rows, buffer = buffer, np.empty((int(count * ROOM), *buffer.shape[1:]), buffer.dtype)
                buffer[:count] = rows
        return Rows(buffer, count) if grows else buffer[:count]

    def _store(self, place: str, array: Array | Rows) -> tuple[str, int]:
        values = _rows(array)
        suffix, count = self._large.get(place, ("", 0))
        if not (suffix and self._is_start_of(values, suffix, count)):
            suffix, count = self._new_file().suffix, 0
            shape = (int(len(values) * (ROOM if isinstance(array, Rows) else 1)), *values.shape[1:])
            np.lib.format.open_memmap(self._beside(suffix), "w+", values.dtype, shape)
        if count < len(values):
            start = np.load(self._beside(suffix), mmap_mode="r").offset + values[:count].nbytes
            with self._beside(suffix).open("r+b") as file:  # through a mapping, a full disk would kill the process
                file.seek(start)
                file.write(np.ascontiguousarray(values[count:]).view(np.uint8).data)
                file.flush()
                os.fsync(file.fileno())
        return suffix, len(values)

    def _is_start_of(self, values: Array, suffix: str, count: int) -> bool:
        """Whether the file's rows are the first of these, with room for the rest."""
        with suppress(*UNREADABLE):
            stored = np.load(self._beside(suffix), mmap_mode="r")
            with self._beside(suffix).open("rb") as file:  # through the mapping, all of it would count as memory
                file.seek(stored.offset)
                blocks = (values[start : min(start + BLOCK, count)].tobytes() for start in range(0, count, BLOCK))
                return count <= len(values) <= len(stored) and all(file.read(len(each)) == each for each in blocks)
        return False

    def _new_file(self) -> Path:
        (path := self._beside(f".{secrets.token_hex(4)}")).touch(0o600)
        return path

    def _beside(self, suffix: str) -> Path:
        return self.path.with_name(self.path.name + suffix)


def delete_strays(database: Path, trackers: Iterable[str]) -> None:
    """Delete the checkpoint files that belong to none of these trackers, since no purge would reach them."""
    owned = tuple(_path(database, tracker).name for tracker in trackers)
    for path in database.parent.glob(f"{escape(database.name)}.checkpoint-*"):
        if not path.name.startswith(owned):
            path.unlink()


def _path(database: Path, tracker: str) -> Path:
    return database.with_name(f"{database.name}.checkpoint-{hashlib.sha256(tracker.encode()).hexdigest()[:32]}")


def _rows(array: Array | Rows) -> Array:
    return array.buffer[: array.count] if isinstance(array, Rows) else array


def _arrays(node: Any, place: str) -> Iterator[tuple[str, Array | Rows]]:
    """Arrays lie in dicts and tuples. Lists, which may be long, hold only plain data."""
    if isinstance(node, np.ndarray | Rows):
        yield place, node
    elif isinstance(node, dict | tuple):
        for name, each in node.items() if isinstance(node, dict) else enumerate(node):
            yield from _arrays(each, f"{place}/{name}")
