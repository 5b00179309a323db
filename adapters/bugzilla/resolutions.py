"""What a site's resolutions mean. Each Bugzilla has its own."""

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
    """The known ones, overruled by those that the user names. Letter case does not matter."""

    def __init__(self, own: Mapping[str, Resolution] | None = None) -> None:
        self.meanings = KNOWN | {name.strip().upper(): meaning for name, meaning in (own or {}).items()}

    def read(self, name: str) -> Resolution:
        return self.meanings.get(name.strip().upper(), "other")

    def list_changed(self, earlier: Mapping[str, Resolution]) -> set[str]:
        """The names, in upper case, that were read differently under earlier `meanings`."""
        return {name for name in {*earlier, *self.meanings} if earlier.get(name, "other") != self.read(name)}
