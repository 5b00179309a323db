"""This module streams the objects of a JSON dump, whether or not a list or an object wraps them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import ijson
from pydantic_core import from_json

from adapters.dumps.source import Lines

WRAPPERS = ("bugs", "items", "issues")
LIST_WRAPPERS = (*WRAPPERS, "tickets", "workItems", "value", "data", "results", "records", "rows", "nodes")
_REPORT_KEYS = ("id", "number", "title", "summary")
"""An object that has one of these is a report, whatever else it holds."""
_INVALID_CHARACTERS = re.compile(
    r"\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(?P<half>\\u[dD][89a-fA-F]\w\w)|(?P<control>[\x00-\x08\x0b\x0c\x0e-\x1f])"
)


@dataclass(slots=True)
class _Container:
    """The parser has read the start of this object or array, but not its end."""

    value: Any
    line: int
    streamed: bool
    """The items of a streamed container are yielded one by one, and not kept."""
    key: str = ""
    is_wrapper: bool = False


def read_items(lines: Lines, unread: Counter[str]) -> Iterator[tuple[int, Any]]:
    """Each top-level value, item of an array, or item under one of `LIST_WRAPPERS` comes with its line number.

    Bugzilla lists comments in an object keyed by bug id, so each of its values is given that `id`. The lists and
    objects beside a wrapper are counted in `unread`.
    """
    stack: list[_Container] = []
    for event, value in _events(lines, stack):
        if event == "map_key":
            stack[-1].key = value
        elif event.startswith("start"):
            stack.append(_begin(stack, event == "start_array", lines.number))
            lines.check_depth(len(stack))
        else:
            done = stack.pop() if event.startswith("end") else _Container(value, lines.number, False)
            if done.is_wrapper:
                beside = ((key, part) for key, part in done.value.items() if part and isinstance(part, list | dict))
                unread.update({key: len(part) for key, part in beside})
            if done.streamed or done.is_wrapper:
                continue
            if stack and not stack[-1].streamed:
                _attach(stack[-1], done.value)
                continue
            lines.end_report()
            by_id = stack and isinstance(stack[-1].value, dict) and isinstance(done.value, dict)
            yield done.line, {"id": stack[-1].key, **done.value} if by_id else done.value


def _begin(stack: list[_Container], is_array: bool, line: int) -> _Container:
    parent = stack[-1] if stack else None
    outermost = len(stack) == 1 or (len(stack) > 1 and stack[-2].streamed and isinstance(stack[-2].value, list))
    wrapped = parent and outermost and parent.key in (LIST_WRAPPERS if is_array else WRAPPERS)
    if parent and wrapped and not parent.streamed and not any(key in parent.value for key in _REPORT_KEYS):
        parent.is_wrapper = True
        return _Container([] if is_array else {}, line, streamed=True)
    return _Container([] if is_array else {}, line, streamed=is_array and (parent is None or parent.streamed))


def _attach(parent: _Container, value: Any) -> None:
    if isinstance(parent.value, list):
        parent.value.append(value)
    else:
        parent.value[parent.key] = value


def _repair(match: re.Match[str]) -> str:
    """Half a surrogate pair cannot be stored, and a bare control character is not JSON."""
    return "\ufffd" if match["half"] else f"\\u{ord(match[0]):04x}" if match["control"] else match[0]


def _read_history_line(text: str) -> dict[str, Any] | None:
    """This parses a history line many times faster than events do. The result is None for any other line."""
    try:
        item = from_json(text, allow_inf_nan=False) if text.startswith("{") else {}
    except ValueError:
        return None
    return item if item.keys() >= {"id", "created_at", "comments"} and not item.keys() & LIST_WRAPPERS else None


def _events(lines: Lines, stack: list[_Container]) -> Iterator[tuple[str, Any]]:
    events = ijson.sendable_list()
    parser = ijson.basic_parse_coro(events, multiple_values=True, use_float=True)
    parser.send(b"0 ")  # The parser refuses to end unless it has seen a value.
    events.clear()
    try:
        for text in lines:
            if not stack and (item := _read_history_line(text)):
                yield "whole", item
                continue
            parser.send(_INVALID_CHARACTERS.sub(_repair, text).encode())
            yield from events
            events.clear()
        parser.close()
    except (ijson.JSONError, UnicodeDecodeError) as error:
        cause = str(error).removeprefix("b'").split("\\n")[0].splitlines()[0][:80].rstrip(".")
        raise lines.error(f"not valid JSON ({cause}). If it was cut short, export it again") from None
    yield from events
