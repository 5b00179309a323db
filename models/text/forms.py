"""This module finds the parts of the tracker's form that a reporter left empty.

It knows GitHub's issue forms, Markdown templates, and Bugzilla's guided form. A report does not say which form it was
filed with, so a heading with nothing under it counts only if forms commonly have such a heading.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from models.domain.reports import Report

LONGEST, LONGEST_LINE = 20_000, 300
"""A description, and each of its lines, is read only this far."""

_BOLD_LEVEL, _PLAIN_LEVEL = 7, 8
"""Markdown's own headings have the levels 1 to 6."""
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_COMMENT_MARK = "<!---->"
_FENCE = re.compile(r"`{3,}[^`]*|~{3,}.*")
_HEADING = re.compile(r"(?P<hashes>#{1,6}) +(?P<name>.{2,100})|\*\*(?P<bold>[^*]{2,100})\*\*:?")
_PLAIN_HEADING = re.compile(
    r"(steps to reproduce|(?:actual|expected) (?:results?|behaviou?r)|description of problem|how reproducible"
    r"|how often does this happen|version-release number[^:]*|additional info(?:rmation)?)[:?](.*)",
    re.IGNORECASE,
)
_FIELD = re.compile(r"(?:[-*] +|(?=.*\[e))([^:\[]{2,50}):?\s*(?:(\[e\.?g\b[^]]*\])|(?<=:))")
"""This is an item of a list, such as "- Version: [e.g. 22]", with no value of the reporter's."""
_ITEM_OR_HEADING = re.compile(r"[-*#]")
_REQUIRED = re.compile(
    r"\b(?:steps|reproduc\w+|expect\w*|actual|behaviou?r|descri\w+|problem|summary|happen\w*|version|environment"
    r"|system|os|platform|browser)\b",
    re.IGNORECASE,
)
_OPENING = re.compile(r"\b(?:description|summary|problem)\b", re.IGNORECASE)
_OPTIONAL = re.compile(
    r"\b(?:additional|supplemental|anything else|other|optional|if (?:any|applicable|relevant|available)"
    r"|alternatives?|screenshots?|notes?|comments?|workarounds?|possible (?:solution|fix))\b",
    re.IGNORECASE,
)
_PROMPT = re.compile(
    r"""(?:\d\.|[-*>])? \s* [_*]? (?:
        no\ response(?=[_*]) | a\ clear\ and\ concise\ description\ of\ .*
      | if\ applicable,\ add\ .* | add\ any\ other\ context\ .*
      | (?:steps|code)\ to\ reproduce(?:\ the\ behaviou?r)?: | go\ to\ '\.+' | click\ on\ '\.+'
      | scroll\ down\ to\ '\.+' | see\ error | \[(?:first|second|and\ so\ on).{0,12}\] | \#\ example\ code
      | (?:please\ )? (?:describe|explain|tell\ us|paste|provide|enter|write|replace\ this)\ .*
        \b(?:here|you|your|the\ (?:bug|problem|issue)|what\ happen\w+)\b .*
      | what\ (?:did\ you|happened|should\ have\ happened) .{0,30}\?
    ) [_*]?""",
    re.IGNORECASE | re.VERBOSE,
)
"""Templates leave these lines for the reporter to replace."""
_BLANK = re.compile(r"(?:\d\.|[-*_.…\s])*|User Agent: .*|Build ID: \d+|[-*] \[[ xX]\] I\b.*")
"""These lines say nothing of the problem: empty list items, what Bugzilla adds, and boxes such as "I have searched"."""


@dataclass(slots=True)
class _Part:
    heading: str
    level: int = 0
    """A part with a higher level, which follows this one, is within it."""
    is_answered: bool = False
    has_prompt: bool = False
    """The form's own text stands in place of an answer."""
    empty_fields: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return bool(self.heading) and not self.is_answered and (self.has_prompt or _is_required(self.heading))

    def read(self, line: str, following: str) -> bool:
        """Note what a line says of the form, and return whether it is the reporter's own."""
        text = line.replace(_COMMENT_MARK, "").strip()
        has_no_value = not following or (
            _ITEM_OR_HEADING.match(following.strip()) and _indent(following) <= _indent(line)
        )
        if (item := _FIELD.fullmatch(text)) and (item[2] or (has_no_value and _is_required(item[1]))):
            self.empty_fields.append(item[1].strip("*` "))
        elif not text or _PROMPT.fullmatch(text):
            self.has_prompt = True
        else:
            return not (_BLANK.fullmatch(text) or _FENCE.fullmatch(text))
        return False


