"""What a site's resolutions mean. Each Bugzilla has its own."""

from collections.abc import Mapping

from models.reports import Resolution

KNOWN: dict[str, Resolution] = {
    **dict.fromkeys(("FIXED", "ERRATA", "CURRENTRELEASE", "NEXTRELEASE", "RAWHIDE"), "fixed"),
    **dict.fromkeys(("CODE_FIX", "PATCH_ALREADY_AVAILABLE"), "fixed"),
    "DUPLICATE": "duplicate",
}


class Resolutions:
    """The known ones, overruled by those that the user names. Letter case does not matter."""

    def __init__(self, own: Mapping[str, Resolution] | None = None) -> None:
        self._meanings = KNOWN | {name.strip().upper(): meaning for name, meaning in (own or {}).items()}

    def read(self, name: str) -> Resolution:
        return self._meanings.get(name.strip().upper(), "other")
