"""Taking text that was edited out of a report from wherever it is repeated."""

import re
import unicodedata

_WORD = re.compile(r"\w+")


def fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def quotable(title: str, body: str) -> str:
    """The report as it reads now, folded. Whatever is quoted from it must be in this."""
    from models.text.reading import unescape

    return fold(unescape(f"{title}\n{body}"))


def words_of(*texts: str) -> set[str]:
    return {word for text in texts for word in _WORD.findall(text.casefold())}


def without(text: str, words: set[str], mark: str = "") -> str:
    return _WORD.sub(lambda match: mark if match[0].casefold() in words else match[0], text)
