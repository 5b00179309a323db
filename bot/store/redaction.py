"""Taking text that was edited out of a report from wherever it is repeated."""

import re

_WORD = re.compile(r"\w+")


def words_of(*texts: str) -> set[str]:
    return {word for text in texts for word in _WORD.findall(text.casefold())}


def without(text: str, words: set[str], mark: str = "") -> str:
    return _WORD.sub(lambda match: mark if match[0].casefold() in words else match[0], text)
