"""Output goes to a scratch file first, so that a failure leaves the old file as it was."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from glob import escape
from pathlib import Path

from bot.common.errors import UserError


def protect(inputs: Iterable[Path | None], outputs: Mapping[str, Path | None]) -> None:
    """Refuse outputs, given by option, that would overwrite an input or each other, or lie in an input folder."""
    taken = {path.resolve() for path in inputs if path and (path.is_file() or path.is_dir())}
    for option, path in outputs.items():
        if path and (path.resolve() in taken or (path.is_file() and taken.intersection(path.resolve().parents))):
            raise UserError(f"{option} would overwrite {path}, which is in use. Choose another file.")
        if path:
            taken.add(path.resolve())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file that replaces `path` only if all goes well. A device is written to directly."""
    if path.exists() and not path.is_file():
        yield path
        return
    if not path.absolute().parent.is_dir():
        raise UserError(f"The folder {path.parent} does not exist. Create it, or choose another.")
    with tempfile.TemporaryDirectory(prefix=".triagist-", dir=path.resolve().parent) as folder:
        scratch = Path(folder) / path.name
        yield scratch
        scratch.replace(path.resolve())


@contextmanager
def replacing_with_companions(database: Path) -> Iterator[Path]:
    """Replace a database in the same way, together with its cache and checkpoints."""
    with replacing(database) as scratch:
        yield scratch
        database = database.resolve()
        for old in database.parent.glob(f"{escape(database.name)}.checkpoint-*"):
            old.unlink()
        for new in scratch.parent.glob(f"{escape(scratch.name)}.*"):
            new.replace(database.with_name(database.name + new.name.removeprefix(scratch.name)))
