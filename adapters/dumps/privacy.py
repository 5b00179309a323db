"""This module decides which rows of a dump are private. It raises an error rather than guess at a value."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from adapters.dumps.cells import read_flag, read_values
from adapters.dumps.columns import Columns
from adapters.dumps.findings import Findings
from adapters.dumps.privacy_words import Kind, is_clear, kind_of_heading, kinds_mentioned, means_private
from adapters.dumps.source import Unreadable
from models.domain.reports import ReportId

Declaration = Literal["public", "private", "ignore"]

MOST_VALUES = 8
LONGEST_VALUE = 60
"""A column with an unknown heading is not about privacy if it has more different values, or a longer one."""
_YOUTRACK_TYPES = {"UnlimitedVisibility": "public", "LimitedVisibility": "private"}


@dataclass
class _KnownColumn:
    """The heading of this column, or the user, says that it is about privacy."""

    heading: str
    kind: Kind
    declared: dict[str, bool]
    """The user has said whether each of these values is private."""

    def read(self, cell: Any) -> list[str]:
        """`None` elsewhere is a blank, but as a visibility it could mean that no one may see the report."""
        if self.kind == "visibility" and isinstance(cell, str) and _key(cell) == "none":
            return [cell.strip()]
        return _read_cell(cell) or [""]

    def is_private(self, value: str) -> bool:
        if (declared := self.declared.get(_key(value))) is not None:
            return declared
        if not value:
            return self.kind == "public"
        flag = read_flag(value)
        if flag is not None and self.kind != "visibility":
            return flag == (self.kind != "public")
        if (private := means_private(value)) is not None:
            return private
        if self.kind == "audience" or kinds_mentioned(value) == {"private"}:
            return True
        raise Unreadable(
            f"{value[:LONGEST_VALUE]!r} under {self.heading[:LONGEST_VALUE]!r} does not say whether the report is "
            f"public. {_advice(self.heading, value)}"
        )


@dataclass
class _UnknownColumn:
    """Only the values of this column can show whether it is about privacy."""

    heading: str
    counts: Counter[str] = field(default_factory=Counter)
    private_ids: list[ReportId] = field(default_factory=list)
    ruled_out: bool = False

    def add(self, cell: Any, id: ReportId | None) -> None:
        self.ruled_out = isinstance(cell, list) and not all(isinstance(each, str) for each in cell)
        try:
            values = [] if self.ruled_out else _read_cell(cell)
        except Unreadable:
            self.ruled_out, values = True, []
        for value in values:
            self.counts[value] += 1
            self.ruled_out |= len(value) > LONGEST_VALUE or len(self.counts) > MOST_VALUES
            if id is not None and not self.ruled_out and means_private(value):
                self.private_ids.append(id)

    @property
    def has_only_flags(self) -> bool:
        return bool(self.counts) and all(read_flag(value) is not None for value in self.counts)

    @property
    def is_worth_checking(self) -> bool:
        flagged = self.has_only_flags and any(map(read_flag, self.counts))
        return bool(self.counts) and (flagged or bool(kinds_mentioned(self.heading)) or bool(self.private_ids))

    def is_about_privacy(self, rows: int) -> bool:
        """It is if all its values are words for public or private. A column that leaves doubt raises an error."""
        meanings = {value: means_private(value) for value in self.counts}
        unknown = [value for value, private in meanings.items() if private is None]
        found = set(meanings.values())
        clear = any(map(is_clear, meanings))
        if found == {True, False} or (found == {True} and clear and self.counts.total() < rows):
            return True
        mentioned = kinds_mentioned(self.heading)
        if self.has_only_flags:
            hiding = {True} if mentioned == {"private"} else {False} if mentioned == {"public"} else {True, False}
            doubtful = bool(mentioned) and any(read_flag(value) in hiding for value in meanings)
        else:
            doubtful = bool(found - {False}) and (clear or "visibility" in mentioned)
        if doubtful:
            raise Unreadable(
                f"the column {self.heading[:LONGEST_VALUE]!r} may say which reports are private, since it holds "
                f"{', '.join(map(repr, meanings))}. {_advice(self.heading, (unknown or [*meanings])[0])}"
            )
        return False


class Privacy:
    """`declared` maps `HEADING:VALUE` to public or private, and the `HEADING` of an unrelated column to ignore."""

    def __init__(self, declared: Mapping[str, Declaration], findings: Findings) -> None:
        self._declared = {_key(name): meaning for name, meaning in declared.items()}
        self._unmatched = {_key(name): name for name in declared}
        self._findings = findings
        self._unknown: dict[tuple[str, int], _UnknownColumn] = {}
        self._rows = 0
        self._columns_of = lru_cache(256)(self._sort_columns)

    def is_private(self, columns: Columns, cells: Sequence[Any], id: ReportId | None) -> bool:
        """A row is private if any known column says so. `finish` judges the other columns."""
        known, unknown = self._columns_of(columns)
        self._rows += 1
        for other, cell in zip(unknown, cells, strict=False):
            if other and not other.ruled_out and cell != "":
                other.add(cell, id)
        result = False
        for index, column in known[: len(cells) + 20]:
            for value in column.read(cells[index] if index < len(cells) else None):
                private = column.is_private(value)
                self._findings.count_privacy(column.heading, value, private)
                result |= private
        return result

    def finish(self) -> Iterator[ReportId]:
        """This yields the reports that a column with an unknown heading marks as private, once all rows are seen."""
        if self._unmatched:
            raise Unreadable(f"no column has the heading in --privacy {shlex.quote(min(self._unmatched.values()))}")
        for column in self._unknown.values():
            if not column.ruled_out and column.is_about_privacy(self._rows):
                for value, count in column.counts.items():
                    self._findings.count_privacy(column.heading, value, bool(means_private(value)), count)
                yield from column.private_ids
            elif column.is_worth_checking:
                self._findings.possible_privacy.append(column.heading)

    def _sort_columns(self, columns: Columns) -> tuple[list[tuple[int, _KnownColumn]], list[_UnknownColumn | None]]:
        """Status columns are watched too, since Mantis in Finnish and Estonian heads both columns with one word."""
        used = {index for name, indexes in columns.indexes.items() if name != "status" for index in indexes}
        named = columns.indexes.get("restricted", ())
        automatic = columns.chosen.get("restricted") != ""
        known, unknown = [], list[_UnknownColumn | None]([None] * len(columns.headings))
        repeats: Counter[str] = Counter()
        for index, heading in enumerate(columns.headings):
            repeats[heading] += 1
            declared = self._declarations(heading)
            if declared is None:
                continue
            kind = kind_of_heading(heading)
            if declared or index in named or (kind and automatic):
                kind = _declared_kind(declared) or kind or _assumed_kind(heading, index in named)
                known.append((index, _KnownColumn(heading, kind, declared)))
            elif automatic and index not in used:
                unknown[index] = self._unknown.setdefault((heading, repeats[heading]), _UnknownColumn(heading))
        return known, unknown

    def _declarations(self, heading: str) -> dict[str, bool] | None:
        """The result says whether each declared value is private. It is None if the column is to be ignored."""
        key = _key(heading)
        own = {name: meaning for name, meaning in self._declared.items() if f"{name}:".startswith(f"{key}:")}
        for name in own:
            self._unmatched.pop(name, None)
        if own.get(key) == "ignore":
            return None
        return {name[len(key) + 1 :]: meaning == "private" for name, meaning in own.items() if meaning != "ignore"}


def _declared_kind(declared: Mapping[str, bool]) -> Kind | None:
    """Declaring a yes or a no also settles its opposite."""
    agreements = {flag == private for value, private in declared.items() if (flag := read_flag(value)) is not None}
    if len(agreements) == 1:
        return "private" if True in agreements else "public"
    return "visibility" if agreements else None


def _assumed_kind(heading: str, named: bool) -> Kind:
    """`--column restricted=HEADING` says that a yes is private, unless the heading itself suggests otherwise."""
    return "private" if named and kinds_mentioned(heading) <= {"private"} else "visibility"


def _read_cell(cell: Any) -> list[str]:
    return read_values(_YOUTRACK_TYPES.get(str(cell.get("$type")), cell) if isinstance(cell, dict) else cell)


def _key(text: str) -> str:
    return "".join(text.casefold().split())


def _advice(heading: str, value: str) -> str:
    heading, value = (" ".join(text.split())[:200] for text in (heading, value))
    public, private = (shlex.quote(f"{heading}:{value}={meaning}") for meaning in ("public", "private"))
    return (
        f"Declare it with --privacy {public} or --privacy {private}. "
        f"If the column is not about privacy, give --privacy {shlex.quote(f'{heading}=ignore')}"
    )
