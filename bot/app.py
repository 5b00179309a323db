"""This module builds the parts, connects them, and owns the clock.

Each part is built, and its libraries imported, when it is first wanted.
"""

import hashlib
import json
import math
import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from adapters.settings import TrackerSettings
from adapters.tracker import Tracker
from bot.actions.attribution import attribute_changes
from bot.actions.kinds import permissions
from bot.common.errors import UserError, choose
from bot.common.scratch import replacing_with_companions
from bot.config.loading import read_secret
from bot.config.schema import Config
from bot.store.files.cache import Cache
from bot.store.files.database import Database
from bot.store.files.waits import Waits
from bot.store.tracker_store import TrackerStore
from bot.store.trackers import REPLAY, Trackers
from bot.sync.backoff import Backoff, WaitScopes
from bot.sync.client import FOREVER, TrackerClient
from bot.sync.clones import CloneReader
from bot.sync.enrolment import enrol, is_certain, is_likely, pair_up
from bot.sync.viewed import ViewedThreads
from models.tasks.registry import CHANGE_TASKS, TASKS, all_tasks

if TYPE_CHECKING:
    from bot.actions.comments.rendering import Renderer
    from bot.actions.executor import Executor
    from bot.actions.triager import Triager
    from bot.sync.visibility import VisibilityCheck
    from bot.triage.roster import Roster
    from bot.triage.triage import Triage

STATE_VERSION = 10
"""Raise it with any change to what the models keep or what their features mean, so that checkpoints are rebuilt."""
RANKED_AGAIN = 20_000
"""A rebuild ranks no more than this many of the latest reports."""


class App:
    """An app has one database, and a `Bot` for each of its trackers."""

    def __init__(
        self,
        config: Config,
        *,
        patience: float = FOREVER,
        cached: bool = True,
        clock: Callable[[], float] | None = None,
    ) -> None:
        """`patience` is the longest wait for a tracker. Without `cached`, nothing is kept beside the database."""
        for settings in config.trackers:
            if name := next((name for name in settings.actions if name not in permissions()), None):
                known = ", ".join(f'"{each}"' for each in permissions())
                raise UserError(f'{settings.title}: `actions` has "{name}", which is no action. Choose from {known}.')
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
        """Return the stored trackers that are configured, or all if none is. This sends no request."""
        states, configured = Trackers(self.database).all(), {each.title: each for each in self.config.trackers}
        found = {each.name: each for each in states}
        if configured:
            found = pair_up(self.config.trackers, states, is_certain, is_likely)
        if not (names := [title for title in configured or found if title in found]):
            raise UserError(f"{self.config.database} knows nothing of this tracker yet. Run `triagist run` first.")
        chosen = names if name is None else [choose(names, name)]
        return [Bot(self, self._store(found[each].key, each), configured.get(each)) for each in chosen]

    def one_stored(self, name: str | None) -> "Bot":
        bots = {bot.store.name: bot for bot in self.stored()}
        return bots[choose(list(bots), name)]

    def enrolled(self, running: Sequence[TrackerSettings], register: bool = True) -> "list[Bot]":
        """Give these trackers a place in the database, which is created if need be."""
        Database(self.config.database, create=True).close()
        keys = enrol(self.database, self.config.trackers or running, running, self._client_for, register)
        return [Bot(self, self._store(key, each.title), each) for key, each in zip(keys, running, strict=True)]

    @classmethod
    @contextmanager
    def replaying(cls, config: Config, name: str, markup: str, keep: Path | None = None) -> "Iterator[Bot]":
        """Yield an empty bot. A database that is kept gets a checkpoint too, so that its site can rank."""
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
        """This sends no request."""
        if settings.ca_file and not settings.ca_file.exists():
            raise UserError(
                f"{settings.title}: the certificate file {settings.ca_file} does not exist. Correct ca_file."
            )
        return settings.build(read_secret(settings.token_env, settings.title) if settings.token_env else None)

    def backoff(self, settings: TrackerSettings) -> Backoff:
        return Backoff(self.waits, WaitScopes.of(settings, os.environ.get(settings.token_env or "", "")), self.clock)

    def close(self) -> None:
        for file in filter(None, (self.database, self.cache)):
            file.close()

    def _store(self, key: str, name: str) -> TrackerStore:
        store = TrackerStore(self.database, key, name, self.cache, self.clock)
        store.attribute_changes = partial(attribute_changes, store)
        return store

    def _client_for(self, key: str, settings: TrackerSettings) -> TrackerClient:
        return Bot(self, self._store(key, settings.title), settings).client


