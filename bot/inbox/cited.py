"""An entry shows the merged changes that its reporter names, as after a bisection."""

from dataclasses import replace
from typing import NamedTuple

from adapters.tracker import Record
from bot.store.tracker_store import TrackerStore
from models.domain.changes import cited_changes
from models.domain.events import Commented, Merged
from models.text.markup import without_quotations

MOST_CITED = 5


class CitedChange(NamedTuple):
    change: Merged
    revert: Merged | None


def changes_cited_by(store: TrackerStore, record: Record) -> list[CitedChange]:
    """Return them the latest first. A commit of a pull request is shown as that pull request."""
    report, merged = record.report, store.mirror.merged
    thread = store.mirror.with_thread(record).changes
    said = (each.text for each in thread if isinstance(each, Commented) and each.by and each.by == report.reporter)
    text = "\n\n".join([report.body, *map(without_quotations, said)])
    names = cited_changes(
        replace(report, title=record.title, body=text, added=""), lambda id: not store.changes.absent([id])
    )
    found = {each.id: each for each in (*merged.named(names), *store.clones.pulls_with(names))}
    latest = sorted(found.values(), key=lambda each: (-each.at, each.id))[:MOST_CITED]
    return [CitedChange(each, merged.revert_of(each)) for each in latest]
