"""Reading an attachment's text as the site's least privileged reader."""

from adapters.bugzilla.attachments import is_public_text
from adapters.bugzilla.client import Client
from adapters.bugzilla.errors import Absent, LoginRequired, UnknownUser
from adapters.bugzilla.history import Json
from adapters.bugzilla.reader import Reader
from adapters.tracker import LARGEST_ATTACHMENT


def read_text(reader: Reader, id: int, key: int) -> str | None:
    """See `Tracker.read_attachment`. On a login-only site our account reads it, and may see more than others do."""
    try:
        attachment = _read(reader.visibility.public, key)
    except LoginRequired:
        attachment = _read(reader.client, key) if reader.visibility.select([id]) else None
    if not (attachment and attachment.get("bug_id") == id and is_public_text(attachment)):
        return None
    data: bytes = attachment["data"]
    return data.decode("utf-8", "replace") if 0 < len(data) <= LARGEST_ATTACHMENT and b"\0" not in data else None


def _read(client: Client, key: int) -> Json | None:
    try:
        return client.read_attachment(key)
    except (Absent, UnknownUser):  # a private attachment has the error code of a hidden account
        return None
