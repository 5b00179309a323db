import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser

from adapters.dumps.months import Months
from adapters.dumps.source import Unreadable
from models.domain.reports import UNDATED

_ZONE_OFFSETS = {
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
_NAME_AFTER_OFFSET = re.compile(r"([+-]\d{4}) (?:\(.*|[A-Z]{3,5}|[+-]\d{2,4})$")
"""JavaScript and Go name the zone after its offset."""
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 3)  # noqa: DTZ001
"""A date that parses differently with these two defaults lacks its year, month or day."""
_YEARS = range(1970, 2200)


class Times:
    """`all_dates` gives all the dates of one file. It is called only if one of them could be read in two ways."""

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
                if (exact := datetime.fromisoformat(value)).year in _YEARS:
                    return exact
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
        # dateutil would read GMT+2 as POSIX does, which is two hours west.
        text = re.sub(r"\b(?:GMT|UTC)(?=[+-]\d)", "", text)
        text = _NAME_AFTER_OFFSET.sub(r"\1", text)
        try:
            return self._parse_words(text)
        except parser.ParserError:
            english = self._months.translate(text)
            return self._parse_words(english) if english else None

    def _parse_words(self, text: str) -> datetime | None:
        day_first = self._is_day_first(text)
        first, second = (
            parser.parse(text, default=each, dayfirst=day_first, tzinfos=self._named_zone) for each in _DEFAULTS
        )
        return first if first == second else None

    def _is_day_first(self, text: str) -> bool:
        if not (match := _YEAR_LAST.match(text)):
            return bool(re.match(r"\d\d?\W+[^\W\d]", text))
        shown = _shows_day_first(text)
        if self.day_first is None and shown is None and int(match[1]) != int(match[3]):
            orders = {_shows_day_first(each.strip()) for each in self._all_dates()} - {None}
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
        if name in _ZONE_OFFSETS:
            return timezone(timedelta(hours=_ZONE_OFFSETS[name]))
        if name and not self.zone:
            raise Unreadable(
                f"the time zone {name} is unknown or ambiguous. Name it with --timezone, as in Asia/Kolkata"
            )
        return None


def _shows_day_first(text: str) -> bool | None:
    """The result is None if either order is possible. A date with dots is always day first."""
    match = _YEAR_LAST.match(text)
    if match and (int(match[1]) > 12 or match[2] == "."):
        return True
    return False if match and int(match[3]) > 12 else None


def format_time(seconds: float) -> str | None:
    return None if seconds == UNDATED else datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")
