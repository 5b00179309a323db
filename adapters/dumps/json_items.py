"""The objects in a JSON dump, one at a time, however they are wrapped."""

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
_OWN_KEYS = ("id", "number", "title", "summary")
"""An object that has one of these is a report, whatever else it holds."""
_ODD = re.compile(
    r"\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(?P<half>\\u[dD][89a-fA-F]\w\w)|(?P<control>[\x00-\x08\x0b\x0c\x0e-\x1f])"
)


@dataclass(slots=True)
class _Open:
    """An object or array that has begun."""

    value: Any
    line: int
    passes: bool
    """Whether what is in it is handed on rather than kept."""
    key: str = ""
    wraps: bool = False


def read_items(lines: Lines, unread: Counter[str]) -> Iterator[tuple[int, Any]]:
    """With its line, each value on its own, in arrays back to back, or under one of `LIST_WRAPPERS`.

    Bugzilla gives comments as an object by bug id; each of those gets its `id`. The lists and objects beside a
    wrapper are counted in `unread`.
    """
    stack: list[_Open] = []
    for event, value in _events(lines, stack):
        if event == "map_key":
            stack[-1].key = value
        elif event.startswith("start"):
            stack.append(_begin(stack, event == "start_array", lines.number))
            lines.check_depth(len(stack))
        else:
            done = stack.pop() if event.startswith("end") else _Open(value, lines.number, False)
            if done.wraps:
                beside = ((key, part) for key, part in done.value.items() if part and isinstance(part, list | dict))
                unread.update({key: len(part) for key, part in beside})
            if done.passes or done.wraps:
                continue
            if stack and not stack[-1].passes:
                _attach(stack[-1], done.value)
                continue
            lines.end_report()
            by_id = stack and isinstance(stack[-1].value, dict) and isinstance(done.value, dict)
            yield done.line, {"id": stack[-1].key, **done.value} if by_id else done.value


def _begin(stack: list[_Open], is_array: bool, line: int) -> _Open:
    parent = stack[-1] if stack else None
    outermost = len(stack) == 1 or (len(stack) > 1 and stack[-2].passes and isinstance(stack[-2].value, list))
    wrapped = parent and outermost and parent.key in (LIST_WRAPPERS if is_array else WRAPPERS)
    if parent and wrapped and not parent.passes and not any(key in parent.value for key in _OWN_KEYS):
        parent.wraps = True
        return _Open([] if is_array else {}, line, passes=True)
    return _Open([] if is_array else {}, line, passes=is_array and (parent is None or parent.passes))


def _attach(parent: _Open, value: Any) -> None:
    if isinstance(parent.value, list):
        parent.value.append(value)
    else:
        parent.value[parent.key] = value


def _mend(match: re.Match[str]) -> str:
    """Half a surrogate pair cannot be stored, and a bare control character is not JSON."""
    return "\ufffd" if match["half"] else f"\\u{ord(match[0]):04x}" if match["control"] else match[0]


def _read_whole(text: str) -> dict[str, Any] | None:
    """A line of a history file with its lists, many times faster than by events. Anything odd is left to those."""
    try:
        item = from_json(text, allow_inf_nan=False) if text.startswith("{") else {}
    except ValueError:
        return None
    return item if item.keys() >= {"id", "created_at", "comments"} and not item.keys() & LIST_WRAPPERS else None


def _events(lines: Lines, stack: list[_Open]) -> Iterator[tuple[str, Any]]:
    events = ijson.sendable_list()
    parser = ijson.basic_parse_coro(events, multiple_values=True, use_float=True)
    parser.send(b"0 ")  # it refuses to end without a value
    events.clear()
    try:
        for text in lines:
            if not stack and (item := _read_whole(text)):
                yield "whole", item
                continue
            parser.send(_ODD.sub(_mend, text).encode())
            yield from events
            events.clear()
        parser.close()
    except (ijson.JSONError, UnicodeDecodeError) as error:
        cause = str(error).removeprefix("b'").split("\\n")[0].splitlines()[0][:80].rstrip(".")
        raise lines.error(f"not valid JSON ({cause}). If it was cut short, export it again") from None
    yield from events
