"""This module runs git on a clone. It only reads, and git may start no other program and open no connection."""

import os
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

TIMEOUT = 1200
"""Git is ended after this many seconds, since a network drive can hang."""
_SETTINGS = ("core.fsmonitor=false", f"core.hooksPath={os.devnull}", "log.showRoot=false", "log.showSignature=false")
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
"""A partial clone would otherwise fetch what it lacks."""


class CloneError(Exception):
    """The message says, in one line, why a clone cannot be read and what to do next."""


@dataclass(frozen=True, slots=True)
class Tip:
    """This is the latest commit of a clone's main branch."""

    hash: str
    is_shallow: bool


def is_bare(path: Path) -> bool:
    return (path / "HEAD").is_file() and (path / "objects").is_dir()


def is_repository(path: Path) -> bool:
    """A folder inside a repository does not count."""
    return (path / ".git").exists() or is_bare(path)


@dataclass(frozen=True, slots=True)
class Git:
    path: Path

    def find_tip(self, branch: str | None) -> Tip:
        """A fetch moves only the remote's branches, so they come first. What is checked out may be anyone's work."""
        self._check_folder()
        usual = () if is_bare(self.path) else ("refs/heads/main", "refs/heads/master")
        names = (f"refs/remotes/origin/{branch}", branch) if branch else ("refs/remotes/origin/HEAD", *usual, "HEAD")
        if not (hash := self._resolve(*(f"{name}^{{commit}}" for name in names))):
            lack = f"no branch {branch}. Correct `branch`" if branch else "no commits. Fetch them, or name a `branch`"
            raise CloneError(f"The clone {self.path} has {lack}.")
        return Tip(hash, self._ask("rev-parse", "--is-shallow-repository") == "true")

    def find_mailmap(self, tip: str) -> str:
        """Return the hash of the commit's .mailmap, or "" if it has none or a partial clone lacks that file."""
        try:
            return self._resolve(f"{tip}:.mailmap")
        except CloneError:
            return ""

    def _resolve(self, *names: str) -> str:
        """Return the hash of the first of these objects that exists, or ""."""
        lines = self._ask("cat-file", "--batch-check=%(objectname)", text="".join(f"{name}\n" for name in names))
        return next((line for line in lines.splitlines() if " " not in line), "")

    def is_ancestor(self, old: str, new: str) -> bool:
        return bool(self._resolve(old)) and not self._ask("rev-list", "--max-count=1", old, f"^{new}", "--")

    def stream(self, *arguments: str) -> Iterator[str]:
        """Yield the fields of an output that ends each with a null character."""
        with self._running(arguments, "") as output:
            rest: list[bytes] = []
            for chunk in iter(partial(output.read, 1 << 16), b""):
                *fields, last = chunk.split(b"\0")
                for field in fields:
                    yield b"".join([*rest, field]).decode(errors="replace")
                    rest = []
                rest.append(last)

    def _check_folder(self) -> None:
        try:
            if not self.path.exists():
                raise CloneError(f"The clone {self.path} does not exist. Clone it there, or correct `clones`.")
            if not is_repository(self.path):
                raise CloneError(f"{self.path} is no git repository. Name the top folder of a clone in `clones`.")
        except OSError as error:
            raise CloneError(
                f"The clone {self.path} cannot be opened: {error.strerror}. Let this user read it."
            ) from None

    def _ask(self, *arguments: str, text: str = "") -> str:
        with self._running(arguments, text) as output:
            return output.read().decode(errors="replace").strip()

    @contextmanager
    def _running(self, arguments: tuple[str, ...], text: str) -> Iterator[IO[bytes]]:
        """Naming the git folder keeps git from looking in parent folders, and lets it read another user's clone."""
        folder = "." if is_bare(self.path) else ".git"
        settings = [part for each in _SETTINGS for part in ("-c", each)]
        environment = {name: os.environ[name] for name in ("PATH", "HOME", "SYSTEMROOT") if name in os.environ}
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
            given.write(text.encode())
            given.seek(0)
            try:
                command = ["git", "--no-pager", f"--git-dir={folder}", *settings, *arguments]
                process = subprocess.Popen(
                    command,
                    stdin=given,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    cwd=self.path,
                    env=environment | _ENVIRONMENT,
                )
            except OSError as error:
                raise CloneError(
                    f"The clone {self.path} cannot be read, since git cannot be run: {error.strerror}. Install git."
                ) from None
            timer = threading.Timer(TIMEOUT, process.kill)
            timer.daemon = True
            timer.start()
            try:
                with process:
                    assert process.stdout
                    yield process.stdout
            finally:
                timer.cancel()
            if process.returncode:
                errors.seek(0)
                said = errors.read().decode(errors="replace").strip().splitlines() or ["it was ended"]
                raise CloneError(f"Git cannot read the clone {self.path}: {said[-1][:200]}. Clone it again, in full.")
