"""A kind of tracker is a subclass of `TrackerSettings`. The bot knows nothing else about it."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, ClassVar, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from adapters.quoting import Dialect
from adapters.setup import Finding, InitOptions, Starter
from adapters.tracker import Tracker
from models.domain.reports import Resolution
from models.domain.settings import File, Settings, listed


def lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _variable_name(name: str) -> str:
    looks_secret = len(name) >= 30 and not name.isupper()
    if not name.isidentifier() or looks_secret:
        raise ValueError("must be the name of an environment variable, never the secret itself")
    return name


Variable = Annotated[str, AfterValidator(_variable_name)]


class Account(Settings):
    """A triager who has an account here writes under their own name."""

    token_env: Variable
    login: str | None = None


class Clone(Settings):
    """The commits of this local git repository are read as merged changes."""

    path: File
    branch: str | None = Field(default=None, pattern=r"^[^\s-]\S*$")

    @model_validator(mode="before")
    @classmethod
    def _take_folder(cls, value: Any) -> Any:
        table = {"path": value} if isinstance(value, str) else value
        path = table.get("path") if isinstance(table, dict) else None
        if isinstance(path, str) and re.search(r"^\s*$|\0|://|^[\w.-]+@[\w.-]+:", path):
            raise ValueError("must be a folder on this machine, since the bot does not clone or fetch")
        return table

    @property
    def key(self) -> str:
        """The database knows the clone by this."""
        return ascii(str(self.path.absolute())) + (f" {self.branch}" if self.branch else "")


class TrackerSettings(Settings):
    """The fields are the keys of a [[trackers]] table. A subclass adds its own, and imports its library late."""

    dialect: ClassVar[type[Dialect]] = Dialect
    required: ClassVar[tuple[str, ...]] = ()
    polls_merges: ClassVar[bool] = False
    """True means that a scan also brings merged changes, such as pull requests."""
    limits_accounts: ClassVar[bool] = False
    """True means that rate limits count by account, and not by network address."""

    kind: Annotated[str, BeforeValidator(lower)]
    url: str | None = None
    login: str | None = None
    token_env: Variable | None = None
    ca_file: File | None = None
    mode: Annotated[Literal["dry-run", "review", "post"], BeforeValidator(lower)] = "review"
    actions: Annotated[tuple[Annotated[str, BeforeValidator(lower)], ...], BeforeValidator(listed)] = ()
    needs_info_label: str | None = None
    triagers: dict[str, Account] = Field(default_factory=dict)
    clones: Annotated[tuple[Clone, ...], BeforeValidator(listed)] = ()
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

    @classmethod
    def recognise(cls, options: InitOptions) -> Starter | None:
        """Answer `init` if the address alone proves that the tracker is of this kind. Send no request."""
        return None

    @classmethod
    def guess(cls, options: InitOptions) -> Starter | None:
        """Answer `init` for an address that no kind recognises. The site may be asked."""
        return None

    def as_triager(self, account: Account) -> Self:
        """Return the settings with which to reach this tracker as that person."""
        return self.model_copy(update=account.model_dump())

    def check(self, tracker: Any) -> Iterable[Finding]:
        """Test this kind's own keys for `check`. `tracker` comes from `build`, and is connected."""
        return ()

    @abstractmethod
    def build(self, token: str | None) -> Tracker:
        """Return the tracker, and send no request. Without a token it reads anonymously."""

    @property
    @abstractmethod
    def address(self) -> str:
        """Return a host and path that all usual spellings share. The demo has none, and pages know it by that."""

    @property
    def title(self) -> str:
        return self.name or self.address

    @property
    def scope(self) -> tuple[str, ...]:
        """Return the mirrored products or repository. The bot syncs again when the scope grows."""
        return ()

    @property
    def dump_products(self) -> tuple[str, ...]:
        """`seed` keeps only the reports of these products, or all reports if there are none."""
        return ()

    @property
    def dump_resolutions(self) -> Mapping[str, Resolution]:
        """A dump of this tracker is read with these meanings for the site's own resolutions."""
        return {}

    @property
    def interval(self) -> float:
        """Return the seconds between polls."""
        return self.poll_seconds or 60


def host_of(url: str) -> str:
    """Return the host in lower case, with its port unless that is 80 or 443."""
    parts = urlsplit(url)
    host = (parts.hostname or "").rstrip(".").removeprefix("www.")
    port = re.sub(r"^(?:.*\]|[^:]*)(?::(?:80|443)?$)?", "", parts.netloc)
    return ("127.0.0.1" if host in ("localhost", "::1") else host) + port
