"""Files that are written aside, so that a failure leaves what was there before."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from bot.errors import UserError
from bot.store.cache import CacheFile, cache_path
from bot.store.database import Store
from bot.store.desk import Desk


def protect(inputs: Iterable[Path | None], outputs: Mapping[str, Path | None]) -> None:
    """Refuse outputs, given by option, that would overwrite an input or each other, or lie in an input folder."""
    taken = {path.resolve() for path in inputs if path and (path.is_file() or path.is_dir())}
    for option, path in outputs.items():
        if path and (path.resolve() in taken or (path.is_file() and taken.intersection(path.resolve().parents))):
            raise UserError(f"{option} would overwrite {path}, which is in use. Choose another file.")
        taken |= {path.resolve()} if path else set()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that takes the place of `path` only if all goes well. A device is written to directly."""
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
def replay_desk(name: str, keep: Path | None = None) -> Iterator[Desk]:
    """An empty desk. If it is to be kept it has a cache too, so that its site can rank."""
    with ExitStack() as stack:
        cache = None
        if keep:
            path = stack.enter_context(replacing(keep))
            cache = stack.enter_context(closing(CacheFile(stack.enter_context(replacing(cache_path(keep))))))
        else:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="triagist-"))) / "replay.db"
        yield Desk(stack.enter_context(closing(Store(path, create=True))), "1", cache, name)
