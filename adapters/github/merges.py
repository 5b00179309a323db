"""The issue listing also holds merged pull requests, though not their commits."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from adapters.github.fields import Json, dig, read_human, read_number, read_text, read_time
from adapters.github.queries import write_commit_query
from adapters.tracker import Unavailable
from models.domain.events import Merged
from models.domain.reports import Person

if TYPE_CHECKING:
    from adapters.github.graph import Graph

log = logging.getLogger(__name__)


def read_merges(items: Iterable[Any]) -> tuple[tuple[Merged, ...], tuple[Person, ...]]:
    merges, authors = [], {}
    for item in items:
        number = read_number(dig(item, "number"))
        try:
            at = read_time(item["pull_request"], "merged_at") if dig(item, "pull_request", "merged_at") else None
        except ValueError:
            log.warning("Skipped pull request %s, whose time of merging could not be read.", number)
            continue
        if number and at is not None:
            if author := read_human(item.get("user")):
                authors[author.key] = author
            title, body = read_text(item.get("title")), read_text(item.get("body"))
            merges.append(Merged(at, str(number), author.key if author else None, title, body, _read_commit(item)))
    return tuple(merges), tuple(authors.values())


def add_commits(merges: Sequence[Merged], graph: "Graph | None", repository: str) -> tuple[Merged, ...]:
    """Ask for the commits in one query. A change is of use without its commit, so a failure loses only that."""
    found: Json = {}
    if graph and merges:
        with suppress(Unavailable):
            found = graph.ask(repository, write_commit_query(each.id for each in merges))[0]
    return tuple(replace(each, commit=_read_commit(dig(found, "repository", f"p{each.id}"))) for each in merges)


def _read_commit(pull: Any) -> str:
    """GraphQL and `gh pr list` spell it one way, and REST's listing of pull requests another."""
    return read_text(dig(pull, "mergeCommit", "oid") or dig(pull, "merge_commit_sha")).lower()
