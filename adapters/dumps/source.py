"""One dump file as text, and what can be wrong with it."""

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
"""Characters, with its comments and history. Trackers allow some 65,000 in a comment."""
DEEPEST = 100
CHUNK = 1 << 20
HEAD = 1 << 16


class DumpError(TrackerError):
    """A dump cannot be read. The message names the file, the line and the cause."""


class NotADump(DumpError):
    """The file holds no reports at all. In a folder, it is passed over."""


class NotUtf8(DumpError):
    """It may be a dump in another encoding, or no text at all."""


class Unreadable(ValueError):
    """Something in one report cannot be read. The caller knows where it is."""


def list_files(paths: Sequence[Path]) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether it was named itself. Hidden files and folders within a folder are left out."""
    for path in paths:
        if path.is_dir():
            found = (each for each in sorted(path.rglob("*")) if each.is_file())
            yield from ((each, False) for each in found if "/." not in f"/{each.relative_to(path).as_posix()}")
        else:
            yield path, True


@contextmanager
def open_lines(path: Path, tell: Callable[[int], None] = lambda place: None) -> Iterator["Lines"]:
    """Plain or gzipped, whatever it is called. After each report it tells how many of the file's bytes are read."""
    try:
        with path.open("rb") as file:
            data = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            text = io.TextIOWrapper(data, "utf-8-sig", newline="")
            yield Lines(path, text, lambda characters: tell(file.tell() if file.seekable() else characters))
    except UnicodeDecodeError:
        raise NotUtf8(
            f"{path} is not UTF-8 text. Save it as UTF-8 (in Excel, as CSV UTF-8), and unpack any archive but gzip."
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        raise DumpError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from None


class Lines:
    """A file's lines with their numbers; a long one comes in pieces. No more than one report's worth is let through."""

    def __init__(self, path: Path, file: TextIO, on_report: Callable[[int], None]) -> None:
        self.path = path
        self._on_report = on_report
        self.head = file.read(HEAD) + file.readline(CHUNK)
        """The start of the file, to tell its format by. It ends with a whole line, unless that is enormous."""
        self.number = 0
        self._pieces = _recut(chain(io.StringIO(self.head, ""), iter(partial(file.readline, CHUNK), "")))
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
        if depth > DEEPEST:
            raise self.error(f"nested more than {DEEPEST} deep, which no tracker's export is")

    def error(self, cause: object, number: int | None = None) -> DumpError:
        return DumpError(f"{self.path}, line {number or self.number}: {cause}.")


def _recut(pieces: Iterable[str]) -> Iterator[str]:
    """Ends each piece of a long line where no escape or character reference is cut in two."""
    rest = ""
    for piece in pieces:
        piece, rest = rest + piece, ""
        if not piece.endswith(("\n", "\r")) and (end := max(piece.rfind(mark, -HEAD) for mark in ",>") + 1):
            piece, rest = piece[:end], piece[end:]
        yield piece
    if rest:
        yield rest
