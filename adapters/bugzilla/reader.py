"""This module adds comments, histories, attachments and people to search results, a batch at a time."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from adapters.bugzilla.attachments import is_public_text, may_have_any
from adapters.bugzilla.client import Client, read_halving
from adapters.bugzilla.comments import read_replies, restore_authors
from adapters.bugzilla.defaults import Defaults, Runs
from adapters.bugzilla.directory import Directory
from adapters.bugzilla.errors import Absent, Denied, LoginRequired, NoMethod, UnknownUser
from adapters.bugzilla.history import TRACKED, Json, Timeline, rewind
from adapters.bugzilla.records import MALFORMED, build_record, is_public, read_description
from adapters.bugzilla.resolutions import Resolutions
from adapters.bugzilla.visibility import Visibility
from adapters.tracker import LARGEST_ATTACHMENT, Record, Refused, TrackerError

log = logging.getLogger(__name__)

BATCH = 100
FIELDS = (
    "id",
    "groups",
    "creation_time",
    "last_change_time",
    "creator",
    "creator_detail",
    "assigned_to_detail",
    "dupe_of",
    "flags",
    *TRACKED,
)


@dataclass(slots=True)
class Batch:
    """Every bug that was asked for is in exactly one of these."""

    records: list[Record] = field(default_factory=list)
    hidden: list[int] = field(default_factory=list)
    malformed: list[int] = field(default_factory=list)


class Reader:
    """A reader reads the configured products as one account. It raises `Refused` if one is missing."""

    def __init__(self, client: Client, products: Sequence[str], resolutions: Resolutions, login: str | None) -> None:
        self.client = client
        self.login = login
        self.batches_read = 0
        self.runs: dict[int, Runs] = {}
        """The latest full scan leaves its runs of filings here, under the last id that it dealt with."""
        self.resolutions = resolutions
        self.directory = Directory(client)
        self.visibility = Visibility(client)
        found = client.read_products(products)
        self.defaults = Defaults(found)
        self.products = tuple(sorted(product["name"] for product in found))
        """The products are spelt as on the site."""
        known = {name.lower() for name in self.products}
        if missing := [name for name in products if name.lower() not in known]:
            raise Refused(
                f"Bugzilla at {client.site.root} shows no product {', '.join(map(repr, missing))}. "
                "Check the spelling, and that the bot's account may see it."
            )

    def refresh_defaults(self) -> None:
        self.defaults.update(self.client.read_products(self.products))

    def read(self, bugs: Sequence[Json], runs: Runs | None = None) -> Batch:
        """Complete up to `BATCH` bugs. Pass `runs` only if the bugs continue those runs with none skipped."""
        self.batches_read += bool(bugs)
        public = [bug["id"] for bug in bugs if is_public(bug)]
        comments, vanished = _read_each(self.client.read_comments, public)
        histories, vanished_later = _read_each(self.client.read_histories, [id for id in public if id not in vanished])
        readable = set(public) - vanished - vanished_later
        attachments, vanished_last = self._list_attachments([bug for bug in bugs if bug["id"] in readable], comments)
        readable -= vanished_last
        batch = Batch(hidden=[bug["id"] for bug in bugs if bug["id"] not in readable])
        bugs = [bug for bug in bugs if bug["id"] in readable]

        actors: set[str] = set()
        assignees: set[str] = set()
        for bug in bugs:
            with _skip_if_malformed(id := bug["id"], batch):
                timeline = self._learn_from(bug, histories[id], runs)
                authors = {login for _, login, _ in read_replies(comments[id])}
                if self.client.is_anonymous and (cut := {login for login in authors if "@" not in login}):
                    comments[id] = list(restore_authors(comments[id], timeline, bug.get("creator") or ""))
                    authors -= cut
                actors |= authors | {step.who for step in timeline.steps}
                assignees |= {step.before["assigned_to"] for step in timeline.steps if "assigned_to" in step.changed}
        bugs = [bug for bug in bugs if bug["id"] not in batch.malformed]
        self.directory.look_up(actors)
        self.directory.look_up(assignees)  # apart, since these may be former logins, and one of those fails a batch

        originals = {bug["dupe_of"] for bug in bugs if isinstance(bug.get("dupe_of"), int)}
        linkable = [*readable, *self.visibility.select(originals - readable, confirm=False), None]
        for bug in bugs:
            with _skip_if_malformed(id := bug["id"], batch):
                shown = bug if bug.get("dupe_of") in linkable else {**bug, "dupe_of": None}
                batch.records.append(self._build(shown, comments[id], histories[id], attachments.get(id) or ()))
        return batch

    def _list_attachments(self, bugs: Sequence[Json], comments: dict[int, Any]) -> tuple[dict[int, Any], set[int]]:
        """A site that closes this part of its API is read without attachments."""
        ids = []
        for bug in bugs:
            with suppress(*MALFORMED):  # reported when its record is built
                if may_have_any(bug, comments[bug["id"]]):
                    ids.append(bug["id"])
        try:
            return _read_each(self.client.list_attachments, ids)
        except (Denied, LoginRequired, NoMethod):
            return {}, set()

    def _learn_from(self, bug: Json, history: Sequence[Json], runs: Runs | None) -> Timeline:
        timeline = rewind(bug, history)
        self.directory.note(bug)
        self.defaults.remember(timeline)
        if runs is not None:
            self.defaults.infer(timeline, bug.get("creator") or "", runs)
        return timeline

    def _build(
        self, bug: Json, comments: Sequence[Json], history: Sequence[Json], attachments: Sequence[Json]
    ) -> Record:
        record = build_record(
            bug,
            read_description(comments),
            history,
            comments,
            attachments=attachments,
            accounts=self.directory.accounts,
            actors_by_login=bool(self.directory.hidden),  # `accounts` then depends on which bugs were read before
            own_login=self.login,
            defaults=self.defaults,
            resolutions=self.resolutions,
            root=self.client.site.root,
        )
        return replace(record, locked=bug["product"] not in self.products)


def _read_each(read: Callable[[Sequence[int]], dict[int, Any]], ids: Sequence[int]) -> tuple[dict[int, Any], set[int]]:
    """Return what `read` gives for each bug, and the bugs that have vanished since the search."""
    replies = read_halving(Absent, lambda batch: (batch, read(batch)), ids)
    answered = {id for batch, _ in replies for id in batch}
    return {id: value for _, reply in replies for id, value in reply.items()}, set(ids) - answered


@contextmanager
def _skip_if_malformed(id: int, batch: Batch) -> Iterator[None]:
    try:
        yield
    except TrackerError:
        raise
    except Exception as error:  # its message may quote the bug
        log.warning("Skipped bug %s: Bugzilla's data for it is malformed (%s)", id, type(error).__name__)
        batch.malformed.append(id)


def read_attachment_text(reader: Reader, id: int, key: int) -> str | None:
    """Read it anonymously. On a login-only site our account reads it, and may see more than others do."""
    try:
        attachment = _read_attachment(reader.visibility.public, key)
    except LoginRequired:
        attachment = _read_attachment(reader.client, key) if reader.visibility.select([id]) else None
    if not (attachment and attachment.get("bug_id") == id and is_public_text(attachment)):
        return None
    data: bytes = attachment["data"]
    return data.decode("utf-8", "replace") if 0 < len(data) <= LARGEST_ATTACHMENT and b"\0" not in data else None


def _read_attachment(client: Client, key: int) -> Json | None:
    try:
        return client.read_attachment(key)
    except (Absent, UnknownUser):  # a private attachment has the error code of a hidden account
        return None
