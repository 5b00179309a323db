"""This module writes CSV in which no cell is a formula."""

import csv
import io
import re
from collections.abc import Iterable

from bot.store.files.codec import storable

_FORMULA = re.compile(r"""(?:^|(?<=[;\t\n\r]))(?=[\s"]{0,100}+[\s"=+\-@＝＋－＠])|^(?=[\t\r])""")


def csv_header(names: Iterable[str]) -> str:
    """The byte order mark tells Excel that the file is UTF-8."""
    return f"\ufeff{','.join(names)}\r\n"


def csv_line(values: Iterable[object]) -> str:
    """An apostrophe keeps a spreadsheet from taking text for a formula, also where it splits cells at semicolons."""
    cells = [_FORMULA.sub("'", value) if isinstance(value, str) else value for value in values]
    csv.writer(buffer := io.StringIO(), quoting=csv.QUOTE_ALL).writerow(cells)
    return storable(buffer.getvalue())