class Bot:
    """A bot has one tracker's parts. Without settings, it can only read what is stored."""

    def __init__(self, app: App, store: TrackerStore, settings: TrackerSettings | None) -> None:
        self.app = app
        self.config = app.config
        self.store = store
        self.settings = settings
        self._own_clients: dict[str, TrackerClient] = {}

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
        """This works without a key too, since a public tracker needs none for reading."""
        if self.settings and not os.environ.get(self.settings.token_env or ""):
            return self._client(self.settings.model_copy(update={"token_env": None}))
        return self.client

    @cached_property
    def visibility(self) -> "VisibilityCheck":
        """A replay's reports are shown as they are, since it has no tracker."""
        from bot.sync.visibility import VisibilityCheck

        return VisibilityCheck(None if self.store.state.is_replay else lambda: self.reading_client, self.store.clock)

    @cached_property
    def viewed(self) -> ViewedThreads:
        return ViewedThreads(self.store.clock)

    @cached_property
    def executor(self) -> "Executor":
        from bot.actions.executor import Executor

        return Executor(self, self.settings.timeout_seconds if self.settings else 0)

    @property
    def allowed(self) -> tuple[str, ...]:
        """Triagers may ask for these kinds of action. A replay allows all, since it only notes them."""
        return tuple(permissions()) if self.store.state.is_replay else self.settings.actions if self.settings else ()

    def own_client(self, triager: str) -> TrackerClient | None:
        """Return the client that writes under this triager's name, if they have a token of their own."""
        if self.settings and triager in self.settings.triagers and triager not in self._own_clients:
            self._own_clients[triager] = self._client(self.settings.as_triager(self.settings.triagers[triager]))
        return self._own_clients.get(triager)

    def roster(self) -> "Roster":
        from bot.triage.roster import Roster

        return Roster(self.store, self.config.people, self.settings.needs_info_label if self.settings else None)

    def triager(self, who: str) -> "Triager":
        from bot.actions.triager import Triager

        return Triager(self, who)

    @cached_property
    def triage(self) -> "Triage":
        """Only the holder of the database's lock may use this."""
        return self._triage(self.config, writes=True)

    def triage_of(self, tasks: Iterable[str]) -> "Triage":
        return self._triage(self.config, writes=True, tasks=tasks)

    @cached_property
    def read_only_triage(self) -> "Triage":
        """This needs no lock. For a replay it uses the models that the replay ran."""
        config = self.config
        for task in TASKS if self.store.state.is_replay else ():
            if models := self.store.suggestions.models(task):
                config = config.with_task(task, model=models[0], shadow=tuple(models[1:]))
        for task, record in json.loads(self.store.state.standing or "{}").items() if self.store.state.is_replay else ():
            if task in CHANGE_TASKS:
                config = config.with_task(task, model=record["models"][0], shadow=tuple(record["models"][1:]))
        return self._triage(config, writes=False)

    def _client(self, settings: TrackerSettings) -> TrackerClient:
        app, clones = self.app, CloneReader(self.store, settings.clones, self.config.people.aliases)
        return TrackerClient(self.store, app.connect(settings), app.backoff(settings), app.stop, app.patience, clones)

    def _triage(self, config: Config, writes: bool, tasks: Iterable[str] | None = None) -> "Triage":
        from bot.triage.checkpoints import Checkpoint
        from bot.triage.embedder import Embedder
        from bot.triage.encoder import load_encoder
        from bot.triage.fitter import Fitter
        from bot.triage.loop import Loop
        from bot.triage.retraining import Retrainer
        from bot.triage.triage import Triage
        from models.tasks.engine import Engine

        store, names = self.store, list(all_tasks() if tasks is None else tasks)
        settings = {task: config.task(task) for task in names if task in TASKS}
        of_changes = {task: config.models(task) for task in names if task in CHANGE_TASKS}
        encoder = load_encoder(config.embeddings) if Engine(settings, config.parameters).uses_embeddings else None
        embedder, roster = Embedder(store, encoder), self.roster()
        fitter = Fitter(self.app.stop, serves_site=not store.state.is_replay)

        def build() -> Loop:
            state = store.state
            look_up = store.mirror.report_before
            engine = Engine(settings, config.parameters, roster.why_barred, embedder, look_up, of_changes)
            again = store.mirror.filing_time(RANKED_AGAIN) if store.suggestions.is_begun() else None
            ranked_from = max(state.ranked_from or 0, min(again or -math.inf, state.new_since))
            return Loop(store, engine, Retrainer(store, engine, config.training, fitter), roster, ranked_from)

        models = {task: all_tasks()[task].model_names(config.models(task)) for task in names}
        people = config.people.aliases, config.people.placeholders
        parts = version("triagist"), STATE_VERSION, models, encoder and encoder.identity, config.parameters, people
        checkpoint = Checkpoint(config.database, store.key) if store.cache else None
        return Triage(store, build, embedder, checkpoint, hashlib.sha256(repr(parts).encode()).hexdigest(), writes)


def open_replay(config: Config) -> Bot:
    """Open a replay that another process has filled."""
    return App(config, cached=False).one_stored(None)
