"""This module recognises the shape of a JSON object. One that fits no tracker's own format is a row of a table."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal, get_args

from adapters.dumps.columns import Columns
from adapters.dumps.history import Row
from adapters.dumps.outcomes import Outcomes
from adapters.dumps.privacy_words import kind_of_heading
from adapters.github.fields import is_pull_request
from models.domain.reports import Resolution

Shape = Literal["history", "github", "bugzilla", "table", "jira", "event", "merged", "pull"]

_UNDATED_MERGE_KEYS = {"author", "title", "body"}
_GITHUB_KEYS = {
    *("number", "title", "body", "user", "author", "assignee", "assignees", "labels", "repository", "state", "closed"),
    *("created_at", "createdAt", "closed_at", "closedAt", "updated_at", "updatedAt", "state_reason", "stateReason"),
}
_REPORT_METADATA = {
    "flags",
    "security",
    "access",
    "permissions",
    "meta",
    "metadata",
    "attributes",
    "properties",
    "settings",
}
"""A privacy key inside these objects describes the report, and not its author or its repository."""
_CUSTOM_FIELDS = ("fields", "customFields", "custom_fields")
_LISTS_READ: dict[Shape, tuple[str, ...]] = {
    "history": (*Row.model_fields,),
    "github": ("comments", "assignees"),
    "bugzilla": ("comments", "history", "flags"),
    "table": _CUSTOM_FIELDS,
}
_PERSON_KEYS = ("user", "author", "assignee", "assignees")


def flatten(item: Mapping[str, Any], chosen: Mapping[str, str]) -> dict[str, Any]:
    """The result adds the fields that Azure DevOps, YouTrack and Redmine nest, and chosen paths like `user.login`."""
    flat = dict(item)
    if isinstance(fields := item.get("fields"), dict):
        flat |= {key: value for key, value in fields.items() if key not in flat}
    for key in _CUSTOM_FIELDS:
        for each in listed if isinstance(listed := item.get(key), list) else ():
            if isinstance(each, dict) and isinstance(each.get("name"), str):
                flat.setdefault(each["name"], each.get("value"))
    for key, nested in item.items():
        if isinstance(nested, dict) and key.lower() in _REPORT_METADATA:
            named = ((f"{key} {name}" if name.lower() == "level" else name, value) for name, value in nested.items())
            flat |= {name: value for name, value in named if kind_of_heading(name) and name not in flat}
    for path in chosen.values():
        first, *rest = path.split(".")
        if rest and first in item and path not in flat:
            flat[path] = _follow(item[first], rest)
    return flat


def recognise(item: Mapping[str, Any], columns: Columns, outcomes: Outcomes) -> Shape | None:
    """`columns` are those of the flattened object."""
    keys = {key.strip().lower() for key in item}
    if keys == _UNDATED_MERGE_KEYS or ("merged_at" in keys and not keys & {"number", "created_at"}):
        return "merged"
    if isinstance(item.get("number"), int) and ("mergedAt" in item or item.get("merged_at") or is_pull_request(item)):
        return "pull"
    if "key" in item and isinstance(item.get("fields"), dict):
        return "jira"
    if columns.chosen:
        return "table"
    if keys & {"issue_url", "event"} and "title" not in columns.indexes:
        return "event"
    if "number" in item and _is_github(item, columns):
        return "github"
    if "id" in item and _is_bugzilla(keys, columns):
        return "bugzilla"
    if _is_history({key.strip().lower(): value for key, value in item.items()}, columns, outcomes):
        return "history"
    return "table" if len(columns.indexes) > 1 else None


def count_unread(item: Mapping[str, Any], shape: Shape, columns: Columns) -> dict[str, int]:
    """This counts the entries of each list of objects that is not read, such as GitLab's notes.

    A history file has no summary of its columns, so each of its unknown keys counts too.
    """
    return {
        key: len(value) if isinstance(value, list) else 1
        for key in _unread_keys(shape, columns)
        if (value := item.get(key)) and (shape == "history" or _holds_objects(value))
    }


@lru_cache(256)
def _unread_keys(shape: Shape, columns: Columns) -> list[str]:
    read = {*_used_headings(columns), *_LISTS_READ.get(shape, ())}
    read |= {path.partition(".")[0] for path in columns.chosen.values()}
    return [key for key in columns.headings if not (read & {key, key.strip().lower()} or kind_of_heading(key))]


def _holds_objects(value: Any) -> bool:
    listed = value.get("nodes") if isinstance(value, dict) else value
    return isinstance(listed, list) and any(isinstance(each, dict) for each in listed)


def _is_github(item: Mapping[str, Any], columns: Columns) -> bool:
    people = [each for key in _PERSON_KEYS for each in _as_list(item.get(key))]
    nested = all(isinstance(each, dict) and (not each or each.keys() & {"login", "nodes"}) for each in people)
    dated = isinstance(item.get("created_at", item.get("createdAt", "")), str)
    has_state = "state" in item or not item.keys() & {"closed_at", "closedAt"}
    numbered = isinstance(item["number"], int)
    return (
        nested and dated and has_state and numbered and ("node_id" in item or _used_headings(columns) <= _GITHUB_KEYS)
    )


def _is_bugzilla(keys: set[str], columns: Columns) -> bool:
    if keys & {"creation_time", "last_change_time"} and "created_at" not in keys:
        return "summary" in keys or "title" not in columns.indexes
    return bool(keys & {"comments", "history"}) and "created_at" not in columns.indexes


def _is_history(item: Mapping[str, Any], columns: Columns, outcomes: Outcomes) -> bool:
    if not item or not (item.keys() >= {"id", "created_at"} or item.keys() <= Row.model_fields.keys()):
        return False
    if "resolution" not in item and (item.get("closed_at") or isinstance(item.get("comments"), int)):
        return False
    word = str(item.get("resolution") or "").strip().lower()
    if word not in get_args(Resolution) and outcomes.of_status(word):
        return False
    statuses = (outcomes.of_status(str(item.get(key))) for key in ("status", "state"))
    settled = word or ("resolution" in item and all(each in (None, "open") for each in statuses))
    redundant = ("status", "changed_at") if settled else ()
    named = [item.get(key) for key in ("reporter", "assignee", "fixer", "product", "component")]
    nested = any(isinstance(each, dict | list) for each in [*named, *_as_list(item.get("labels"))])
    headings = {heading.strip().lower() for heading in _used_headings(columns, *redundant)}
    return not nested and not isinstance(item.get("labels"), str) and headings <= Row.model_fields.keys()


def _used_headings(columns: Columns, *excluded: str) -> set[str]:
    """The privacy column is left out, because an object of any shape may have one."""
    fields = columns.indexes.keys() - {"restricted", *excluded}
    return {columns.headings[index] for field in fields for index in columns.indexes[field]}


def _as_list(value: Any) -> list[Any]:
    return [each for each in (value if isinstance(value, list) else [value]) if each is not None]


def _follow(value: Any, path: list[str]) -> Any:
    if path and isinstance(value, list):
        return [_follow(each, path) for each in value]
    return value if not path else _follow(value.get(path[0]), path[1:]) if isinstance(value, dict) else None
