"""This module keeps the event log in step with a tracker's local git clones. A clone's trouble stops nothing else."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2s

from adapters.clones.authors import Authors
from adapters.clones.commits import read_commits
from adapters.clones.git import CloneError, Git, Tip
from adapters.clones.landing import Landed, land
from adapters.settings import Clone
from bot.common.plurals import counted
from bot.store.problems import Problem
from bot.store.reports.clones import CloneState
from bot.store.tracker_store import TrackerStore
from models.domain.reports import DAY

log = logging.getLogger(__name__)

SUBJECT = "clone "
AT_ONCE = 500
"""One transaction stores this many commits."""
MANY_LATE, LATE = 100, 7 * DAY
"""The log is put in order if a poll brings this many commits that landed this long before the last one."""
SHALLOW = "The clone {} is shallow, so its older commits are missing. Run `git fetch --unshallow` in it."
REWRITTEN = "The history of the clone {} was rewritten. The bot drops the commits that are no longer on its branch."


def find_warnings(clone: Clone, tip: Tip, state: CloneState | None, now: float) -> list[str]:
    """A rewrite is told from when it happens until a day after the bot has followed it."""
    was_rewritten = state and state.rewritten_at and abs(now - state.rewritten_at) < DAY
    found = {SHALLOW: tip.is_shallow, REWRITTEN: was_rewritten or _is_rewritten(Git(clone.path), tip, state)}
    return [text.format(clone.path) for text, holds in found.items() if holds]


def _is_rewritten(git: Git, tip: Tip, state: CloneState | None) -> bool:
    """A shallow clone may lack the commits between the old tip and the new, so it tells nothing."""
    old = state.tip if state and not tip.is_shallow else None
    return bool(old and old != tip.hash and not git.is_ancestor(old, tip.hash))


@dataclass(eq=False)
class CloneReader:
    store: TrackerStore
    clones: Sequence[Clone]
    aliases: Mapping[str, str]
    _logged: dict[str, str] = field(default_factory=dict)

    def read(self, on_progress: Callable[[], None] = lambda: None) -> None:
        """Call this just before a scan ends, when the tracker's accounts and pull requests are stored."""
        store, troubles = self.store, {}
        for clone in self.clones:
            try:
                troubles[clone.key] = " ".join(self._read(clone, on_progress))
            except CloneError as error:
                troubles[clone.key] = str(error)
        self._tell({key: text for key, text in troubles.items() if text})
        dropped = store.clones.states().keys() - {clone.key for clone in self.clones}
        if dropped or store.clones.needs_rebuild:
            with store.database.transaction():
                for key in dropped:
                    log.info("%s: removing the commits of %s, which `clones` no longer names", store.name, key)
                    store.remove_commits(key, store.clones.hashes(key))
                if store.clones.needs_rebuild and len(store.events):
                    store.events.reorder()
                store.clones.set_needs_rebuild(False)
                for key in dropped:
                    store.clones.forget(key)

    def _read(self, clone: Clone, on_progress: Callable[[], None]) -> list[str]:
        """Read what is new, or everything if the history, the mailmap or the aliases have changed. Return warnings."""
        store, git = self.store, Git(clone.path)
        tip, state = git.find_tip(clone.branch), store.clones.states().get(clone.key, CloneState(None, "", None))
        parts = tip.is_shallow, git.find_mailmap(tip.hash), sorted(self.aliases.items())
        conditions = blake2s(ascii(parts).encode(), digest_size=8).hexdigest()
        if (state.tip, state.conditions) != (tip.hash, conditions):
            is_rewritten = _is_rewritten(git, tip, state)
            after = state.tip if state.conditions == conditions and not (is_rewritten or tip.is_shallow) else None
            authors, since = Authors(store.mirror.logins(), self.aliases), store.clones.latest_time(clone.key)
            commits = read_commits(git, tip.hash, after)
            changes = list(land(commits, tip.hash, authors.find, since if after else 0, store.now()))
            self._store(clone, state, changes, state.conditions != conditions or is_rewritten, on_progress)
            with store.database.transaction():
                state = replace(state, rewritten_at=store.now()) if is_rewritten else state
                if after is None and not tip.is_shallow:
                    store.remove_commits(clone.key, store.clones.hashes(clone.key) - {c.change.id for c in changes})
                store.clones.set_state(clone.key, state := replace(state, tip=tip.hash, conditions=conditions))
        return find_warnings(clone, tip, state, store.now())

    def _store(
        self, clone: Clone, state: CloneState, changes: list[Landed], is_whole: bool, on_progress: Callable[[], None]
    ) -> None:
        """If this is interrupted, the next poll reads the same commits again."""
        store, added = self.store, []
        late = sum(each.change.at < (store.state.synced_at or 0) - LATE for each in changes)
        for start in range(0, len(changes), AT_ONCE):
            with store.database.transaction():
                store.clones.set_state(clone.key, state)
                added += [each.change for each in changes[start : start + AT_ONCE] if store.clones.add(clone.key, each)]
                if added and (is_whole or late >= MANY_LATE):
                    store.clones.set_needs_rebuild(True)
            on_progress()
        if is_whole and added:
            known = sum(each.by is not None for each in added)
            commits = counted(len(added), "commit")
            log.info("%s: read %s from %s, %d with a known author", store.name, commits, clone.path, known)

    def _tell(self, troubles: dict[str, str]) -> None:
        """Each trouble is logged once, and shows in the status for as long as it lasts."""
        problems = self.store.problems
        for key, text in troubles.items():
            if self._logged.get(key) != text:
                log.warning("%s: %s", self.store.name, text)
                problems.set(SUBJECT + key, Problem("other", text))
        for subject in problems.subjects():
            if subject.startswith(SUBJECT) and subject.removeprefix(SUBJECT) not in troubles:
                problems.clear(subject)
        self._logged = troubles
