"""This module defines the keys that no tracker or task brings. docs/configuration.md describes them all."""

from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Any, Self, cast
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, IPvAnyNetwork, PlainValidator, PrivateAttr, ValidationInfo, model_validator

from adapters.kinds import KINDS
from adapters.settings import TrackerSettings, Variable, lower
from adapters.tracker import CloseReason
from models.domain.settings import File, Names, Parameters, Settings, Window, listed
from models.tasks.registry import TASKS, all_tasks
from models.tasks.settings import ModelSettings, TaskSettings

LOOPBACK = ("127.0.0.1", "::1", "localhost")


def _validate_tracker(table: Any, info: ValidationInfo) -> TrackerSettings:
    if isinstance(table, TrackerSettings):
        return table
    name = lower(table.get("kind")) if isinstance(table, dict) else None
    if not isinstance(name, str) or name not in KINDS:
        raise ValueError(f"the key kind should be {' or '.join(map(repr, KINDS))}")
    for key in table.keys() - KINDS[name].model_fields.keys():
        if any(key in kind.model_fields for kind in KINDS.values()):
            raise ValueError(f"a {name} tracker has no key {key}")
    settings = KINDS[name].model_validate(table, context=info.context)
    if missing := [key for key in settings.required if not getattr(settings, key)]:
        raise ValueError(f"a {name} tracker needs the key {missing[0]}")
    return settings


class Embeddings(Settings):
    enabled: bool = True
    model: str = "Xenova/all-MiniLM-L6-v2"
    folder: File | None = None
    file: str = "onnx/model_quantized.onnx"
    tokens: int = Field(default=96, ge=8, le=512)


class People(Settings):
    away: Names = ()
    excluded: Names = ()
    placeholders: Names = ()
    aliases: dict[str, str] = Field(default_factory=dict)
    team: Names = ()
    outsiders: Names = ()


class Skip(Settings):
    labels: Names = ()
    components: Names = ()
    authors: Names = ()


class Comments(Settings):
    template: File | None = None
    contact: str | None = None
    ping: bool = False
    backlinks: bool = False
    hourly_cap: int = Field(default=60, ge=1)
    expire_hours: float = Field(default=96, gt=0)
    settle_seconds: float = Field(default=1800, ge=0)
    """The default is 30 minutes, since a network may retransmit a request for 15 and a server may work for 5 more."""


class Review(Settings):
    undo_seconds: float = Field(default=10, ge=0, le=600)


class SavedReply(Settings):
    title: str = ""
    text: str
    ask: bool = False
    close: Annotated[CloseReason, BeforeValidator(lower)] | None = None
    label: str | None = None


class Site(Settings):
    enabled: bool = True
    host: str = "127.0.0.1"
    port: int | None = Field(default=None, ge=0, le=65535)
    url: str | None = Field(default=None, pattern="^https?://[^/]")
    users: dict[str, Variable] = Field(default_factory=dict)
    user_header: str | None = None
    proxies: Annotated[tuple[IPvAnyNetwork, ...], BeforeValidator(listed)] = (
        ip_network("127.0.0.1"),
        ip_network("::1"),
    )
    origins: Names = ()
    webhook_env: Variable | None = None

    @model_validator(mode="after")
    def _check_sign_in(self) -> Self:
        reachable = {self.host, urlsplit(self.url).hostname if self.url else self.host} - set(LOOPBACK)
        if reachable and not (self.users or self.user_header):
            raise ValueError("a site that others can reach needs `users` for a sign-in, or a proxy's `user_header`")
        if self.users and self.user_header:
            raise ValueError("choose between `users` and `user_header`")
        return self


class Config(Settings):
    database: File = Field(default=Path("triagist.db"), validate_default=True)
    trackers: tuple[Annotated[TrackerSettings, PlainValidator(_validate_tracker)], ...] = ()
    embeddings: Embeddings = Embeddings()
    training: Window = Window()
    parameters: Parameters = Parameters()
    people: People = People()
    skip: Skip = Skip()
    comments: Comments = Comments()
    review: Review = Review()
    replies: dict[str, SavedReply] = Field(default_factory=dict)
    site: Site = Site()
    _tasks: dict[str, ModelSettings] = PrivateAttr(default_factory=dict)

    @model_validator(mode="after")
    def _trackers_differ(self) -> Self:
        titles = [tracker.title for tracker in self.trackers]
        if repeated := next((title for title in titles if titles.count(title) > 1), None):
            raise ValueError(f"two trackers are called {repeated}; merge them, or give each a name")
        return self

    def task(self, task: str) -> TaskSettings:
        """Return the settings of a task that ranks for a report."""
        return cast("TaskSettings", self._tasks.get(task, TASKS[task].defaults))

    def models(self, task: str) -> ModelSettings:
        """Return the settings that every task has."""
        return self._tasks.get(task, all_tasks()[task].defaults)

    def with_task(self, task: str, /, **table: Any) -> Self:
        """Raise a ValueError if a key or a model is wrong."""
        known = all_tasks()[task]
        if "speak" in table and task not in TASKS:
            raise ValueError("the bot never posts this task's guesses, so remove the key speak")
        settings = type(known.defaults).model_validate(self.models(task).model_dump() | table)
        for name in known.model_names(settings):
            known.check_model(name)
        changed = self.model_copy()
        changed._tasks = self._tasks | {task: settings}
        return changed
