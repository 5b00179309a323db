"""This module tells which reports are likely urgent, and which are junk."""

from typing import NamedTuple

from adapters.tracker import Record
from models.text.spam import is_spam


class Flags(NamedTuple):
    urgent: tuple[str, ...] = ()
    junk: str = ""


def flags_of(record: Record) -> Flags:
    if is_spam(record.title, record.report.body):
        return Flags(junk="spam")
    return Flags(('regression: the title says "regression"',) if "regression" in record.title.casefold() else ())