def empty_parts(report: Report) -> list[str]:
    """Return the headings of those parts, in their order. Catch-alls such as "Additional context" are left out."""
    parts = [part for part in _parts(report.body) if not _OPTIONAL.search(part.heading)]
    answered = {part.heading for part in parts if part.is_answered}
    names: list[str] = []
    for part in parts:
        names += part.empty_fields or ([part.heading] if part.is_empty and part.heading not in answered else [])
    return list(dict.fromkeys(names))


def is_unfilled(report: Report) -> bool:
    """Return whether the description is a form in which the reporter has written nothing."""
    parts = _parts(report.body)
    return not any(part.is_answered for part in parts) and sum(part.is_empty for part in parts) >= 2


def _parts(body: str) -> list[_Part]:
    """The first part has no heading, and holds whatever precedes the form."""
    parts = [_Part("")]
    for (line, is_code), (following, _) in pairwise([*_lines(body), ("", False)]):
        if not is_code and (found := _heading(line, following)):
            part, line = found
            parts.append(part)
        if line and parts[-1].read(line, following):
            _note_answer(parts)
    if len(body) > LONGEST:
        _note_answer(parts)
    for part, after in pairwise(parts[1:]):
        part.is_answered |= after.is_answered and not part.has_prompt and _is_reporters_heading(after, part)
    return parts


def _is_reporters_heading(part: _Part, before: _Part) -> bool:
    """Return whether the reporter has begun an answer with a heading of their own, and not a smaller one."""
    is_larger = part.level < before.level < _BOLD_LEVEL
    return is_larger or not _is_common(part.heading) or bool(_OPENING.search(part.heading))


def _heading(line: str, following: str) -> tuple[_Part, str] | None:
    """Return the part that a line begins, and any answer on the same line."""
    text = line.replace(_COMMENT_MARK, "").strip()
    if found := _HEADING.fullmatch(text):
        name, _, answer = (found["name"] or found["bold"]).strip("#*: ").partition(": ")
        is_label = _is_common(name) or text.rstrip("*").endswith(":") or following.strip() == _COMMENT_MARK
        is_own = found["bold"] and not is_label
        return _Part(name, len(found["hashes"] or "") or _BOLD_LEVEL), text if is_own else answer
    if found := _PLAIN_HEADING.fullmatch(text):
        return _Part(found[1], _PLAIN_LEVEL), found[2].strip()
    return None


def _is_common(heading: str) -> bool:
    return bool(_REQUIRED.search(heading) or _OPTIONAL.search(heading))


def _is_required(heading: str) -> bool:
    """Return whether forms commonly ask for this. A heading of many words may be a sentence of the reporter's."""
    return bool(_REQUIRED.search(heading)) and len(heading.split()) <= 6


def _note_answer(parts: list[_Part]) -> None:
    """Mark the last part as answered, and each part that it is within."""
    if parts[-1].is_answered:
        return
    level = parts[-1].level + 1
    for part in reversed(parts[1:] or parts):
        if part.level < level:
            part.is_answered, level = True, part.level


def _lines(body: str) -> Iterator[tuple[str, bool]]:
    """Yield each line that is not blank, and whether it is in a fenced block of code.

    A line is shortened and keeps only single spaces after its indent, so that no pattern can take long on it.
    """
    is_code = False
    for line in _COMMENT.sub(_COMMENT_MARK, body[:LONGEST]).splitlines():
        text = " ".join(line.split())[:LONGEST_LINE]
        if _FENCE.fullmatch(text):
            is_code = not is_code
        if text:
            yield line[: _indent(line)] + text, is_code


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
