"""This module reads a dump file as lines of text, and defines the errors that reading can raise."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TextIO

from adapters.tracker import TrackerError

LARGEST_REPORT = 32 << 20
"""A report may have this many characters, with its comments and history. Trackers allow some 65,000 in a comment."""
DEEPEST_NESTING = 100
CHUNK = 1 << 20
HEAD = 1 << 16


class DumpError(TrackerError):
    """A dump cannot be read. The message names the file, the line and the cause."""


class NotADump(DumpError):
    """The file holds no reports. Such a file is skipped if it is in a folder."""


class NotUtf8(DumpError):
    """The file is a dump in another encoding, or is not text."""


class Unreadable(ValueError):
    """A value in one report cannot be read. The caller adds the file and the line."""


def list_files(paths: Sequence[Path]) -> Iterator[tuple[Path, bool]]:
    """Each file comes with whether the user named it. Hidden files and folders within a folder are left out."""
    for path in paths:
        if path.is_dir():
            found = (each for each in sorted(path.rglob("*")) if each.is_file())
            yield from ((each, False) for each in found if "/." not in f"/{each.relative_to(path).as_posix()}")
        else:
            yield path, True


@contextmanager
def open_lines(path: Path, on_progress: Callable[[int], None] = lambda position: None) -> Iterator["Lines"]:
    """The file may be gzipped, whatever its name. `on_progress` gets the number of bytes read after each report."""
    try:
        with path.open("rb") as file:
            data = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            text = io.TextIOWrapper(data, "utf-8-sig", newline="")
            yield Lines(path, text, lambda characters: on_progress(file.tell() if file.seekable() else characters))
    except UnicodeDecodeError:
        raise NotUtf8(
            f"{path} is not UTF-8 text. Save it as UTF-8 (in Excel, as CSV UTF-8), and unpack any archive but gzip."
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        raise DumpError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from None


class Lines:
    """This yields a file's lines, a long one in pieces, and raises an error if one report exceeds `LARGEST_REPORT`."""

    def __init__(self, path: Path, file: TextIO, on_report: Callable[[int], None]) -> None:
        self.path = path
        self._on_report = on_report
        self.head = file.read(HEAD) + file.readline(CHUNK)
        """The format is recognised from this start of the file.

        It ends with a whole line, unless that exceeds `CHUNK`.
        """
        self.number = 0
        self._pieces = _split_safely(chain(io.StringIO(self.head, ""), iter(partial(file.readline, CHUNK), "")))
        self._size = self._read = 0
        self._ended = True

    def __iter__(self) -> Iterator[str]:
        for piece in self._pieces:
            self.number += self._ended
            self._ended = piece.endswith(("\n", "\r"))
            self._size += len(piece)
            if self._size > LARGEST_REPORT:
                raise self.error(f"one report is over the limit of {LARGEST_REPORT >> 20} million characters")
            yield piece

    def end_report(self) -> None:
        self._size, self._read = 0, self._read + self._size
        self._on_report(self._read)

    def check_depth(self, depth: int) -> None:
        if depth > DEEPEST_NESTING:
            raise self.error(f"nested more than {DEEPEST_NESTING} deep, which no tracker's export is")

    def error(self, cause: object, number: int | None = None) -> DumpError:
        return DumpError(f"{self.path}, line {number or self.number}: {cause}.")


def _split_safely(pieces: Iterable[str]) -> Iterator[str]:
    """Each piece of a long line is made to end where no escape or character reference is cut in two."""
    rest = ""
    for piece in pieces:
        piece, rest = rest + piece, ""
        if not piece.endswith(("\n", "\r")) and (end := max(piece.rfind(mark, -HEAD) for mark in ",>") + 1):
            piece, rest = piece[:end], piece[end:]
        yield piece
    if rest:
        yield rest
