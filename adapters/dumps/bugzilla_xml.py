"""This module turns Bugzilla's `show_bug` XML into the objects that its REST API returns."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from typing import Any
from xml.parsers import expat

from adapters.bugzilla.resolutions import Resolutions
from adapters.dumps.columns import JIRA_EXPORT
from adapters.dumps.source import Lines, NotADump, Unreadable
from adapters.dumps.times import Times

EXPORT_ADVICE = "Export it with show_bug.cgi?ctype=xml&id=1&id=2"
_FIELDS = {
    **{name: name for name in ("product", "component", "version", "op_sys", "resolution", "keywords", "assigned_to")},
    "bug_id": "id",
    "short_desc": "summary",
    "reporter": "creator",
    "dup_id": "dupe_of",
    "bug_status": "status",
    "rep_platform": "platform",
    "bug_severity": "severity",
    "creation_ts": "creation_time",
    "delta_ts": "last_change_time",
    "cf_last_resolved": "cf_last_resolved",
}
_COMMENT_FIELDS = ("thetext", "who", "bug_when", "comment_count")
_TIMES = ("creation_time", "last_change_time", "cf_last_resolved")
_UNWANTED = re.compile(
    r"""[\x00-\x08\x0b\x0c\x0e-\x1f\ufeff\ufffe\uffff] | &\#(?P<code>[0-9]++|x[0-9a-f]++);
      | <\?xml\ [^<>]{,200}\?> | <!DOCTYPE\ [^<>\[]{,500}>""",
    re.VERBOSE | re.IGNORECASE,
)
"""This matches the control characters that Bugzilla writes though XML forbids them, and each file's prolog."""
_DUPLICATE_NOTICE = re.compile(r"\*\*\* This bug has been marked as a duplicate of (?:bug )?(\d{1,18}) \*\*\*")


def read_bugs(
    lines: Lines, times: Times, resolutions: Resolutions, unread: Counter[str]
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each bug or error stub comes with its line number.

    The file is parsed inside an added root element, where it cannot declare entities.
    """
    if re.search(r"<rss\s", lines.head) and "<key id=" in lines.head:
        raise NotADump(f"{lines.path} is Jira's XML, which Triagist does not read. {JIRA_EXPORT}.")
    if not re.search(r"<bug(?:zilla)?[\s>]|<!ENTITY", lines.head):
        raise NotADump(f"{lines.path} is a web page, or XML that is not Bugzilla's. {EXPORT_ADVICE}.")
    collector, parser = _BugCollector(lines, unread), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = collector.start, collector.end
    parser.CharacterDataHandler, parser.buffer_text = collector.text, True
    parser.Parse("<dump>")
    try:
        for piece in _batches(lines, parser):
            parser.Parse(piece)
            while collector.done:
                line, bug, comments = collector.done.popleft()
                try:
                    yield line, bug if "error" in bug else _as_rest(bug, comments, times, resolutions)
                except Unreadable as error:
                    raise lines.error(error, line) from None
        parser.Parse("</dump>", True)
    except expat.ExpatError as error:
        if "<!ENTITY" in lines.head:
            raise lines.error("it declares entities, which Bugzilla never does, so it is not read") from None
        raise lines.error(
            f"not valid XML ({expat.ErrorString(error.code)}). If it was cut short, export it again"
        ) from None


def _batches(lines: Lines, parser: expat.XMLParserType) -> Iterator[bytes]:
    """A batch is one line, but doubles within a long comment or tag, which expat parses again from its start."""
    batch, fed = bytearray(), 0
    for piece in lines:
        batch += _UNWANTED.sub(_keep_allowed, piece).encode()
        if len(batch) + 1000 >= fed - parser.CurrentByteIndex:
            yield bytes(batch)
            fed += len(batch)
            batch.clear()
    yield bytes(batch)


def _keep_allowed(match: re.Match[str]) -> str:
    """A match is removed unless it is a reference to a character that XML allows."""
    digits = (match["code"] or "").lower()
    code = int(digits.lstrip("x0")[:8] or "0", 16 if digits.startswith("x") else 10)
    allowed = code in (9, 10, 13) or 0x20 <= code < 0xD800 or 0xE000 <= code < 0xFFFE or 0x10000 <= code < 0x110000
    return match[0] if allowed else ""


class _BugCollector:
    """The collector keeps only the fields that are used, so attachments take no memory."""

    def __init__(self, lines: Lines, unread: Counter[str]) -> None:
        self.lines = lines
        self.unread = unread
        self.done: deque[tuple[int, dict[str, Any], list[dict[str, str]]]] = deque()
        self._path: list[str] = []
        self._text: list[str] = []
        self._begin_bug({})

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self._path.append(name)
        self._text.clear()
        self.lines.check_depth(len(self._path))
        if name == "bug":
            self._begin_bug(attributes)
        elif name == "long_desc":
            self._comments.append(attributes)
        elif name == "flag" and self._path[-2:-1] == ["bug"]:
            self._bug.setdefault("flags", []).append(attributes)
        elif name == "attachment" or self._path[-2:-1] == ["bugzilla"]:
            self.unread[name] += 1

    def text(self, text: str) -> None:
        if self._path[-1] == "data":
            self.lines.end_report()
        else:
            self._text.append(text)

    def end(self, name: str) -> None:
        parent, text = self._path[-2:][0], "".join(self._text)
        self._path.pop()
        if name == "bug":
            self.done.append((self._line, self._bug, self._comments))
            self.lines.end_report()
        elif parent == "bug" and name in _FIELDS:
            self._bug[_FIELDS[name]] = text.strip()
        elif parent == "bug" and name == "group":
            self._bug["groups"].append(text)
        elif parent == "long_desc" and name in _COMMENT_FIELDS and self._comments:
            self._comments[-1][name] = text

    def _begin_bug(self, attributes: dict[str, str]) -> None:
        self._line = self.lines.number
        self._bug: dict[str, Any] = {"groups": [], **({"error": attributes["error"]} if "error" in attributes else {})}
        self._comments: list[dict[str, str]] = []


def _as_rest(
    bug: dict[str, Any], comments: list[dict[str, str]], times: Times, resolutions: Resolutions
) -> dict[str, Any]:
    """Old versions do not number comments.

    They name a duplicate's original only in a comment, whose time is the closing time.
    """
    if not bug.get("id", "").isdecimal() or not bug.get("creation_time"):
        raise Unreadable(f"the bug lacks its bug_id or creation_ts. {EXPORT_ADVICE}, without field=")
    notices = [(match[1], each) for each in comments if (match := _DUPLICATE_NOTICE.search(each.get("thetext", "")))]
    if notices and resolutions.read(bug.get("resolution", "")) == "duplicate":
        bug = {"dupe_of": notices[-1][0], "cf_last_resolved": notices[-1][1].get("bug_when")} | bug
    listed = [
        {
            "count": int(each.get("comment_count", str(index)).strip() != "0"),
            "text": each.get("thetext", ""),
            "is_private": each.get("isprivate") == "1",
            "creator": each.get("who", "").strip(),
            "creation_time": times.read(each["bug_when"]).isoformat() if each.get("bug_when", "").strip() else None,
        }
        for index, each in enumerate(comments)
    ]
    return {
        **bug,
        **{key: times.read(bug[key]).isoformat() for key in _TIMES if bug.get(key)},
        **({"comments": listed} if comments else {}),
        "resolution": bug.get("resolution", "").strip("-"),
    }
