"""This module reads commits from git's log."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile

from adapters.clones.git import Git

MOST_COMMITS = 100_000
"""Only this many of a clone's latest commits are read."""
LONGEST_MESSAGE, MOST_PATHS = 2300, 40
GITHUB = "noreply@github.com"

_FIELDS = ("%H", "%P", "%at", "%ct", "%aE", "%ae", "%ce", "%B")
_OPTIONS = (
    *("-z", "--name-only", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-relative", "--no-color"),
    *("--no-notes", "--encoding=UTF-8", f"--max-count={MOST_COMMITS}", f"--format=%x00{'%x00'.join(_FIELDS)}"),
)
_TRAILER = re.compile(r"^(?:[\w-]{1,40}-by|git-svn-id|change-id):.*$\n?", re.IGNORECASE | re.MULTILINE)
_ADDRESS = re.compile(
    r"<[^\s<>@]{1,100}@[^\s<>]{1,100}>|(?<![\w.+-])[\w.+-]{1,64}@(?:[\w-]{1,63}\.){1,8}[a-z]{2,}\b", re.I
)
_MERGE = re.compile(r"Merge pull request #(\d{1,9})\b.*")
_SQUASH = re.compile(r"\((?:#|GH-)(\d{1,9})\)$")


@dataclass(frozen=True, slots=True)
class Commit:
    hash: str
    parents: tuple[str, ...]
    written_at: int
    committed_at: int
    addresses: tuple[str, str]
    """These are the author's address as .mailmap corrects it, and as it was written. Neither is ever stored."""
    title: str
    body: str
    number: str
    """This is the number of the pull request that the title names, or ""."""
    paths: tuple[str, ...]


def read_commits(git: Git, tip: str, after: str | None) -> Iterator[Commit]:
    """Yield the commits that `tip` has and `after` lacks. An empty field starts each, since no path is empty."""
    revisions = [tip, f"^{after}"] if after else [tip]
    fields = git.stream("-c", f"mailmap.blob={git.find_mailmap(tip)}", "log", *_OPTIONS, *revisions, "--")
    next(fields, None)
    while len(head := list(islice(fields, len(_FIELDS)))) == len(_FIELDS):
        hash, parents, written_at, committed_at, mapped, address, committer, message = head
        paths = tuple(path.removeprefix("\n") for path in takewhile(bool, fields))[:MOST_PATHS]
        title, body, number = _read_message(_without_addresses(message, address), committer == GITHUB)
        times = (int(each) if each.isdecimal() else 0 for each in (written_at, committed_at))
        yield Commit(
            hash, tuple(parents.split()), next(times), next(times), (mapped, address), title, body, number, paths
        )


def _without_addresses(message: str, author: str) -> str:
    """Lines such as "Signed-off-by" go whole, since they say nothing of the change."""
    message = _TRAILER.sub("", message.replace(author, "…") if "@" in author else message)[: 2 * LONGEST_MESSAGE]
    return (_ADDRESS.sub("…", message) if "@" in message else message)[:LONGEST_MESSAGE]


def _read_message(message: str, is_by_github: bool) -> tuple[str, str, str]:
    """Return the title, body and pull request. A number that GitHub added is respelt, so that it names no bug."""
    title, _, body = (part.strip() for part in message.strip().partition("\n"))
    if merge := _MERGE.fullmatch(title):
        title, _, body = (part.strip() for part in body.partition("\n"))
        return f"{title} (PR {merge[1]})".strip(), body, merge[1]
    squash = _SQUASH.search(title)
    if squash and is_by_github:
        title = f"{title[: squash.start()]}(PR {squash[1]})"
    return title, body, squash[1] if squash else ""
