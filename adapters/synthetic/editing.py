"""A triager's edit of a demo report cancels the scripted changes that it contradicts."""

from collections.abc import Mapping

from adapters.synthetic.activity import comment
from adapters.synthetic.phrases import FEATURES, LABELS, LATE_ANSWER, NEEDS_INFO, PRODUCT, TRIGGER_LABELS
from adapters.synthetic.stories import REPORTERS, TEAM
from adapters.synthetic.timeline import Timeline
from adapters.tracker import Choices, Edit, Rejected
from models.domain.events import TRIAGER, Assigned, Labelled, Moved, Resolved
from models.domain.reports import ReportId

_COMPONENTS = frozenset((PRODUCT, component) for component in FEATURES)
_LABELS = frozenset([*LABELS, *TRIGGER_LABELS.values(), NEEDS_INFO])
_PEOPLE = TEAM | {f"reporter{number + 1}" for number in range(REPORTERS)}
CHOICES = Choices(_COMPONENTS, _LABELS)
ANSWER_SECONDS = 15
"""A reporter answers a triager's question after this long."""


def apply_edit(timelines: Mapping[ReportId, Timeline], edit: Edit, now: float) -> None:
    timeline, value = _find(timelines, edit.id), str(edit.value)
    id = timeline.report.id
    match edit.kind:
        case "assign":
            if value not in _PEOPLE:
                raise Rejected(f"There is nobody called {value}.")
            timeline.insert(Assigned(now, id, value), lambda later: isinstance(later, Assigned))
        case "component":
            if (edit.product or PRODUCT, value) not in _COMPONENTS:
                raise Rejected(f"{edit.product or PRODUCT} has no component {value}.")
            timeline.insert(Moved(now, id, PRODUCT, value), lambda later: isinstance(later, Moved))
        case "label" | "unlabel":
            if value not in _LABELS:
                raise Rejected(f"There is no label {value}.")
            timeline.insert(
                Labelled(now, id, value, added=edit.kind == "label"),
                lambda later: isinstance(later, Labelled) and later.label == value,
            )
        case "duplicate":
            _refuse_closed(timeline, now)
            _mark_duplicate(timelines, timeline, _find(timelines, edit.value), now)
        case "reply":
            timeline.insert(comment(now, id, TRIAGER, value), lambda later: False)
        case "ask":
            timeline.drop_after(now)
            timeline.changes.append(comment(now, id, TRIAGER, value))
            timeline.changes.append(comment(now + ANSWER_SECONDS, id, timeline.report.reporter, LATE_ANSWER))
        case "close":
            _refuse_closed(timeline, now)
            timeline.drop_after(now)
            timeline.changes.append(Resolved(now, id, "fixed" if value == "fixed" else "other"))


def _find(timelines: Mapping[ReportId, Timeline], id: ReportId) -> Timeline:
    if id not in timelines:
        raise Rejected(f"There is no report {id}.")
    return timelines[id]


def _refuse_closed(timeline: Timeline, now: float) -> None:
    if timeline.end and timeline.end.at <= now:
        raise Rejected(f"Report {timeline.report.id} is closed already.")


def _mark_duplicate(timelines: Mapping[ReportId, Timeline], timeline: Timeline, original: Timeline, now: float) -> None:
    """A loop that only a scripted close would complete is averted by cancelling that close."""
    id, original_id = timeline.report.id, original.report.id
    link, pending = original, None
    while link is not timeline and (end := link.end) and end.duplicate_of:
        link, pending = timelines[end.duplicate_of], link if end.at > now else pending
    if link is timeline:
        if pending is None:
            raise Rejected(f"Marking report {id} as a duplicate of report {original_id} would make a loop.")
        pending.drop_after(now)
    timeline.drop_after(now)
    timeline.changes.append(Resolved(now, id, "duplicate", duplicate_of=original_id))
