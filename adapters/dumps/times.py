"""Times as exports and spreadsheets spell them."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser

from adapters.dumps.months import Months
from adapters.dumps.source import Unreadable
from models.domain.reports import UNDATED

_HOURS = {
    "UTC": 0,
    "GMT": 0,
    "Z": 0,
    "WET": 0,
    "WEST": 1,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
    "EST": -5,
    "EDT": -4,
    "CST": -6,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "JST": 9,
    "KST": 9,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
}
_YEAR_LAST = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(\d\d|\d{4})(?!\d)")
_NUMBER = re.compile(r"(\d{5}|\d{9,10}|\d{12,13}|\d{15,16})([.,]\d+)?")
_ZONE_REMARK = re.compile(r"([+-]\d{4}) (?:\(.*|[A-Z]{3,5}|[+-]\d{2,4})$")
"""JavaScript and Go name the zone after its offset."""
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
_FILLERS = datetime(2000, 1, 1), datetime(2004, 3, 3)  # noqa: DTZ001
_YEARS = range(1970, 2200)


class Times:
    """Reads one file's times. `all_dates` gives them all, and is called only if one could be read two ways."""

    def __init__(
        self, zone: tzinfo | None, day_first: bool | None, all_dates: Callable[[], Iterable[str]] = tuple
    ) -> None:
        self.zone = zone
        self.day_first = day_first
        self._all_dates = all_dates
        self._months = Months(all_dates)
        self.assumed_utc = False

    def read(self, value: object) -> datetime:
        if isinstance(value, str) and len(value) == 20 and value.endswith("Z"):
            with suppress(ValueError):
                if (stamped := datetime.fromisoformat(value)).year in _YEARS:
                    return stamped
        text = " ".join(str(value).split())
        try:
            time = self._parse(text[:100])
        except Unreadable:
            raise
        except (ValueError, OverflowError, ArithmeticError):
            time = None
        if time is None or time.year not in _YEARS:
            raise Unreadable(f"{text[:40]!r} is not a whole date. Write it like 2024-01-31 15:04")
        self.assumed_utc |= time.tzinfo is None and self.zone is None
        try:
            return time.replace(tzinfo=time.tzinfo or self.zone or UTC).astimezone(UTC)
        except ValueError:
            raise Unreadable(f"{text[:40]!r} has no possible time zone") from None

    def _parse(self, text: str) -> datetime | None:
        if _NUMBER.fullmatch(text):
            number = float(text.replace(",", "."))
            if number < 1e5:
                return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))
            return datetime.fromtimestamp(number / (1e6 if number > 1e14 else 1e3 if number > 1e11 else 1), UTC)
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        text = re.sub(r"\b(?:GMT|UTC)(?=[+-]\d)", "", text)  # dateutil reads GMT+2 as POSIX does, two hours west
        text = _ZONE_REMARK.sub(r"\1", text)
        try:
            return self._parse_words(text)
        except parser.ParserError:
            english = self._months.translate(text)
            return self._parse_words(english) if english else None

    def _parse_words(self, text: str) -> datetime | None:
        day_first = self._is_day_first(text)
        first, second = (
            parser.parse(text, default=each, dayfirst=day_first, tzinfos=self._named_zone) for each in _FILLERS
        )
        return first if first == second else None

    def _is_day_first(self, text: str) -> bool:
        if not (match := _YEAR_LAST.match(text)):
            return bool(re.match(r"\d\d?\W+[^\W\d]", text))
        shown = _shown_order(text)
        if self.day_first is None and shown is None and int(match[1]) != int(match[3]):
            orders = {_shown_order(each.strip()) for each in self._all_dates()} - {None}
            if len(orders) != 1:
                raise Unreadable(f"{text!r} could be day or month first. Say which with --day-first or --month-first")
            shown = orders.pop()
        if self.day_first is None:
            self.day_first = shown
        elif shown not in (None, self.day_first):
            raise Unreadable(f"{text!r} is not {'day' if self.day_first else 'month'} first, as the other dates are")
        return bool(self.day_first)

    def _named_zone(self, name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        if name in _HOURS:
            return timezone(timedelta(hours=_HOURS[name]))
        if name and not self.zone:
            raise Unreadable(
                f"the time zone {name} is unknown or ambiguous. Name it with --timezone, as in Asia/Kolkata"
            )
        return None


def _shown_order(text: str) -> bool | None:
    """Whether a date shows that it is day first; None if it does not show. With dots, it always is."""
    match = _YEAR_LAST.match(text)
    if match and (int(match[1]) > 12 or match[2] == "."):
        return True
    return False if match and int(match[3]) > 12 else None


def stamp(seconds: float) -> str | None:
    """As a history file writes a time."""
    return None if seconds == UNDATED else datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")
