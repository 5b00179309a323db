import re
from collections.abc import Iterator, Sequence

from adapters.bugzilla.history import Json, parse_time
from adapters.bugzilla.people import is_same_login
from adapters.tracker import LARGEST_ATTACHMENT
from models.domain.reports import NEW_FOR

FIELDS = (
    "id",
    "bug_id",
    "creator",
    "creation_time",
    "file_name",
    "content_type",
    "size",
    "is_private",
    "is_obsolete",
    "is_patch",
)

_TEXT_TYPE = re.compile(r"text/|application/(json|xml)\s*(;|$)", re.IGNORECASE)
_PATCH_TYPE = re.compile(r"text/x-(patch|diff|[\w-]+-request)\b", re.IGNORECASE)
"""Mozilla's variant attaches links to code reviews as `text/x-phabricator-request` and the like."""
_LOG_NAME = re.compile(r"\.(log(\.\d+)?|txt)$", re.IGNORECASE)


def may_have_any(bug: Json, comments: Sequence[Json]) -> bool:
    """Bugzilla adds a comment with each attachment, so most bugs need no request for theirs."""
    return any(
        comment.get("attachment_id") and not comment.get("is_private") and _is_early_and_reporters(comment, bug)
        for comment in comments
    )


def select_attachments(bug: Json, attachments: Sequence[Json]) -> Iterator[tuple[float, str]]:
    """Yield the time and key of each public text that the reporter attached soon after filing."""
    for attachment in attachments:
        if is_public_text(attachment) and _is_early_and_reporters(attachment, bug):
            yield parse_time(attachment["creation_time"]), str(attachment["id"])


def is_public_text(attachment: Json) -> bool:
    """A deleted attachment stays listed, obsolete and empty. One without `is_private` counts as private."""
    kind = attachment.get("content_type") or ""
    return (
        not (attachment.get("is_private", True) or attachment.get("is_obsolete"))
        and not (attachment.get("is_patch") or _PATCH_TYPE.match(kind))
        and bool(_TEXT_TYPE.match(kind) or _LOG_NAME.search(attachment.get("file_name") or ""))
        and 0 < int(attachment.get("size") or 0) <= LARGEST_ATTACHMENT
    )


def _is_early_and_reporters(item: Json, bug: Json) -> bool:
    author, time = item.get("creator"), item.get("creation_time") or item.get("time")
    if not (author and time and is_same_login(author, bug.get("creator") or "")):
        return False
    return parse_time(time) - parse_time(bug["creation_time"]) <= NEW_FOR
