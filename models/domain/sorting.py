"""The inbox and the models both use this rule."""

from models.domain.events import Change, Labelled, Moved


def is_sorting(change: Change, reporter_made_it: bool) -> bool:
    """Return whether someone but the reporter moved the report, labelled it, or took off a request for triage."""
    if not change.by or reporter_made_it:
        return False
    if isinstance(change, Labelled):
        label = change.label.casefold()
        return change.added != ("triage" in label and not label.startswith("triaged"))
    return isinstance(change, Moved)
