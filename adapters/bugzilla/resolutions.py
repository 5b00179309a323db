from collections.abc import Mapping

from models.domain.reports import Resolution

STOCK: dict[str, Resolution] = {"FIXED": "fixed", "DUPLICATE": "duplicate"}
KNOWN: dict[str, Resolution] = {
    **STOCK,
    **dict.fromkeys(("ERRATA", "CURRENTRELEASE", "NEXTRELEASE", "RAWHIDE"), "fixed"),  # Red Hat and Fedora
    **dict.fromkeys(("CODE_FIX", "PATCH_ALREADY_AVAILABLE", "IMPLEMENTED"), "fixed"),  # kernel.org
    "FIXED_WITHOUT_CODE": "fixed",  # Apache OpenOffice
}


class Resolutions:
    """The user's `own` meanings overrule the known ones. Letter case does not matter."""

    def __init__(self, own: Mapping[str, Resolution] | None = None) -> None:
        self.meanings = KNOWN | {name.strip().upper(): meaning for name, meaning in (own or {}).items()}

    def read(self, name: str) -> Resolution:
        return self.meanings.get(name.strip().upper(), "other")

    def list_changed(self, earlier: Mapping[str, Resolution]) -> set[str]:
        """Return the names, in upper case, that the `earlier` meanings read differently."""
        return {name for name in {*earlier, *self.meanings} if earlier.get(name, "other") != self.read(name)}
