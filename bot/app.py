"""The one place where the parts are built and given each other, and the clock.

Each part is built, and its libraries imported, when it is first wanted.
"""

import hashlib
import math
import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from adapters.settings import TrackerSettings
from adapters.tracker import EditKind, Tracker
from bot.common.errors import UserError, choose
from bot.common.scratch import replacing_with_companions
from bot.config.schema import Config
from bot.config.secrets import read_secret
from bot.store.files.cache import Cache
from bot.store.files.database import Database
from bot.store.files.waits import Waits
from bot.store.tracker_store import TrackerStore
from bot.store.trackers import REPLAY, Trackers
from bot.sync.backoff import Backoff, Scopes
from bot.sync.client import FOREVER, TrackerClient
from bot.sync.enrolment import enrol
from bot.sync.identity import is_certain, is_likely, pair_up
from models.domain.reports import HOUR
from models.tasks.registry import TASKS

if TYPE_CHECKING:
    from bot.actions.comments.rendering import Renderer
    from bot.actions.executor import Executor
    from bot.actions.kinds.comment import Comment
    from bot.actions.triager import Triager
    from bot.sync.publicity import Publicity
    from bot.triage.roster import Roster
    from bot.triage.triage import Triage

STATE_VERSION = 7
"""Raise it with any change to what the models keep or what their features mean, so that checkpoints are rebuilt."""
RANKED_AGAIN = 20_000
"""A rebuild ranks no more than this many of the latest reports."""


class App:
    """One database, and a `Bot` for each of its trackers."""

    def __init__(
        self,
        config: Config,
        *,
        patience: float = FOREVER,
        cached: bool = True,
        clock: Callable[[], float] | None = None,
    ) -> None:
        """`patience` is the longest wait for a tracker. Without `cached`, nothing is kept beside the database."""
        self.config = config
        self.patience = patience
        self.clock = clock or (lambda: time.time())
        self.cache = Cache(config.database) if cached else None
        self.waits = Waits(config.database)
        self.stop = threading.Event()

    @cached_property
    def database(self) -> Database:
        return Database(self.config.database)

    def stored(self, name: str | None = None) -> "list[Bot]":
        """The database's trackers that are still configured, or all where none is. No tracker is asked anything."""
        states, configured = Trackers(self.database).all(), {each.title: each for each in self.config.trackers}
        found = (
            pair_up(self.config.trackers, states, is_certain, is_likely)
            if configured
            else {each.name: each for each in states}
        )
        if not (names := [title for title in configured or found if title in found]):
            raise UserError(f"{self.config.database} knows nothing of this tracker yet. Run `triagist run` first.")
        chosen = names if name is None else [choose(names, name)]
        return [Bot(self, self._store(found[each].key, each), configured.get(each)) for each in chosen]

    def one_stored(self, name: str | None) -> "Bot":
        bots = {bot.store.name: bot for bot in self.stored()}
        return bots[choose(list(bots), name)]

    def enrolled(self, running: Sequence[TrackerSettings], register: bool = True) -> "list[Bot]":
        """These trackers, with a place in the database, which is created if need be."""
        Database(self.config.database, create=True).close()
        keys = enrol(self.database, self.config.trackers or running, running, self._client_for, register)
        return [Bot(self, self._store(key, each.title), each) for key, each in zip(keys, running, strict=True)]

    @classmethod
    @contextmanager
    def replaying(cls, config: Config, name: str, markup: str, keep: Path | None = None) -> "Iterator[Bot]":
        """An empty bot. If its database is to be kept it has a checkpoint too, so that its site can rank."""
        with ExitStack() as stack:
            if keep:
                path = stack.enter_context(replacing_with_companions(keep))
            else:
                path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="triagist-"))) / "replay.db"
            Database(path, create=True).close()
            app = cls(config.model_copy(update={"database": path, "trackers": ()}), cached=bool(keep))
            stack.callback(app.close)
            key = Trackers(app.database).add(name, "dump", markup, REPLAY)
            yield Bot(app, app._store(key, name), None)

    def connect(self, settings: TrackerSettings) -> Tracker:
        """Sends no request."""
        if settings.ca_file and not settings.ca_file.exists():
            raise UserError(
                f"{settings.title}: the certificate file {settings.ca_file} does not exist. Correct ca_file."
            )
        return settings.build(read_secret(settings.token_env, settings.title) if settings.token_env else None)

    def backoff(self, settings: TrackerSettings) -> Backoff:
        return Backoff(self.waits, Scopes.of(settings, os.environ.get(settings.token_env or "", "")), self.clock)

    def close(self) -> None:
        for file in filter(None, (self.database, self.cache)):
            file.close()

    def _store(self, key: str, name: str) -> TrackerStore:
        return TrackerStore(self.database, key, name, self.cache, self.clock)

    def _client_for(self, key: str, settings: TrackerSettings) -> TrackerClient:
        return Bot(self, self._store(key, settings.title), settings).client


