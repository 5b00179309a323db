"""This module lays out a report's comments and changes in order, and finds the team's answer among them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from adapters.tracker import MARKER, Record
from bot.store.tracker_store import TrackerStore
from models.domain.events import TRIAGER, Change, Commented
from models.domain.reports import DAY, UNDATED

FIRST_SHOWN, LAST_SHOWN = 2, 8
"""A long thread shows this many posts at its start and its end. Those between are fetched when they are unfolded."""
ONE_VISIT, ONE_WRITE = 120, 2
"""A person's changes are one post with what they did up to 120 seconds before, or with a comment 2 seconds after."""
SHORTEST_ANSWER = 40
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
            gap = change.at - last.at if last and last.author == author else math.inf
            if not last or not gap <= ONE_VISIT or (is_comment and (last.comment or gap > ONE_WRITE)):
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
        """Return the team's comment nearest to the closing, or else its last that reads as an answer."""
        written = [(each, own_words(each.comment.text)) for each in self.posts if each.is_team and each.comment]
        closed_at = self.record.resolution.at if self.record.resolution else math.inf
        if closing := [each for each, text in written if text and abs(each.at - closed_at) <= DAY]:
            return min(closing, key=lambda each: abs(each.at - closed_at))
        earlier = [(each, text) for each, text in written if each.at < closed_at and not each.is_reporter]
        return next((each for each, text in earlier[::-1] if len(text) >= SHORTEST_ANSWER and "?" not in text), None)

    def _author(self, change: Change) -> str | None:
        if change.by == TRIAGER:
            return self._triagers.get(change.at) or "A triager"
        return change.by and self.store.mirror.login_of(change.by)

    @cached_property
    def _triagers(self) -> dict[float | None, str | None]:
        return {each.effect_at: each.approver for each in self.store.actions.decided_on(self.record.report.id)}


def own_words(comment: str) -> str:
    return "\n".join(line for line in comment.splitlines() if not line.startswith(TRACKERS_NOTE)).strip()
