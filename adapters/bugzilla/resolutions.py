import re
from collections.abc import Iterable, Mapping

from models.domain.reports import Resolution

STOCK: dict[str, Resolution] = {"FIXED": "fixed", "DUPLICATE": "duplicate"}
STOCK_NAMES = ("FIXED", "INVALID", "WONTFIX", "DUPLICATE", "WORKSFORME")
KNOWN: dict[str, Resolution] = {
    **STOCK,
    **dict.fromkeys(("ERRATA", "CURRENTRELEASE", "NEXTRELEASE", "RAWHIDE"), "fixed"),  # Red Hat and Fedora
    **dict.fromkeys(("CODE_FIX", "PATCH_ALREADY_AVAILABLE", "IMPLEMENTED"), "fixed"),  # kernel.org
    "FIXED_WITHOUT_CODE": "fixed",  # Apache OpenOffice
}

_FOR_REASON = {
    "fixed": ("FIXED", "CODEFIX", "CURRENTRELEASE"),
    "not-planned": ("WONTFIX", "WILLNOTFIX", "NOTPLANNED"),
    "invalid": ("INVALID", "NOTABUG", "NOTANISSUE"),
    "cannot-reproduce": ("WORKSFORME", "UNREPRODUCIBLE", "IRREPRODUCIBLE", "NOTREPRODUCIBLE", "CANNOTREPRODUCE"),
}
"""Each reason for closing has these resolutions, best first, written with letters only."""


class Resolutions:
    """The user's `own` meanings overrule the known ones. Letter case does not matter."""

    def __init__(self, own: Mapping[str, Resolution] | None = None) -> None:
        self.meanings = KNOWN | {name.strip().upper(): meaning for name, meaning in (own or {}).items()}

    def read(self, name: str) -> Resolution:
        return self.meanings.get(name.strip().upper(), "other")

    def choose(self, reason: str, offered: Iterable[str]) -> str | None:
        """Return the offered resolution for a `CloseReason`. For "fixed", any that is read as fixed will do."""
        meaning = "fixed" if reason == "fixed" else "other"
        fitting = {re.sub("[^A-Z]", "", name.upper()) or name: name for name in offered if self.read(name) == meaning}
        wanted = [*_FOR_REASON.get(reason, ()), *(fitting if reason == "fixed" else ())]
        return next((fitting[name] for name in wanted if name in fitting), None)

    def list_changed(self, earlier: Mapping[str, Resolution]) -> set[str]:
        """Return the names, in upper case, that the `earlier` meanings read differently."""
        return {name for name in {*earlier, *self.meanings} if earlier.get(name, "other") != self.read(name)}
