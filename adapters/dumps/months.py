"""Dates whose words are in another language than English."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from adapters.dumps.source import Unreadable

if TYPE_CHECKING:
    from babel import Locale

_LANGUAGES = "bg ca cs da de de_AT el es et fi fr hr hu id it ja ko lt lv nb nl pl pt ro ru sk sl sv tr uk zh"
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_FORMS = [(context, width) for context in ("format", "stand-alone") for width in ("wide", "abbreviated")]
_FILLERS = ("de", "del", "a", "as", "las", "um", "uhr", "alle", "ore", "om", "kl", "klo", "г", "р", "в", "o")
_WORD = re.compile(r"(?<!\d)\d\d?[月월]|[apAP]\. ?[mM]\.|[^\W\d_]+\.?")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_WEEKDAY = re.compile(r"^[^\W\d_]+(?:-feira)?\.?,? (?=\d\d?\.? [^\W\d_]+.* \d{4})")
"""Known by its place, since Tuesday is `mar.` in languages where March is too."""
_HALF_DAY_FIRST = re.compile(r"\b([AP]M) +(\d\d?:[\d:]+)")


class Months:
    """Translates one file's dates. `all_dates` gives them all, and is called only if languages disagree on one."""

    def __init__(self, all_dates: Callable[[], Iterable[str]]) -> None:
        self._all_dates = all_dates
        self._languages: list[dict[str, str]] | None = None

    def translate(self, text: str) -> str | None:
        """None if no language has all of its words."""
        readings = _readings(text, self._languages or _load())
        if len(readings) > 1 and self._languages is None:
            self._languages = _load()
            for date in self._all_dates():
                knowing = [each for each in self._languages if _translate(date[:100], each)]
                self._languages = knowing or self._languages
            readings = _readings(text, self._languages)
        if len(readings) > 1:
            raise Unreadable(f"the month of {text!r} differs between languages. Write it like 2024-01-31 15:04")
        return next(iter(readings), None)


def _readings(text: str, languages: list[dict[str, str]]) -> set[str]:
    return {reading for each in languages if (reading := _translate(text, each))}


def _translate(text: str, language: dict[str, str]) -> str | None:
    text = _YEAR_FIRST.sub(r"\1-\2-\3 ", unicodedata.normalize("NFKC", text))
    text = _WEEKDAY.sub("", text)
    try:
        english = _WORD.sub(lambda word: f" {language[_key(word[0])]} " if _is_foreign(word) else word[0], text)
    except KeyError:
        return None
    english = re.sub(r"[ ./-]*\b([A-Z][a-z]{2})\b[ ./-]*", r" \1 ", english)
    return _HALF_DAY_FIRST.sub(r"\2 \1", " ".join(english.split())).lstrip(", ")


def _is_foreign(word: re.Match[str]) -> bool:
    """Capitals after the time of day are a zone, or AM or PM."""
    return not (re.fullmatch("[A-Z]{1,5}", word[0]) and ":" in word.string[: word.start()])


def _key(word: str) -> str:
    """Without case, dots or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word.casefold()))).lstrip("0")


@cache
def _load() -> list[dict[str, str]]:
    """Each language's words. Programs cut a month's name at any length, so a start that misleads nowhere counts."""
    from babel import Locale

    locales = [Locale.parse(name) for name in _LANGUAGES.split()]
    months = [dict(_month_names(locale)) for locale in locales]
    named = {pair for names in months for pair in names.items()}
    taken = {word for word, _ in named}
    languages = []
    for locale, names in zip(locales, months, strict=True):
        cut = {(word[:length], month) for word, month in names.items() for length in range(3, len(word))}
        uses = Counter(word for word, _ in cut)
        safe = {word: month for word, month in cut if uses[word] == 1 and (word not in taken or (word, month) in named)}
        languages.append(dict(_other_words(locale)) | safe | names)
    return languages


def _month_names(locale: "Locale") -> Iterator[tuple[str, str]]:
    for context, width in _FORMS:
        for number, word in locale.months[context][width].items():
            yield _key(re.sub("^(?:de |d’)", "", word)), _MONTHS[number - 1]
    if locale.language == "de":
        yield "mrz", "Mar"  # as Java and Windows spell it


def _other_words(locale: "Locale") -> Iterator[tuple[str, str]]:
    days = (day for context, width in _FORMS for day in locale.days[context][width].values())
    yield from ((_key(word), "") for word in (*_FILLERS, *days))
    for half in ("am", "pm"):
        yield from ((_key(word), half.upper()) for word in (half, locale.day_periods["format"]["abbreviated"][half]))
