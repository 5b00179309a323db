"""Clues are exact evidence in a report: stack frames, error codes and messages, paths and identifiers."""

import re
from dataclasses import dataclass

FEWEST_FRAMES, MOST_FRAMES = 3, 20
MOST_NAMES = 80

_FRAME = re.compile(
    r"""^[\s>]*+(?:
        (?:\[[\w-]+\]\s*)?at\s+(?:\([\w -]+\)\s+|async\s+|new\s+)?(?P<managed>[\w$<>`/+]+(?:[.:]+[\w$<>`/+]+)+)  # Java
      | File\ "[^"]*[^"/\\]",\ line\ \d+,\ in\ (?P<python>[\w<>]+)
      | \#\d+\s+(?:0x[0-9a-f]+\s+in\s+)?(?P<gdb>[A-Za-z_][\w:~.]+)\s*\(
      | \d+\s+\S+\s+0x[0-9a-f]+\s+(?P<apple>[-+]\[[^\]]+\]|[A-Za-z_][\w:~.]+)
      | \d+:\s+(?:0x[0-9a-f]+\ -\ )?(?P<rust>\w+(?:::[\w<>{}]+)+)
      | (?P<go>(?:[\w./-]+\.\(\*?\w+\)\.|(?>[\w./-]+\.(?=[\w.·])))[\w.·]+)\((?:0x[0-9a-f][^)]*|\.\.\.|\{0x.*)?\)\s*$
    )""",
    re.VERBOSE,
)
_ERROR = re.compile(
    r"(?:\b\w*(?:Exception|Error)\b|\b(?:error|panic|fatal|assertion|failed|warning)\b)[^:\n]{0,20}: *(.{12,})",
    re.IGNORECASE,
)
_NAME = re.compile(
    r"""(?<![\w.])(?:
        [A-Z]{1,6}-?\d{3,6}\b | 0x[8cC][0-9a-fA-F]{7}\b | SIG[A-Z]{3,6}\b      # error codes
      | [A-Za-z_][\w-]{1,200}+(?:(?:\.|::)[A-Za-z_]\w*)+                         # dotted names and files
      | [A-Za-z][a-z0-9]*[a-z][A-Z]\w+ | [A-Z]{2,}[a-z]{2}\w+ | [A-Za-z]+_\w+  # identifiers
    )""",
    re.VERBOSE,
)
_VARIABLE = re.compile(r"(?<!\S)\S*[/\\]\S*|0x[0-9a-fA-F]+|\d+")


@dataclass(frozen=True, slots=True)
class Clues:
    """Each clue is listed once, as written, in order of appearance."""

    frames: tuple[str, ...]
    errors: tuple[str, ...]
    names: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Error:
    name: str
    """This is what stands before the colon, such as `TypeError` or `error C2065`."""
    message: str


def frame_in(line: str) -> str | None:
    """Return the function in a stack frame from Java, .NET, JavaScript, Python, gdb, macOS, Rust or Go."""
    match = _FRAME.match(line)
    return match[match.lastgroup] if match and match.lastgroup else None


def error_in(line: str) -> Error | None:
    match = _ERROR.search(line) if ":" in line else None
    return Error(match[0].partition(":")[0], match[1].strip()[:120]) if match else None


def is_error(line: str) -> bool:
    return error_in(line) is not None


def find_clues(frames: list[str], own: list[str], lines: list[str]) -> Clues:
    """Errors are sought in all `lines`, not only the reporter's `own`, since a common one looks like boilerplate."""
    errors = [error.message for line in [own[0], *lines] if (error := error_in(line))]
    names = _NAME.findall("\n".join(own))
    return Clues(_first(frames, MOST_FRAMES), _first(errors, 5), _first(names, MOST_NAMES))


def error_key(message: str) -> str:
    """Return a key that ignores the message's numbers, addresses and paths."""
    return " ".join(fixed_words(message)[:8])


def fixed_words(text: str) -> list[str]:
    """Return the words in lower case, without numbers, addresses and paths."""
    return _VARIABLE.sub("", text).casefold().split()


def _first(items: list[str], count: int) -> tuple[str, ...]:
    return tuple(dict.fromkeys(items))[:count]
