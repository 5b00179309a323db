"""A checkpoint caches the loop's state. It is written atomically, never pickled, and ignored if damaged or stale.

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

LARGE_BYTES = 8 << 20
COMPARED_ROWS = 1 << 13
GROWTH = 1.25
"""A stored column has room to grow by this factor. Until it is used, that takes no disk or memory."""
UNREADABLE = (BadZipFile, EOFError, KeyError, NotImplementedError, OSError, TypeError, ValueError)


class Checkpoint:
    def __init__(self, database: Path, tracker: str) -> None:
        self.path = _path(database, tracker)
        self._large: dict[str, tuple[str, int]] = {}
        """This maps each large array's key in the snapshot to its file's suffix and its number of rows."""

    def load(self, signature: str) -> Any:
        if not self.path.exists():
            return None
        try:
            with self.path.open("rb") as stream, np.load(stream) as file:
                if str(file["signature"]) != signature:
                    log.info("The models learn again, because the settings or the stored history have changed")
                    return None
                self._large = json.loads(file["large"].tobytes())
                return json.loads(file["plain"].tobytes(), object_hook=lambda node: self._unpack(node, file))
        except UNREADABLE:
            log.warning("%s is unreadable and is rebuilt", self.path)
            self._large = {}
            return None

    def save(self, signature: str, snapshot: Any) -> None:
        arrays = dict(_arrays(snapshot, ""))
        keys = {id(array): key for key, array in arrays.items()}
        small = {key: _rows(array) for key, array in arrays.items() if _rows(array).nbytes < LARGE_BYTES}
        large = {key: self._store(key, array) for key, array in arrays.items() if key not in small}
        plain = json.dumps(snapshot, default=lambda array: {"": [keys[id(array)], isinstance(array, Rows)]})
        parts = (("plain", plain), ("large", json.dumps(large)))
        texts = {name: np.frombuffer(text.encode(), np.uint8) for name, text in parts}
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
                with suppress(PermissionError):  # Windows cannot delete a mapped file; a later save will.
                    path.unlink()

    def _unpack(self, node: dict[str, Any], file: Any) -> Any:
        if "" not in node:
            return node
        key, grows = node[""]
        if key in self._large:
            suffix, count = self._large[key]
            buffer = np.asarray(np.load(self._beside(suffix), mmap_mode="c"))
        else:
            count = len(buffer := file[key])
            if grows:  # Without spare rows, the first report would copy every column and fragment memory.
                rows, buffer = buffer, np.empty((int(count * GROWTH), *buffer.shape[1:]), buffer.dtype)
                buffer[:count] = rows
        return Rows(buffer, count) if grows else buffer[:count]

    def _store(self, key: str, array: Array | Rows) -> tuple[str, int]:
        values = _rows(array)
        suffix, count = self._large.get(key, ("", 0))
        if not (suffix and self._can_append(values, suffix, count)):
            suffix, count = self._new_file().suffix, 0
            shape = (int(len(values) * (GROWTH if isinstance(array, Rows) else 1)), *values.shape[1:])
            np.lib.format.open_memmap(self._beside(suffix), "w+", values.dtype, shape)
        if count < len(values):
            start = np.load(self._beside(suffix), mmap_mode="r").offset + values[:count].nbytes
            with self._beside(suffix).open("r+b") as file:  # A mapped write to a full disk would kill the process.
                file.seek(start)
                file.write(np.ascontiguousarray(values[count:]).view(np.uint8).data)
                file.flush()
                os.fsync(file.fileno())
        return suffix, len(values)

    def _can_append(self, values: Array, suffix: str, count: int) -> bool:
        """Return whether the file holds the first `count` of these rows, and has room for the rest."""
        with suppress(*UNREADABLE):
            stored = np.load(self._beside(suffix), mmap_mode="r")
            with self._beside(suffix).open("rb") as file:  # A mapped read would count as used memory.
                file.seek(stored.offset)
                blocks = (values[:count][row : row + COMPARED_ROWS].tobytes() for row in range(0, count, COMPARED_ROWS))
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


def _arrays(node: Any, key: str) -> Iterator[tuple[str, Array | Rows]]:
    """Yield each array in dicts and tuples, with its key. Lists may be long, and must hold only plain data."""
    if isinstance(node, np.ndarray | Rows):
        yield key, node
    elif isinstance(node, dict | tuple):
        for name, each in node.items() if isinstance(node, dict) else enumerate(node):
            yield from _arrays(each, f"{key}/{name}")
