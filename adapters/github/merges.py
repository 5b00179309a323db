"""The issue listing also holds merged pull requests, so they cost no request of their own."""

import logging
from collections.abc import Iterable
from typing import Any

from adapters.github.fields import dig, read_human, read_number, read_text, read_time
from models.domain.events import Merged
from models.domain.reports import Person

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
            merges.append(Merged(at, str(number), author.key if author else None, title, body))
    return tuple(merges), tuple(authors.values())
