"""This module reads a cell. In JSON, or in a table made from JSON, a cell may hold an object or a list."""

import ast
import json
import re
import unicodedata
import warnings
from contextlib import suppress
from typing import Any

from adapters.dumps.source import Unreadable

_BLANKS = {"", "-", "--", "---", "unresolved", "unassigned", "none", "null", "nan", "nat", "n/a", "na", "#n/a", "<na>"}
_NAME_KEYS = (
    *("login", "username", "uniquename", "namewithowner", "name", "nickname", "displayname", "fullname", "title"),
    *("emailaddress", "email", "value", "label", "raw", "text", "key", "user", "assignee", "accountid", "userid"),
    *("assigneeid", "number", "id", "$date"),
)
"""An object stands for the value of the first of these keys that it has."""
_PYGITHUB = re.compile(r'(?:NamedUser\(login|Label\(name)="([^"]*)"\)')
_LONGEST_LITERAL = 1 << 16
_YES = (
    "yes y true t 1 1.0 x ✓ ✔ on ja jā jah oui si sí sì sim da ano áno tak taip igen kyllä bai po ya evet bəli có "
    "да так тийм ναι כן نعم آری بله ஆம் ใช่ はい 是 예 wahr vrai verdadero verdadeiro vero waar prawda истина"
)
_NO = (
    "no n false f 0 0.0 off nein nee nej nei non não nie ne nē nem nu ei ez tidak hayır hayir xeyr không "
    "нет не ні үгүй όχι οχι לא لا خیر இல்லை ไม่ いいえ 否 아니오 아니요 falsch faux falso onwaar fałsz ложь"
)
_FLAGS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_NUMBER = re.compile(r"['#]?(\d{1,18}|[1-9]\d{0,2}(?:[,. ']\d{3}){1,5})(?:[.,]0{1,2})?")


def read_text(cell: Any) -> list[str]:
    """Unlike `read_values`, this keeps text that looks like a list or a blank, since a title may be `None`."""
    return [text] if (text := "\n".join(_texts(cell)).strip()) else []


def read_values(cell: Any) -> list[str]:
    """Blanks are left out, and an object stands for its name."""
    texts = (text.strip() for text in _texts(_parse_literal(cell) if isinstance(cell, str) else cell))
    return [text for text in texts if text.casefold() not in _BLANKS]


def read_flag(text: str) -> bool | None:
    return _FLAGS.get(text.casefold())


def read_id(text: str | None) -> int | str | None:
    """Spreadsheets and data frames add decimals, separators and quotes to a number. Mantis adds leading zeros."""
    text = text and unicodedata.normalize("NFKC", text)
    return int(re.sub(r"\D", "", match[1])) if text and (match := _NUMBER.fullmatch(text)) else text


def split(text: str) -> list[str]:
    return [part for part in map(str.strip, re.split("[,;|\n]", text)) if part]


def _texts(cell: Any) -> list[str]:
    if isinstance(cell, list | tuple):
        return [text for each in cell for text in _texts(each)]
    if not isinstance(cell, dict):
        return [] if cell is None else [str(cell).encode("utf-8", "replace").decode()]
    inner = {str(key).replace("_", "").casefold(): value for key, value in cell.items()}
    if keys := [key for key in ("nodes", "edges", "node", *_NAME_KEYS) if key in inner]:
        return next((texts for key in keys if any(texts := _texts(inner[key]))), [])
    if inner:
        raise Unreadable(f"an object with the keys {', '.join(map(str, cell))[:80]!r} has no name, login or text")
    return []


def _parse_literal(text: str) -> Any:
    """Data frames write lists and objects into a cell as JSON, or as Python prints them."""
    text = text.strip()
    if _PYGITHUB.match(text.removeprefix("[")):
        return _PYGITHUB.findall(text)
    if not re.match(r"""[\[{]\s*['"{}\]]""", text):
        return text
    with suppress(ValueError, RecursionError):
        return _check_literal(json.loads(text))
    with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if len(text) <= _LONGEST_LITERAL:
            return _check_literal(ast.literal_eval(re.sub(r"'\s+'", "', '", text)))  # NumPy omits commas.
    raise Unreadable(f"{text[:40]!r} begins like a list or an object, but is not a whole one")


def _check_literal(value: Any, depth: int = 0) -> Any:
    if depth > 20 or not isinstance(value, dict | list | tuple | str | int | float | None):
        raise ValueError
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ():
        _check_literal(each, depth + 1)
    return value
