"""A Bugzilla's [[trackers]] table. Its comments are plain text, which is the default dialect."""

import re
from typing import Annotated
from urllib.parse import unquote, urlsplit

from pydantic import BeforeValidator, Field

from adapters.bugzilla.site import PAGE
from adapters.settings import TrackerSettings, host_of, lower
from adapters.tracker import Tracker
from models.domain.reports import Resolution
from models.domain.settings import Names


class BugzillaSettings(TrackerSettings):
    required = ("url", "products")

    products: Names = ()
    resolutions: dict[str, Annotated[Resolution, BeforeValidator(lower)]] = Field(default_factory=dict)

    def build(self, token: str | None) -> Tracker:
        from adapters.bugzilla.tracker import BugzillaTracker

        return BugzillaTracker(
            *(self.url or "", self.products, self.login, token),
            resolutions=self.resolutions,
            ca_file=str(self.ca_file) if self.ca_file else None,
            timeout=self.timeout_seconds,
        )

    @property
    def address(self) -> str:
        path = PAGE.sub("", unquote(urlsplit(self.url or "").path))
        return re.sub("/+", "/", host_of(self.url or "") + path).rstrip("/").lower()

    @property
    def title(self) -> str:
        parts = urlsplit(self.url or "")
        return self.name or f"{parts.netloc.lower()}{parts.path}".rstrip("/")

    @property
    def scope(self) -> tuple[str, ...]:
        return tuple(sorted(self.products))

    @property
    def interval(self) -> float:
        """Mozilla asks for five minutes."""
        return self.poll_seconds or (300 if host_of(self.url or "").endswith(".mozilla.org") else 60)
