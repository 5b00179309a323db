"""This module names the fields that decisions can conflict over, and records what a triager saw of them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from models.domain.events import TRIAGER, Assigned, Change, Commented, Labelled, Moved, Reopened, Resolved

ASSIGNEE, COMPONENT, RESOLUTION, THREAD = "assignee", "component", "resolution", "thread"
COMMENT, ASIDE = "automatic comment", "aside"
"""These two exist only in the inbox."""
DISMISSED_FINDING = "dismissed the finding"
"""A decision with this verb changes nothing on the tracker. Its fields name the findings."""

_FIELDS = {Assigned: ASSIGNEE, Moved: COMPONENT, Resolved: RESOLUTION, Reopened: RESOLUTION, Commented: THREAD}


class Seen(NamedTuple):
    """A page sends this back with each decision, to say what it showed of the report."""

    changes: Mapping[str, int]
    """This is what `count_changes` gave."""
    last_decision: int
    page: str | None
    """This names one view of the report. A triager has seen every decision that they made in it."""


def finding_name(kind: str, key: object) -> str:
    return f"finding {kind} {key}"


def changes_in(findings: Iterable[str]) -> list[str]:
    """Return the merged changes that findings of these names point to."""
    prefix = finding_name("change", "")
    return [each.removeprefix(prefix) for each in findings if each.startswith(prefix)]


def label_field(label: str) -> str:
    """Labels with one prefix, such as `severity:`, are one field."""
    return f"label {label.partition(':')[0].casefold()}"


def field_of(change: Change) -> str | None:
    return label_field(change.label) if isinstance(change, Labelled) else _FIELDS.get(type(change))


def count_changes(changes: Iterable[Change]) -> Counter[str]:
    """Count the changes of each field that were made on the tracker. Those made in the inbox have their decisions."""
    return Counter(filter(None, (field_of(change) for change in changes if change.by != TRIAGER)))
