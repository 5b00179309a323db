"""A cursor says where a scan stands. The store keeps it as an opaque string."""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace

from adapters.bugzilla.defaults import Period
from adapters.bugzilla.resolutions import STOCK
from models.domain.reports import Resolution

log = logging.getLogger(__name__)

OVERLAP = 300
"""Scans overlap by this many seconds: a change is stamped before it commits, and a search index may lag."""


@dataclass(frozen=True, slots=True)
class Cursor:
    products: tuple[str, ...]
    since: float | None = None
    """Changes stamped before this have been read. It is None until the first sync is complete."""
    started: float | None = None
    """An unfinished scan began at this server time."""
    after: int = 0
    """An unfinished scan has dealt with the ids up to this one."""
    lookback: float = 0
    """An unfinished scan reaches this many seconds before `since`."""
    seen: Mapping[str, str] = field(default_factory=dict)
    """This maps ids to fingerprints, for the bugs that the overlap will bring up again."""
    defaults: tuple[Period, ...] = ()
    meanings: Mapping[str, Resolution] = field(default_factory=STOCK.copy)
    """Resolutions were read with these meanings. Old cursors knew only the stock ones."""
    former: Mapping[str, float] = field(default_factory=dict)
    """This maps removed products to when they were removed. Polls still watch their earlier bugs for edits."""

    def dump(self) -> str:
        return json.dumps({item.name: getattr(self, item.name) for item in fields(self)}, separators=(",", ":"))


def load_cursor(text: str | None, products: tuple[str, ...]) -> Cursor:
    """Start from the beginning if the cursor is missing or unreadable, or if a product has been added."""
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
