"""This module translates a date into English, with Babel's names for months, weekdays, and AM and PM."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache
from itertools import product

from adapters.dumps.source import Unreadable

_LANGUAGES = "bg ca cs da de de_AT el es et fi fr hr hu id it ja ko lt lv nb nl pl pt ro ru sk sl sv tr uk zh"
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_FILLERS = ("de", "del", "a", "as", "las", "um", "uhr", "alle", "ore", "om", "kl", "klo", "г", "р", "в", "o")
_WORD = re.compile(r"((?<!\d)\d\d?[月월]|[apAP]\. ?[mM]\.|[^\W\d_]+\.?)")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_WEEKDAY = re.compile(r"^[^\W\d_]+(?:-feira)?\.?,? (?=\d\d?\.? [^\W\d_]+.* \d{4})")
"""A weekday is recognised by its position, since `mar.` is both Tuesday and March in some languages."""


class Months:
    """`all_dates` gives all the dates of one file. It is called only if languages disagree on one of them."""

    def __init__(self, all_dates: Callable[[], Iterable[str]]) -> None:
        self._all_dates = all_dates

    def translate(self, text: str) -> str | None:
        """The result is None if no language has all the words of the date."""
        translations = _translate(text)
        if len(readings := set(translations.values())) > 1:
            readings = {translations[language] for language in self._file_languages & translations.keys()}
        if len(readings) > 1:
            raise Unreadable(f"the month of {text!r} differs between languages. Write it like 2024-01-31 15:04")
        english = " ".join(re.sub(r"[ ./-]*\b([A-Z][a-z]{2})\b[ ./-]*", r" \1 ", "".join(readings)).split())
        return re.sub(r"\b([AP]M) (\d\d?:[\d:]+)", r"\2 \1", english).lstrip(", ") or None

    @cached_property
    def _file_languages(self) -> set[str]:
        languages = set(_LANGUAGES.split())
        for date in self._all_dates():
            languages = languages & _translate(date[:100]).keys() or languages
        return languages


def _translate(text: str) -> dict[str, str]:
    """Each language that has all the words gives one translation. Capitals after the time, such as a zone, stay."""
    parts = _WORD.split(_WEEKDAY.sub("", _YEAR_FIRST.sub(r"\1-\2-\3 ", unicodedata.normalize("NFKC", text))))
    english = dict.fromkeys(_LANGUAGES.split(), "")
    for index, part in enumerate(parts):
        if index % 2 and not (re.fullmatch("[A-Z]{1,5}", part) and ":" in "".join(parts[:index])):
            meanings = _meanings(_key(part))
            english = {each: f"{start} {meanings[each]} " for each, start in english.items() if each in meanings}
        else:
            english = {each: start + part for each, start in english.items()}
    return english


@lru_cache(1024)
def _meanings(word: str) -> dict[str, str]:
    """Programs cut month names at any length, so a start counts unless it could mean another month."""
    months, others = _names()
    exact, starts = months.get(word, {}), defaultdict(set)
    for name in months if len(word) >= 3 else ():
        for language, month in months[name].items() if name.startswith(word) else ():
            starts[language].add(month)
    cut = {language: min(found) for language, found in starts.items() if len(found) == 1}
    return others.get(word, {}) | {each: cut[each] for each in cut if not exact or cut[each] in exact.values()} | exact


@cache
def _names() -> tuple[dict[str, dict[str, str]], dict[str, dict[str, str]]]:
    """The two tables give the English, in each language, for the names of months and for a date's other words."""
    from babel import Locale

    months, others = defaultdict[str, dict[str, str]](dict), defaultdict[str, dict[str, str]](dict)
    months["mrz"] = {"de": "Mar", "de_AT": "Mar"}  # Java and Windows spell it so.
    for language, context, width in product(_LANGUAGES.split(), ("format", "stand-alone"), ("wide", "abbreviated")):
        locale = Locale.parse(language)
        for number, name in locale.months[context][width].items():
            months[_key(re.sub("^(?:de |d’)", "", name))][language] = _MONTHS[number - 1]
        for word in (*_FILLERS, *locale.days[context][width].values()):
            others[_key(word)][language] = ""
        for half in ("am", "pm"):
            for word in (half, locale.day_periods["format"]["abbreviated"][half]):
                others[_key(word)][language] = half.upper()
    return months, others


def _key(word: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word.casefold()))).lstrip("0")
