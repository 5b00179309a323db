"""This module helps to check that a quotation is in a report, whatever its spacing or letter case."""

import html
import re
import unicodedata

_ENTITY = re.compile(r"&(?:#\d{1,20}(?!\d);?|#[xX][0-9a-fA-F]+;?|[^\t\n\f <&#;]{1,32};?)")


def unescape(text: str) -> str:
    """Resolve character references. `html.unescape` alone raises on a number with thousands of digits."""
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text)


def fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def quotable(title: str, body: str) -> str:
    """Return the folded text that must contain any quotation from the report.

    It has entities both as written and resolved, since a reader sees the first in plain text and in code.
    """
    written = f"{title}\n{body}"
    return "\n".join(map(fold, dict.fromkeys((written, unescape(written)))))
