"""This module lays out a report's comments and changes in order, and finds the team's answer among them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from adapters.tracker import MARKER, Record
from bot.store.tracker_store import TrackerStore
from models.domain.events import TRIAGER, Change, Commented
from models.domain.reports import DAY, UNDATED

FIRST_SHOWN, LAST_SHOWN = 2, 8
"""A long thread shows this many posts at its start and its end. Those between are fetched when they are unfolded."""
ONE_VISIT = 120
"""What one person does within this many seconds is one post."""
TRACKERS_NOTE = "*** "
"""Bugzilla starts its own notes about duplicates with this."""


@dataclass(slots=True)
class Post:
    """A post is what one person wrote and changed at one time."""

    at: float
    author: str | None
    """This is a login or a triager's name. A bot has none."""
    is_team: bool
    is_reporter: bool
    comment: Commented | None = None
    changes: list[Change] = field(default_factory=list)

    @property
    def is_dated(self) -> bool:
        return self.at != UNDATED


class Thread:
    def __init__(self, store: TrackerStore, record: Record, is_member: Callable[[str | None], bool]) -> None:
        self.store, self.record, self._is_member = store, record, is_member

    @cached_property
    def posts(self) -> list[Post]:
        """The bot's own comment, whose text the thread does not store, is left out."""
        posts: list[Post] = []
        for change in self.store.mirror.with_thread(self.record).changes:
            is_comment = isinstance(change, Commented)
            if isinstance(change, Commented) and change.by is None and (not change.text or MARKER in change.text):
                continue
            author, last = self._author(change), posts[-1] if posts else None
            if not last or last.author != author or change.at > last.at + ONE_VISIT or (is_comment and last.comment):
                is_reporter = change.by is not None and change.by == self.record.report.reporter
                posts.append(last := Post(change.at, author, self._is_member(change.by), is_reporter))
            if isinstance(change, Commented):
                last.comment = change
            else:
                last.changes.append(change)
        return posts

    @cached_property
    def latest(self) -> Post | None:
        """Return the last comment by a person."""
        return next((each for each in reversed(self.posts) if each.author and each.comment and each.is_dated), None)

    def split(self) -> tuple[list[Post], list[Post], list[Post]]:
        """Return the first posts, those that are folded, and the last."""
        posts = self.posts
        if len(posts) <= FIRST_SHOWN + LAST_SHOWN + 2:
            return posts, [], []
        return posts[:FIRST_SHOWN], posts[FIRST_SHOWN:-LAST_SHOWN], posts[-LAST_SHOWN:]

    @cached_property
    def answer(self) -> Post | None:
        """Return the team's last word: the comment nearest to the closing, or the latest while the report is open."""
        written = [each for each in self.posts if each.is_team and each.comment and own_words(each.comment.text)]
        if (closing := self.record.resolution) is None or closing.at == UNDATED:
            return written[-1] if written else None
        timely = (each for each in written if each.at <= closing.at + DAY)
        return min(timely, key=lambda each: abs(each.at - closing.at), default=None)

    def _author(self, change: Change) -> str | None:
        if change.by == TRIAGER:
            return self._triagers.get(change.at) or "A triager"
        return change.by and self.store.mirror.login_of(change.by)

    @cached_property
    def _triagers(self) -> dict[float | None, str | None]:
        return {each.effect_at: each.approver for each in self.store.actions.decided_on(self.record.report.id)}


def own_words(comment: str) -> str:
    return "\n".join(line for line in comment.splitlines() if not line.startswith(TRACKERS_NOTE)).strip()
