"""This module splits text into terms. A term is a hash, so no index holds a report's words."""

import re
import sys
import unicodedata
from functools import lru_cache, partial
from itertools import chain
from zlib import crc32

if sys.version_info < (3, 15):
    from Stemmer import Stemmer

    stemmer = partial(Stemmer, maxCacheSize=0)
else:  # PyStemmer has no wheel; this is the same stemmer in pure Python
    from snowballstemmer import stemmer

BUCKETS = 1 << 22

STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about above after again all also am an and any are aren as at be because been before being below between
        both but by can could did didn do does doesn doing don down during each few for from further had has have
        having he her here hers him his how i if in into is isn it its itself just ll me more most my no nor not of
        off on once only or other our out over own re same she should so some such than that the their them then there
        these they this those through to too under until up us ve very was wasn we were what when where which while
        who whom why will with won would you your""",
    )
)

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: written without spaces, or with particles joined to the word.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_TOKEN = re.compile(rf"[{UNSPACED}]+|(?:[^\W{UNSPACED}]+|[{_MARKS}])+")
_ASCII_GAPS = "".join(char if char.isalnum() or char == "_" else " " for char in map(chr, range(128)))
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_MARK_RUN = re.compile(r"(?:[^\w\x00-\u02ff]|[\uff9e\uff9f]){30}")
"""This matches 30 characters that may be combining marks. Normalising a long run of those takes quadratic time."""
_LONGEST_TOKEN = 60


def term(text: str) -> int:
    return crc32(text.encode(errors="replace")) % BUCKETS


def tokens(text: str) -> list[str]:
    if text.isascii():
        return text.translate(_ASCII_GAPS).split()
    return _TOKEN.findall(unicodedata.normalize("NFKC", _MARK_RUN.sub(r"\g<0> ", text)))


def terms(text: str) -> list[int]:
    found = tokens(text)
    is_plain = text.isascii() and max(map(len, found), default=0) <= _LONGEST_TOKEN
    return list(chain.from_iterable(map(_word_terms if is_plain else token_terms, found)))


def token_terms(token: str) -> tuple[int, ...]:
    """A word gives its stem, an identifier also its parts, and unspaced script each pair of characters."""
    if not token.isascii() and _IS_UNSPACED.match(token):
        return tuple(term(token[start : start + 2]) for start in range(max(len(token) - 1, 1)))
    return _word_terms(token) if len(token) <= _LONGEST_TOKEN else ()


@lru_cache(1 << 16)
def _word_terms(token: str) -> tuple[int, ...]:
    parts = _PART.findall(token) if token.isascii() else []
    words = [token, *(part for part in parts if not part.isdigit())] if len(parts) > 1 else [token]
    kept = [word for word in map(str.casefold, words) if len(word) > 1 and word not in STOP_WORDS]
    return tuple(map(term, stemmer("english").stemWords(kept)))


def spellings(text: str) -> dict[int, str]:
    """Map each term to its first spelling, for quoting. Calling `token_terms` for every token would be slower."""
    found: dict[int, str] = {}
    for token in dict.fromkeys(tokens(text)):
        if not token.isascii() and _IS_UNSPACED.match(token):
            for start, each in enumerate(token_terms(token)):
                found.setdefault(each, token[start : start + 2])
        elif len(token) <= _LONGEST_TOKEN and (stems := _word_terms(token)):
            found.setdefault(stems[0], token)
    return found


def grams(text: str) -> list[int]:
    """Return a term for each run of four characters. These survive typos, inflection and missing spaces."""
    line = f" {' '.join(tokens(text)).casefold()} "
    return [term(line[start : start + 4]) for start in range(len(line) - 3)]
