"""This module recognises a title that the tracker's form filled in, and the reporter left as it was."""

import re
from collections.abc import Iterable

_KIND = (
    r"bugs?|defect|regression|regressed|enh|enhancement|feature|request|question|issue|problem|report|proposal|idea"
    r"|suggestion|feedback|help|urgent|critical|important|reopen(?:ed)?|again"
)
KIND_OF_REPORT = re.compile(rf"\b(?:{_KIND})\b")
"""These words say what kind of report it is, and nothing about its subject."""

_REQUEST = re.compile(r"\b(?:enh|enhancement|feature(?:.request)?|proposal|rfc|rfe|wishlist|suggestion)$")
_REQUEST_TAG = re.compile(rf"\W*{_REQUEST.pattern.removesuffix('$')}\s*[:\])]")

_SLOT = r"(?:title|summary|headline|subject|description)"
_ONLY_PREFIX = re.compile(rf"(?:\[[\w-]*(?: [\w-]+)?\]|[\w/.-]{{1,40}}:|\b(?:{_KIND}|new|untitled|{_SLOT})\b|\W)*+")
_INSTRUCTION = re.compile(
    rf"""(?:^|[:\[(<\]-]\s?)(?:please\ )?(?:
        (?:put|type|enter|insert|write|add|describe|summari[sz]e|your)\b[^:]{{0,50}}\bhere\W*$
      | (?:replace|change|edit)\ (?:this|me)\b(?:\ (?:{_SLOT}|text|line|with)\b|\W*$)
      | (?:briefly\ )?(?:describe|summari[sz]e)\ (?:the|your)\ (?:{_KIND})\W*$
      | (?:an?\ )?(?:short|brief|concise|descriptive|one.line|your|issue|bug)\ (?:\w+\ )?{_SLOT}
        (?:\ of\ (?:the|your)\ \w+)?\W*$
      | {_SLOT}\ (?:goes\ )?here\W*$
    ) | (?:^|[:\]]\s?)[<\[{{]{_SLOT}[>\]}}]$""",
    re.VERBOSE,
)


def is_placeholder(title: str) -> bool:
    """Return whether the title is only a tag or a prefix, such as "[BUG]", or still asks the reporter for a title."""
    title = title.casefold().strip()
    return bool(_ONLY_PREFIX.fullmatch(title) or _INSTRUCTION.search(title))


def is_request(title: str, labels: Iterable[str]) -> bool:
    """Return whether the title's tag or a label says that the report asks for something new."""
    return bool(_REQUEST_TAG.match(title.casefold()) or any(_REQUEST.search(each.casefold()) for each in labels))
