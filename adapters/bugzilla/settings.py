import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated
from urllib.parse import unquote, urlsplit

from pydantic import BeforeValidator, Field

from adapters.bugzilla.resolutions import Resolutions
from adapters.bugzilla.site import PAGE
from adapters.settings import TrackerSettings, host_of, lower
from adapters.setup import Finding, InitOptions, Starter
from adapters.tracker import Tracker
from models.domain.reports import Resolution
from models.domain.settings import Names

if TYPE_CHECKING:
    from adapters.bugzilla.tracker import BugzillaTracker


class BugzillaSettings(TrackerSettings):
    required = ("url", "products")

    products: Names = ()
    resolutions: dict[str, Annotated[Resolution, BeforeValidator(lower)]] = Field(default_factory=dict)

    @classmethod
    def guess(cls, options: InitOptions) -> Starter:
        from adapters.bugzilla.setup import guess

        return guess(options)

    def check(self, tracker: "BugzillaTracker") -> Iterable[Finding]:
        from adapters.bugzilla.setup import check_closing, check_resolutions

        offered = tracker.list_resolutions()
        yield from check_resolutions(self.title, self.resolutions, offered)
        if offered and "close" in self.actions:
            yield from check_closing(self.title, Resolutions(self.resolutions), offered)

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
    def dump_products(self) -> tuple[str, ...]:
        return self.products

    @property
    def dump_resolutions(self) -> Mapping[str, Resolution]:
        return self.resolutions

    @property
    def interval(self) -> float:
        """Mozilla asks for five minutes."""
        return self.poll_seconds or (300 if host_of(self.url or "").endswith(".mozilla.org") else 60)
