"""Triagist's own dump format: JSON Lines, one report a line. docs/dumps.md lists the keys."""

import gzip
import json
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, StrictInt, StrictStr, ValidationError

from adapters.tracker import Page, Record, TrackerError
from models.reports import UNDATED, Assigned, Change, Person, Report, Resolution, Resolved

PAGE = 1000


class DumpError(TrackerError):
    """A dump cannot be read. The message names the file, the line and the cause."""


def _blank_is_null(value: Any) -> Any:
    return value.strip() or None if isinstance(value, str) else value


def _lower(value: Any) -> Any:
    return value.strip().lower() or None if isinstance(value, str) else value


Id = Annotated[StrictInt, Field(ge=-(2**63), lt=2**63)] | Annotated[StrictStr, Field(min_length=1)]
Login = Annotated[str | None, BeforeValidator(_blank_is_null)]
Time = Annotated[datetime | None, BeforeValidator(_blank_is_null)]


class Row(BaseModel):
    id: Id
    created_at: datetime
    title: Any
    body: Any = None
    product: str | None = None
    component: str | None = None
    labels: tuple[str, ...] | None = None
    reporter: Login = None
    assignee: Login = None
    assigned_at: Time = None
    resolution: Annotated[Resolution | None, BeforeValidator(_lower)] = None
    closed_at: Time = None
    fixer: Login = None
    duplicate_of: Id | None = None


def to_record(row: Row) -> Record:
    """An outcome without a time is `UNDATED`; one dated before the filing counts from the filing."""
    created = _seconds(row.created_at)
    closed = max(_seconds(row.closed_at), created)
    filed_with = row.assigned_at is not None and _seconds(row.assigned_at) == created
    changes: list[Change] = []
    if row.assignee and not filed_with:
        changes.append(Assigned(max(_seconds(row.assigned_at or row.closed_at), created), row.id, row.assignee))
    if resolution := row.resolution or ("duplicate" if row.duplicate_of is not None else None):
        changes.append(Resolved(closed, row.id, resolution, row.fixer, row.duplicate_of))
    report = Report(
        *(row.id, created, str(row.title or ""), str(row.body or ""), row.product or "", row.component or ""),
        *(row.labels or (), row.reporter, row.assignee if filed_with else None),
    )
    people = tuple(Person(login, login) for login in (row.reporter, row.assignee, row.fixer) if login)
    ordered = tuple(sorted(changes, key=lambda change: change.at))
    return Record(report, ordered, report.title, report.component, report.labels, people)


class HistoryFile:
    """A `Source` over one history file, plain or gzipped."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def scan(self, cursor: str | None, lookback: float = 0) -> Iterator[Page]:
        records = self._records()
        while page := tuple(islice(records, PAGE)):
            yield Page(page, cursor="")

    def _records(self) -> Iterator[Record]:
        opener: Any = gzip.open if self.path.suffix == ".gz" else open
        try:
            with opener(self.path, "rt", encoding="utf-8-sig") as lines:
                yield from (self._read(line, number) for number, line in enumerate(lines, 1) if line.strip())
        except (OSError, EOFError, zlib.error, UnicodeDecodeError) as error:
            raise DumpError(f"{self.path} cannot be read: {getattr(error, 'strerror', None) or error}.") from None

    def _read(self, line: str, number: int) -> Record:
        try:
            return to_record(Row.model_validate(json.loads(line)))
        except ValidationError as error:
            problem = error.errors()[0]
            raise DumpError(
                f"{self.path}, line {number}: {''.join(map(str, problem['loc'][:1]))}: {problem['msg']}."
            ) from None
        except ValueError as error:
            raise DumpError(f"{self.path}, line {number}: not a JSON object ({error}).") from None


def _seconds(time: datetime | None) -> float:
    return UNDATED if time is None else time.replace(tzinfo=time.tzinfo or UTC).timestamp()
