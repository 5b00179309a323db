"""These values pass between a kind of tracker and the commands `init` and `check`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal


@dataclass(frozen=True, slots=True)
class InitOptions:
    address: str
    products: list[str]
    login: str | None
    ca_file: str | None

    @property
    def url(self) -> str:
        return self.address if "://" in self.address else f"https://{self.address}"


@dataclass(frozen=True, slots=True)
class Starter:
    """A kind of tracker proposes this for the first configuration. The most confident proposal is written."""

    template: Path
    """This Jinja file defines two macros: `table` gives the tracker's own keys, and `advice` says what to do next."""
    values: dict[str, Any]
    """The templates see these, `login` and `ca_file`. A `url` or `mode` here goes into the table."""
    confidence: float = 1


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: Literal["ok", "note", "FAIL"]
    text: str
