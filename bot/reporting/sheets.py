"""CSV in which no cell is a formula."""

import csv
import io
import re
from collections.abc import Iterable

from bot.store.codec import storable

BYTE_ORDER_MARK = "\ufeff"
"""It tells Excel that the file is UTF-8."""
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\n\r]))(?=[\s"]{0,100}+[\s"=+\-@＝＋－＠])|^(?=[\t\r])""")


def csv_line(values: Iterable[object]) -> str:
    """An apostrophe keeps a spreadsheet from taking text for a formula, also where it splits cells at semicolons."""
    cells = [_FORMULA.sub("'", value) if isinstance(value, str) else value for value in values]
    csv.writer(buffer := io.StringIO(), quoting=csv.QUOTE_ALL).writerow(cells)
    return storable(buffer.getvalue())
