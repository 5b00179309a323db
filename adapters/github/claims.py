"""This module finds "dup of #N" in a comment, as people wrote before GitHub had a field for duplicates."""

import re
from dataclasses import dataclass

from adapters.github.fields import is_same_name
from adapters.tracker import is_automatic

_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|<!--.*?(?:-->|\Z)|~~[^\n]*?~~|(`+)[^`\n]+\1", re.DOTALL)
_QUOTED = re.compile(r'^(?: *>| {4}|\t).*|"[^"\n]*"|“[^”“\n]*”', re.MULTILINE)
_LINK = re.compile(r"\[[^\][\n]*\]\((https?://(?:(?!\]\()[^\s)])++)\)")
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n")
_ORIGINAL = r"""[\ :]+(?:(?:issue|bug)\ +)?<?
    (?: https?://[^/\s]+/(?P<site>[\w.-]+/[\w.-]+)/(?P<kind>issues|pull)/
      | (?P<repository>[\w.-]+/[\w.-]+)?\#
      | gh-
      | (?=\d+\ *(?:$|[,;!)]|\.(?!\d)))  # a bare number must end its clause: not "dup of 2 other reports"
    )(?P<number>\d{1,9})\b"""
_CLAIM = re.compile(rf"\b(?:dup(?:e|licate)?\.?\ +of|duplicates|duplicated\ by){_ORIGINAL}", re.I | re.VERBOSE)
_COMMAND = re.compile(rf"(?<![^\s(])[/\\]dup(?:e|licate)?(?:[\ -]of)?{_ORIGINAL}", re.I | re.VERBOSE)
_BARE_COMMAND = re.compile(r"^ *[/\\]dup(?:e|licate)? *$", re.I | re.MULTILINE)
_DOUBT = re.compile(
    r"\b(?:not|never|no longer|isnt|if|unless|whether|maybe|may|might|could|perhaps|possibl[ey]|potential(?:ly)?"
    r"|partial(?:ly)?|almost|thought)\b|n['’]t\b",
    re.IGNORECASE,
)
_HEDGE = re.compile(r"\b(?:looks?|seems?|sounds?|appears?|probabl[ey]|likely|think|believe|suspect|guess)\b", re.I)
_CLOSING = re.compile(r"\bclos(?:e|ed|ing)\b", re.IGNORECASE)
_OTHER_SUBJECT = re.compile(r"#\d+ +(?:(?:is|was|as) +(?:an? +)?)?$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Claim:
    original: int | None
    """It is None if the comment names no original, or one that is not an issue of the same repository."""


def find_claim(text: str, repository: str) -> Claim | None:
    """Find the first plain claim. Negations, questions, quotes, code and our own comments make none.

    A hedge such as "looks like" counts only in a comment that also speaks of closing. A command for a project's bot,
    such as "/dup #14", needs no such support.
    """
    if "dup" not in text.lower() or is_automatic(text):
        return None
    prose = _LINK.sub(r"\1", _QUOTED.sub("…", _NOT_PROSE.sub("…", text))).replace("*", "").replace("\r", "")
    closing = bool(_CLOSING.search(prose))
    for sentence in _SENTENCE_END.split(prose):
        command = _COMMAND.search(sentence)
        match = command or _CLAIM.search(sentence)
        if match and _is_plain(sentence[: match.start()], sentence[match.end() :], closing or bool(command)):
            home = match["site"] or match["repository"] or repository
            return Claim(int(match["number"]) if is_same_name(home, repository) and match["kind"] != "pull" else None)
    return Claim(None) if _BARE_COMMAND.search(prose) else None


def _is_plain(before: str, after: str, may_hedge: bool) -> bool:
    is_question = after.rstrip(" )!").endswith("?")
    if is_question or _DOUBT.search(before) or _OTHER_SUBJECT.search(before):
        return False
    return may_hedge or not _HEDGE.search(before)
