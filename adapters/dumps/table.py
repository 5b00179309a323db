"""This module reads CSV. It chooses the separator and the header row that give the most known headings."""

import csv
import io
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from adapters.dumps.columns import DATED, Columns
from adapters.dumps.source import LARGEST_REPORT, Lines, NotADump, Unreadable, open_lines

SEPARATORS = ",;\t|"
TITLE_ROWS = 20


class Table:
    def __init__(self, lines: Lines, chosen: Mapping[str, str]) -> None:
        csv.field_size_limit(LARGEST_REPORT)
        self.lines = lines
        self.chosen = chosen
        self.rows_above = 0
        headers = [
            (Columns(cells, chosen), separator, index, cells)
            for separator in SEPARATORS
            for index, cells in enumerate(
                islice(csv.reader(io.StringIO(lines.head, ""), delimiter=separator), TITLE_ROWS)
            )
        ]
        if not any(len(cells) > 1 and (len(columns.indexes) > 1 or chosen) for columns, *_, cells in headers):
            raise NotADump(
                f"{lines.path} has no row of headings that Triagist knows. If it is a table of reports, "
                "name its columns with --column id=HEADING --column created_at=HEADING --column title=HEADING."
            )
        self.columns, self._separator, self._header_row, self._header = max(
            headers, key=lambda header: (len(header[0].indexes), -header[2], len(header[3]))
        )

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row comes with the number of its first line. Empty rows and repeats of the header are left out."""
        reader, start = csv.reader(self._whole_lines(), delimiter=self._separator, strict=True), 1
        try:
            for index, cells in enumerate(reader):
                self.lines.end_report()
                if index < self._header_row:
                    self.rows_above += any(map(str.strip, cells))
                elif index == self._header_row:
                    self._read_header(cells, start)
                elif any(map(str.strip, cells)) and cells != self._header:
                    if any(map(str.strip, cells[len(self._header) :])):
                        raise self.lines.error("the row has more cells than the header. Put quotes around text", start)
                    yield start, cells
                start = reader.line_num + 1
        except csv.Error as error:
            raise self.lines.error(f"the row's quotes do not pair up ({error})", start) from None

    def all_dates(self) -> Iterator[str]:
        """This reads the file a second time, so it yields nothing for a pipe."""
        if Path(self.lines.path).is_file():
            with open_lines(self.lines.path) as again:
                for _, cells in Table(again, self.chosen).rows():
                    yield from (value for field in DATED for value in self.columns.values(field, cells))

    def _read_header(self, cells: list[str], line: int) -> None:
        """A very wide header is read again, because `Lines.head` may have held only its start."""
        if cells != self._header:
            self.columns, self._header = Columns(cells, self.chosen), cells
        try:
            self.columns.check()
        except Unreadable as error:
            raise self.lines.error(error, line) from None

    def _whole_lines(self) -> Iterator[str]:
        pieces: list[str] = []
        for piece in self.lines:
            pieces.append(piece)
            if piece.endswith(("\n", "\r")):
                yield "".join(pieces)
                pieces.clear()
        yield "".join(pieces)
