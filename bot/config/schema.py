"""Every configuration key, with its default. docs/configuration.md describes them."""

import re
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    IPvAnyNetwork,
    field_validator,
    model_validator,
)

from models.catalogue import BASELINES, DEFAULTS, check_name
from models.rankings import Task
from models.reports import Resolution
from models.settings import File, Parameters, Settings, Window

LOOPBACK = ("127.0.0.1", "::1", "localhost")


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _variable_name(name: str) -> str:
    looks_secret = len(name) >= 30 and not name.isupper()
    if not name.isidentifier() or looks_secret:
        raise ValueError("must be the name of an environment variable, never the secret itself")
    return name


Variable = Annotated[str, AfterValidator(_variable_name)]
Mode = Literal["dry-run", "review", "post"]
Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]


class TrackerSettings(Settings):
    kind: Annotated[Literal["bugzilla", "github"], BeforeValidator(_lower)]
    url: str | None = None
    products: Names = ()
    resolutions: dict[str, Annotated[Resolution, BeforeValidator(_lower)]] = Field(default_factory=dict)
    repository: str | None = None
    login: str | None = None
    token_env: Variable | None = None
    app_id: int | None = None
    ca_file: File | None = None
    mode: Annotated[Mode, BeforeValidator(_lower)] = "review"
    name: str | None = None
    poll_seconds: float | None = Field(default=None, gt=0)
    timeout_seconds: float = Field(default=30, gt=0)

    @field_validator("url")
    @classmethod
    def _is_address(cls, url: str) -> str:
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("must be an address that starts with https://")
        if parts.username:
            raise ValueError("must not hold credentials; name a variable in token_env")
        return url.strip()

    @model_validator(mode="after")
    def _fits_kind(self) -> Self:
        needed, foreign = ("url", "products"), ("repository", "app_id")
        for key in needed if self.kind == "bugzilla" else ("repository",):
            if not getattr(self, key):
                raise ValueError(f"a {self.kind} tracker needs the key {key}")
        for key in foreign if self.kind == "bugzilla" else ("products", "resolutions"):
            if getattr(self, key):
                raise ValueError(f"a {self.kind} tracker has no key {key}")
        if self.repository and not re.fullmatch(r"[\w.-]+/[\w.-]+", self.repository):
            raise ValueError('repository must look like "owner/name"')
        return self

    @property
    def title(self) -> str:
        """What the database and the user know this tracker by."""
        parts = urlsplit(self.url or "")
        return self.name or (self.repository or "").lower() or f"{parts.netloc.lower()}{parts.path}".rstrip("/")

    @property
    def scope(self) -> str:
        """Which of the tracker's reports are mirrored."""
        return (self.repository or "").lower() or "\n".join(sorted(self.products))

    @property
    def interval(self) -> float:
        """Seconds between polls. Mozilla asks for five minutes."""
        mozilla = (urlsplit(self.url or "").hostname or "").endswith(".mozilla.org")
        return self.poll_seconds or (300 if mozilla else 60)


class TaskSettings(Settings):
    task: ClassVar[Task]
    model: str
    shadow: Names = ()
    speak: bool = True
    precision: float

    @model_validator(mode="after")
    def _names_models(self) -> Self:
        for name in self.models:
            check_name(self.task, name)
        return self

    @property
    def models(self) -> tuple[str, ...]:
        """The model that is heard, then those in shadow, the baseline among them."""
        return tuple(dict.fromkeys((self.model, BASELINES[self.task], *self.shadow)))


class Assignees(TaskSettings):
    task = "assignees"
    model: str = DEFAULTS["assignees"]
    precision: float = Field(default=0.65, ge=0, le=1)


class Duplicates(TaskSettings):
    task = "duplicates"
    model: str = DEFAULTS["duplicates"]
    precision: float = Field(default=0.15, ge=0, le=1)
    share: float = Field(default=0.10, ge=0, le=1)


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
    settle_seconds: float = Field(default=30, ge=0)


class Site(Settings):
    enabled: bool = True
    host: str = "127.0.0.1"
    port: int | None = Field(default=None, ge=0, le=65535)
    url: str | None = Field(default=None, pattern="^https?://[^/]")
    users: dict[str, Variable] = Field(default_factory=dict)
    user_header: str | None = None
    proxies: Annotated[tuple[IPvAnyNetwork, ...], BeforeValidator(_listed)] = (
        ip_network("127.0.0.1"),
        ip_network("::1"),
    )
    origins: Names = ()
    webhook_env: Variable | None = None

    @model_validator(mode="after")
    def _knows_its_visitors(self) -> Self:
        reachable = {self.host, urlsplit(self.url).hostname if self.url else self.host} - set(LOOPBACK)
        if reachable and not (self.users or self.user_header):
            raise ValueError("a site that others can reach needs `users` for a sign-in, or a proxy's `user_header`")
        if self.users and self.user_header:
            raise ValueError("choose between `users` and `user_header`")
        return self


class Config(Settings):
    database: File = Field(default=Path("triagist.db"), validate_default=True)
    trackers: tuple[TrackerSettings, ...] = ()
    assignees: Assignees = Assignees()
    duplicates: Duplicates = Duplicates()
    embeddings: Embeddings = Embeddings()
    training: Window = Window()
    parameters: Parameters = Parameters()
    people: People = People()
    skip: Skip = Skip()
    comments: Comments = Comments()
    site: Site = Site()

    @model_validator(mode="after")
    def _trackers_differ(self) -> Self:
        titles = [tracker.title for tracker in self.trackers]
        if repeated := next((title for title in titles if titles.count(title) > 1), None):
            raise ValueError(f"two trackers are called {repeated}; merge them, or give each a name")
        return self

    def task(self, task: Task) -> TaskSettings:
        return self.assignees if task == "assignees" else self.duplicates

    def with_task(self, task: Task, **settings: Any) -> Self:
        return self.model_copy(update={task: self.task(task).model_copy(update=settings)})
