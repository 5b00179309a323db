"""A first sync reads the latest bugs before the history, and each request here costs the same on any site."""

from adapters.bugzilla.history import Json
from adapters.bugzilla.reader import BATCH, FIELDS, Reader
from adapters.tracker import Latest, Page

_SEARCHES = {"filed": {"order": "bug_id DESC"}, "active": {"order": "changeddate DESC", "resolution": "---"}}


def has_more_than(reader: Reader, count: int) -> bool:
    return bool(reader.client.search(["id"], product=list(reader.products), order="bug_id", limit=1, offset=count))


def read_latest(reader: Reader, order: Latest, offset: int) -> Page:
    """The site may cut a search short, so a page can take several. Only an empty reply is the end."""
    bugs: list[Json] = []
    while len(bugs) < BATCH:
        window = {"limit": BATCH - len(bugs), "offset": offset + len(bugs)}
        if not (found := reader.client.search(FIELDS, product=list(reader.products), **_SEARCHES[order], **window)):
            break
        bugs += found
    batch = reader.read(list({bug["id"]: bug for bug in bugs}.values()))  # A change between searches repeats a bug.
    cursor = str(offset + len(bugs)) if len(bugs) >= BATCH else ""
    return Page(tuple(batch.records), cursor, tuple(batch.hidden), None, tuple(batch.malformed))
