"""This module finds the text files that a reporter uploaded. A file's key is its path on the site."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from adapters.github.timeline import Step
from adapters.tracker import MOST_ATTACHMENTS
from models.domain.events import Attached
from models.domain.reports import NEW_FOR, Person, Report
from models.text.markup import visible_text, without_quotations

_KEY = re.compile(
    r"(?:user-attachments|[\w-]{1,100}/(?!\.+/)[\w.-]{1,100})/files/\d{1,20}/"
    r"(?P<name>[\w.%+~-]{1,255}\.(?i:txt|log|debug|md|json))",
    re.ASCII,
)


def is_key(key: str) -> bool:
    """Accept only the path of an uploaded text file, which can be taken for no other path."""
    match = _KEY.fullmatch(key)
    return match is not None and not re.search(r"[/\\\x00-\x1f]", unquote(match["name"]))


def find_keys(text: str, site: str) -> list[str]:
    """Find links to text files on `site`, outside quotations and HTML comments."""
    if "/files/" not in text:
        return []
    own = visible_text(without_quotations(text), "markdown")
    paths = re.findall(rf"""(?<![\w/=?&#@.-])(?i:{re.escape(site)})/([^\s<>()\[\]"'`*]+)""", own)
    return [key for path in paths if is_key(key := path.rstrip(".,;:!?"))]


def list_uploads(
    report: Report, reporter: Person | None, steps: Iterable[Step], site: str, by: str | None, is_theirs: bool
) -> list[Attached]:
    """List the first 3 files in the description and the reporter's early comments, each at its first mention.

    GitHub does not say who uploaded a file, so the description counts only if it `is_theirs` alone.
    """
    texts = [(report.created_at, report.body)] if is_theirs else []
    for step in steps:
        if step.kind == "commented" and step.is_by(reporter) and step.at <= report.created_at + NEW_FOR:
            texts.append((max(step.at, report.created_at), step.text))
    times: dict[str, float] = {}
    for at, text in texts:
        for key in find_keys(text, site):
            times.setdefault(key, at)
    return [Attached(at, report.id, by, key) for key, at in list(times.items())[:MOST_ATTACHMENTS]]