class Bot:
    """One tracker's parts. Without settings there is only what is stored."""

    def __init__(self, app: App, store: TrackerStore, settings: TrackerSettings | None) -> None:
        self.app = app
        self.config = app.config
        self.store = store
        self.settings = settings

    @cached_property
    def renderer(self) -> "Renderer":
        from bot.actions.comments.rendering import Renderer

        return Renderer(self.store.state.markup, self.config.comments)

    @cached_property
    def client(self) -> TrackerClient:
        if self.settings is None:
            raise UserError("With --db alone there is no tracker to ask. Use --config.")
        return self._client(self.settings)

    @cached_property
    def reading_client(self) -> TrackerClient:
        """For a process that may have no key. A public tracker can be read without."""
        if self.settings and not os.environ.get(self.settings.token_env or ""):
            return self._client(self.settings.model_copy(update={"token_env": None}))
        return self.client

    @cached_property
    def publicity(self) -> "Publicity":
        """A replay's reports are shown as they are, since it has no tracker."""
        from bot.sync.publicity import Publicity

        return Publicity(None if self.store.state.is_replay else lambda: self.reading_client, self.store.clock)

    @cached_property
    def comment(self) -> "Comment":
        from bot.actions.kinds.comment import Comment

        return Comment(self.client, self.config, self.renderer)

    @cached_property
    def executor(self) -> "Executor":
        from bot.actions.edits.kind import EditAction
        from bot.actions.executor import Executor

        comments = self.config.comments
        edits = [
            EditAction(kind, self.client, self.allowed, comments.expire_hours * HOUR) for kind in get_args(EditKind)
        ]
        timeout = self.settings.timeout_seconds if self.settings else 0
        return Executor(self.client, [self.comment, *edits], comments.settle_seconds, timeout)

    @property
    def allowed(self) -> tuple[EditKind, ...]:
        """The edits that triagers may make. On a replay they are only noted."""
        return get_args(EditKind) if self.store.state.is_replay else self.settings.actions if self.settings else ()

    def roster(self) -> "Roster":
        from bot.triage.roster import Roster

        return Roster(self.store, self.config.people)

    def triager(self, who: str) -> "Triager":
        from bot.actions.triager import Triager

        return Triager(self.store, who, self.config, self.allowed)

    @cached_property
    def triage(self) -> "Triage":
        """Only for the holder of the database's lock."""
        return self._triage(self.config, writes=True)

    def triage_of(self, tasks: Iterable[str]) -> "Triage":
        """Like `triage`, for these tasks alone."""
        return self._triage(self.config, writes=True, tasks=tasks)

    @cached_property
    def follower(self) -> "Triage":
        """For anyone else. A replay is followed with the models that it ran."""
        config = self.config
        for task in TASKS if self.store.state.is_replay else ():
            if models := self.store.suggestions.models(task):
                config = config.with_task(task, model=models[0], shadow=tuple(models[1:]))
        return self._triage(config, writes=False)

    def _client(self, settings: TrackerSettings) -> TrackerClient:
        app = self.app
        return TrackerClient(self.store, app.connect(settings), app.backoff(settings), app.stop, app.patience)

    def _triage(self, config: Config, writes: bool, tasks: Iterable[str] = TASKS) -> "Triage":
        from bot.triage.checkpoints import Checkpoint
        from bot.triage.embedder import Embedder
        from bot.triage.encoder import load_encoder
        from bot.triage.fitting import Fitter
        from bot.triage.loop import Loop
        from bot.triage.retraining import Retrainer
        from bot.triage.triage import Triage
        from models.tasks.engine import Engine

        store, settings = self.store, {task: config.task(task) for task in tasks}
        encoder = load_encoder(config.embeddings) if Engine(settings, config.parameters).uses_embeddings else None
        embedder, roster = Embedder(store, encoder), self.roster()
        fit = (lambda job: job()) if store.state.is_replay else Fitter(self.app.stop)

        def build() -> Loop:
            state, engine = (
                store.state,
                Engine(settings, config.parameters, roster.bars, embedder, store.mirror.report_before),
            )
            again = store.mirror.filing_time(RANKED_AGAIN) if store.suggestions.is_begun() else None
            ranked_from = max(state.ranked_from or 0, min(again or -math.inf, state.new_since))
            return Loop(store, engine, Retrainer(store, engine, config.training, fit), roster, ranked_from)

        models = {task: TASKS[task].model_names(each) for task, each in settings.items()}
        people = config.people.aliases, config.people.placeholders
        parts = version("triagist"), STATE_VERSION, models, encoder and encoder.identity, config.parameters, people
        checkpoint = Checkpoint(config.database, store.key) if store.cache else None
        return Triage(store, build, embedder, checkpoint, hashlib.sha256(repr(parts).encode()).hexdigest(), writes)


def open_replay(config: Config) -> Bot:
    """The bot of a replay that another process has filled."""
    return App(config, cached=False).one_stored(None)
