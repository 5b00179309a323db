"""A triager's edit of a demo report cancels the scripted changes that it contradicts."""

from collections.abc import Mapping

from adapters.synthetic.phrases import FEATURES, LABELS, PRODUCT, TRIGGER_LABELS
from adapters.synthetic.stories import DEVELOPERS, REPORTERS
from adapters.synthetic.timeline import Timeline
from adapters.tracker import Choices, Edit, Rejected
from models.domain.events import Assigned, Labelled, Moved, Resolved
from models.domain.reports import ReportId, possible_ids

_COMPONENTS = frozenset((PRODUCT, component) for component in FEATURES)
_LABELS = frozenset([*LABELS, *TRIGGER_LABELS.values()])
_PEOPLE = {f"{role}{n + 1}" for role, count in (("dev", DEVELOPERS), ("reporter", REPORTERS)) for n in range(count)}
CHOICES = Choices(_COMPONENTS, _LABELS)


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
        case "label":
            if value not in _LABELS:
                raise Rejected(f"There is no label {value}.")
            timeline.insert(
                Labelled(now, id, value), lambda later: isinstance(later, Labelled) and later.label == value
            )
        case "duplicate":
            _close(timelines, timeline, _find(timelines, value), now)


def _find(timelines: Mapping[ReportId, Timeline], id: ReportId) -> Timeline:
    for spelling in possible_ids(str(id)):
        if spelling in timelines:
            return timelines[spelling]
    raise Rejected(f"There is no bug {id}.")


def _close(timelines: Mapping[ReportId, Timeline], timeline: Timeline, original: Timeline, now: float) -> None:
    """A loop that only a scripted close would complete is averted by cancelling that close."""
    id, original_id = timeline.report.id, original.report.id
    if timeline.end and timeline.end.at <= now:
        raise Rejected(f"Bug {id} is closed already.")
    link, pending = original, None
    while link is not timeline and (end := link.end) and end.duplicate_of:
        link, pending = timelines[end.duplicate_of], link if end.at > now else pending
    if link is timeline:
        if pending is None:
            raise Rejected(f"Marking bug {id} as a duplicate of bug {original_id} would make a loop of duplicates.")
        pending.drop_after(now)
    timeline.drop_after(now)
    timeline.changes.append(Resolved(now, id, "duplicate", duplicate_of=original_id))
