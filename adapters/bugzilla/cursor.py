"""Where a scan stands, as the opaque string that the store keeps."""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace

from adapters.bugzilla.defaults import Term
from adapters.bugzilla.resolutions import STOCK
from models.domain.reports import Resolution

log = logging.getLogger(__name__)

OVERLAP = 300
"""Seconds by which scans overlap: a change is stamped before it commits, and a search index may lag."""


@dataclass(frozen=True, slots=True)
class Cursor:
    products: tuple[str, ...]
    since: float | None = None
    """Changes stamped before this have been read. None until the first sync is complete."""
    started: float | None = None
    """The server's time when an unfinished scan began."""
    after: int = 0
    """The last id that an unfinished scan has dealt with."""
    lookback: float = 0
    """How far before `since` an unfinished scan reaches."""
    seen: Mapping[str, str] = field(default_factory=dict)
    """A fingerprint, by id, of each bug that was read and that the overlap will bring up again."""
    defaults: tuple[Term, ...] = ()
    meanings: Mapping[str, Resolution] = field(default_factory=STOCK.copy)
    """How resolutions were read. A cursor that does not say is from a release that knew only the stock ones."""
    former: Mapping[str, float] = field(default_factory=dict)
    """Products that were removed, and when. Their bugs until then are mirrored, so polls still watch for edits."""

    def dump(self) -> str:
        return json.dumps({item.name: getattr(self, item.name) for item in fields(self)}, separators=(",", ":"))


def load_cursor(text: str | None, products: tuple[str, ...]) -> Cursor:
    """The saved position; or the very start if there is none, it is unreadable, or a product has been added."""
    if text is None:
        return Cursor(products)
    try:
        cursor = Cursor(**json.loads(text))
    except (TypeError, ValueError):
        log.warning("The saved Bugzilla cursor is unreadable; reading every bug again")
        return Cursor(products)
    removed = dict.fromkeys(cursor.products, cursor.since + OVERLAP) if cursor.since is not None else {}
    former = {product: at for product, at in {**cursor.former, **removed}.items() if product not in products}
    if set(products) <= set(cursor.products):
        return replace(cursor, products=products, former=former)
    return Cursor(products, defaults=cursor.defaults, former=former)
