"""This module reads and writes the history file, which has one report on each line. docs/dumps.md lists its keys."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, StrictInt, StrictStr, ValidationError

from adapters.dumps.activity import Entry, read_changes, read_comments
from adapters.dumps.source import Unreadable
from adapters.dumps.times import Times, format_time
from adapters.tracker import Record
from models.domain.events import Assigned, Labelled, Moved, Reopened, Resolved
from models.domain.reports import UNDATED, Person, Report, Resolution

TIMES = ("created_at", "assigned_at", "closed_at")
LISTS = ("comments", "changes")
Model = TypeVar("Model", bound=BaseModel)


def _blank_is_null(value: Any) -> Any:
    return value.strip() or None if isinstance(value, str) else value


def _lower(value: Any) -> Any:
    return value.strip().lower() or None if isinstance(value, str) else value


def _float_to_int(value: Any) -> Any:
    """Data frames turn a column of ids with gaps into floats."""
    return int(value) if isinstance(value, float) and value.is_integer() else _blank_is_null(value)


def _number_to_text(value: Any) -> Any:
    return str(value) if isinstance(value, int | float) else value


Id = Annotated[StrictInt, Field(ge=-(2**63), lt=2**63)] | Annotated[StrictStr, Field(min_length=1, max_length=200)]
Name = Annotated[str | None, BeforeValidator(_blank_is_null), BeforeValidator(_number_to_text)]
Text = Annotated[str | None, BeforeValidator(_number_to_text)]


class Comment(BaseModel):
    at: datetime
    author: Name = None
    body: Text = None


class FieldChange(BaseModel):
    at: datetime
    by: Name = None
    field: Annotated[Literal["product", "component", "assignee", "labels"], BeforeValidator(_lower)]
    old: Text = None
    new: Text = None


class Row(BaseModel):
    id: Annotated[Id, BeforeValidator(_float_to_int)]
    created_at: datetime
    title: Text
    body: Text = None
    product: Name = None
    component: Name = None
    labels: tuple[str, ...] | None = None
    reporter: Name = None
    assignee: Name = None
    assigned_at: datetime | None = None
    resolution: Annotated[Resolution | None, BeforeValidator(_lower)] = None
    closed_at: datetime | None = None
    fixer: Name = None
    duplicate_of: Annotated[Id | None, BeforeValidator(_float_to_int)] = None
    comments: list[Comment] | None = None
    changes: list[FieldChange] | None = None


def read_row(fields: Mapping[str, Any], times: Times) -> Row:
    fields = {key.strip().lower(): value for key, value in fields.items()}
    fields |= {key: read_time(fields.get(key), times, key) for key in TIMES}
    for key in LISTS:
        if isinstance(entries := fields.get(key), list):
            fields[key] = [_read_entry(each, times, f"{key}[{index}]") for index, each in enumerate(entries, 1)]
    return validate(Row, fields)


def validate(model: type[Model], fields: Mapping[str, Any]) -> Model:
    try:
        return model.model_validate(
            {key: value for key, value in fields.items() if value is not None or key == "title"}
        )
    except ValidationError as error:
        problem = error.errors()[0]
        cause = "is missing" if problem["type"] == "missing" else problem["msg"].replace("Input should", "should")
        name, *inner = problem["loc"]
        parts = (f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in inner if name in LISTS)
        raise Unreadable(f"{name}{''.join(parts)} {cause}") from None


def _read_entry(entry: Any, times: Times, where: str) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise Unreadable(f"{where} should be an object")
    if (at := read_time(entry.get("at"), times, f"{where}.at")) is None:
        raise Unreadable(f"{where}.at is missing")
    return entry | {"at": at}


def read_time(value: Any, times: Times, where: str) -> datetime | None:
    try:
        return None if _blank_is_null(value) is None else times.read(value)
    except Unreadable as error:
        raise Unreadable(f"{where}: {error}") from None


def to_record(row: Row, comments: Iterable[Entry] = (), changes: Iterable[Entry] = ()) -> Record:
    """An outcome without a time is `UNDATED`. Anything dated before the filing counts from the filing."""
    created = _seconds(row.created_at)
    filed_with = row.assignee if _seconds(row.assigned_at) == created else None
    report = Report(
        *(row.id, created, row.title or "", row.body or "", row.product or "", row.component or ""),
        *(row.labels or (), row.reporter, filed_with),
    )
    changed = list(read_changes(report, changes))
    assigned = [] if filed_with else _with_final_assignee(row, [each for each in changed if isinstance(each, Assigned)])
    events = [
        *read_comments(report, comments),
        *(each for each in changed if not isinstance(each, Assigned)),
        *assigned,
    ]
    if resolution := row.resolution or ("duplicate" if row.duplicate_of is not None else None):
        events.append(Resolved(max(_seconds(row.closed_at), created), row.id, resolution, row.fixer, row.duplicate_of))
    component, labels = report.component, dict.fromkeys(report.labels, True)
    for each in changed:
        if isinstance(each, Moved):
            component = each.component
        elif isinstance(each, Labelled):
            labels[each.label] = each.added
    logins = [row.reporter, row.assignee, row.fixer, *(each.assignee for each in assigned), *(e.by for e in events)]
    people = tuple(Person(login, login) for login in dict.fromkeys(logins) if login)
    ordered = tuple(sorted(events, key=lambda change: change.at))
    return Record(report, ordered, report.title, component, tuple(filter(labels.get, labels)), people)


def _with_final_assignee(row: Row, assigned: list[Assigned]) -> list[Assigned]:
    """If the changes end with another assignee than the row's, an assignment to the row's is added after them."""
    last = assigned[-1] if assigned else Assigned(_seconds(row.created_at), row.id, None)
    if last.assignee == row.assignee:
        return assigned
    return [*assigned, Assigned(max(_seconds(row.assigned_at or row.closed_at), last.at), row.id, row.assignee)]


def to_fields(record: Record) -> dict[str, Any]:
    """The result has the keys of a history line, with the report's last assignment and its current resolution."""
    report, logins = record.report, {person.key: person.login for person in record.people}
    assignment, closed = Assigned(report.created_at, report.id, report.assignee), None
    for change in record.changes:
        if isinstance(change, Assigned):
            assignment = change
        elif isinstance(change, Resolved | Reopened):
            closed = None if isinstance(change, Reopened) else change
    assigned_at = assignment.at if assignment.assignee else UNDATED
    if assigned_at == report.created_at and assignment in record.changes:
        # Equal times would mean that the report was filed with its assignee, which this one was not.
        assigned_at = UNDATED if closed and closed.at == assigned_at else assigned_at + 1
    return {
        "id": report.id,
        "created_at": format_time(report.created_at),
        "title": report.title,
        "body": report.body,
        "product": report.product or None,
        "component": report.component or None,
        "labels": list(report.labels),
        "reporter": logins.get(report.reporter or ""),
        "assignee": logins.get(assignment.assignee or ""),
        "assigned_at": format_time(assigned_at),
        "resolution": closed and closed.resolution,
        "closed_at": closed and format_time(closed.at),
        "fixer": closed and logins.get(closed.fixer or ""),
        "duplicate_of": closed and closed.duplicate_of,
    }


def check_record(record: Record) -> Record:
    """This raises `Unreadable` if the record has a time or a type that a history file could not hold."""
    read_row(to_fields(record), Times(UTC, None))
    return record


def _seconds(time: datetime | None) -> float:
    return UNDATED if time is None else time.replace(tzinfo=time.tzinfo or UTC).timestamp()
