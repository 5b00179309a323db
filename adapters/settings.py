"""What every kind of tracker has in its [[trackers]] table, and what each kind tells the bot of itself."""

import re
from abc import abstractmethod
from typing import Annotated, Any, ClassVar, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from adapters.quoting import Dialect
from adapters.tracker import EditKind, Tracker
from models.domain.settings import File, Settings, listed


def lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _variable_name(name: str) -> str:
    looks_secret = len(name) >= 30 and not name.isupper()
    if not name.isidentifier() or looks_secret:
        raise ValueError("must be the name of an environment variable, never the secret itself")
    return name


Variable = Annotated[str, AfterValidator(_variable_name)]


class TrackerSettings(Settings):
    dialect: ClassVar[type[Dialect]] = Dialect
    required: ClassVar[tuple[str, ...]] = ()
    limits_accounts: ClassVar[bool] = False
    """Whether rate limits are counted by account, and not by network address."""

    kind: Annotated[str, BeforeValidator(lower)]
    url: str | None = None
    login: str | None = None
    token_env: Variable | None = None
    ca_file: File | None = None
    mode: Annotated[Literal["dry-run", "review", "post"], BeforeValidator(lower)] = "review"
    actions: Annotated[tuple[Annotated[EditKind, BeforeValidator(lower)], ...], BeforeValidator(listed)] = ()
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

    @abstractmethod
    def build(self, token: str | None) -> Tracker:
        """Sends no request. Without a token the tracker reads anonymously."""

    @property
    @abstractmethod
    def address(self) -> str:
        """The host and a path, the same for the usual spellings of one tracker."""

    @property
    def title(self) -> str:
        """What the user knows this tracker by."""
        return self.name or self.address

    @property
    def scope(self) -> tuple[str, ...]:
        """The products that are mirrored, where a tracker has several."""
        return ()

    @property
    def interval(self) -> float:
        """Seconds between polls."""
        return self.poll_seconds or 60


def host_of(url: str) -> str:
    """In lower case, with its port unless that is the usual one."""
    parts = urlsplit(url)
    host = (parts.hostname or "").rstrip(".").removeprefix("www.")
    port = re.sub(r"^(?:.*\]|[^:]*)(?::(?:80|443)?$)?", "", parts.netloc)
    return ("127.0.0.1" if host in ("localhost", "::1") else host) + port
