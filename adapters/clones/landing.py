"""This module turns commits into merged changes, each dated by when it reached the main branch."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from adapters.clones.commits import Commit
from models.domain.changes import mentions, title_name
from models.domain.events import Merged

LATER_COMMITS = 20
"""A commit that is dated after this many of its successors had a wrong clock, and takes the latest of their times."""
REBASE_SECONDS = 2

FindAuthor = Callable[[Sequence[str]], str | None]
"""Calling this with a commit's addresses returns the key of an account."""


@dataclass(frozen=True, slots=True)
class Landed:
    change: Merged
    names: frozenset[str]
    """A pull request that brought this commit has one of these hashes, numbers or titles."""


def land(commits: Iterable[Commit], tip: str, find_author: FindAuthor, since: float, now: float) -> Iterator[Landed]:
    """Yield the changes oldest first, with times from `since` to `now`. A branch's commits land with their merge."""
    left = {each.hash: each for each in commits}
    main = _take_line(left, tip)
    times, at = [min(each.committed_at, now) for each in main], since
    for place, (commit, last) in enumerate(zip(main, _last_of_rebases(main), strict=True)):
        later = times[place + 1 : place + 1 + LATER_COMMITS]
        at = max(at, min(times[place], max(later)) if len(later) == LATER_COMMITS else times[place])
        brought = list(_take_branches(left, commit))
        for each, merge in brought:
            if len(each.parents) < 2:
                yield Landed(_to_change(each, at, find_author(each.addresses)), _names(each, merge, commit))
        if len(commit.parents) < 2:
            yield Landed(_to_change(commit, at, find_author(commit.addresses)), _names(commit) | {last.hash})
        elif _named_by([commit]) - _named_by(each for each, _ in brought):
            writer = next((each for each, _ in reversed(brought) if len(each.parents) < 2), commit)
            yield Landed(_to_change(commit, at, find_author(writer.addresses)), _names(commit))


def _take_line(left: dict[str, Commit], hash: str) -> list[Commit]:
    """Remove a commit and its first parents, as far as they are left. Return them oldest first."""
    line = []
    while commit := left.pop(hash, None):
        line.append(commit)
        hash = commit.parents[0] if commit.parents else ""
    return line[::-1]


def _take_branches(left: dict[str, Commit], merge: Commit) -> Iterator[tuple[Commit, Commit]]:
    """Remove what a merge brought. Yield each commit with the nearest merge, which may be on the branch."""
    merges = [merge]
    while merges:
        merge = merges.pop()
        line = [each for parent in merge.parents[1:] for each in _take_line(left, parent)]
        yield from ((each, merge) for each in line)
        merges += [each for each in reversed(line) if len(each.parents) > 1]


def _last_of_rebases(main: Sequence[Commit]) -> list[Commit]:
    """Return for each commit the last one that was rebased with it. GitHub gives that as a pull request's commit."""
    lasts = list(main)
    for place in reversed(range(len(main) - 1)):
        commit, following = main[place : place + 2]
        is_together = abs(following.committed_at - commit.committed_at) <= REBASE_SECONDS
        is_rebased = commit.written_at < commit.committed_at - REBASE_SECONDS and len(following.parents) == 1
        if is_together and is_rebased and commit.addresses == following.addresses:
            lasts[place] = lasts[place + 1]
    return lasts


def _named_by(commits: Iterable[Commit]) -> set[tuple[object, ...]]:
    """A merge is a change of its own only if it says something of a report that its commits do not."""
    return {each for commit in commits for each in mentions(_to_change(commit, 0, None))}


def _names(commit: Commit, *merges: Commit) -> frozenset[str]:
    names = (name for each in (commit, *merges) for name in (each.hash, each.number, title_name(each.title)))
    return frozenset(filter(None, names))


def _to_change(commit: Commit, at: float, author: str | None) -> Merged:
    return Merged(at, commit.hash, author, commit.title, commit.body, commit.hash, commit.paths, is_from_clone=True)
