"""Short ways to drive the Bugzilla adapter, against the double or a real site."""

from dataclasses import replace

from adapters.bugzilla.tracker import BugzillaTracker
from models.domain.events import Assigned, Attached, Reopened, Resolved


def build(site, **overrides):
    settings = {**site.settings(), "token": site.token, **overrides}
    del settings["kind"]
    return BugzillaTracker(**settings)


def connect(site, **overrides):
    tracker = build(site, **overrides)
    tracker.connect()
    return tracker


def sync(tracker, cursor=None, lookback=0):
    """The records of a whole scan by id, and the cursor it ends with."""
    pages = list(tracker.scan(cursor, lookback))
    return {record.report.id: record for page in pages for record in page.records}, pages[-1].cursor


def name(record, key):
    """The part before the @ of the login that has this key."""
    return key and next(person.login for person in record.people if person.key == key).partition("@")[0]


def story(record):
    """A record's assignments, closings and reopenings, without their times, with people by name."""

    def tell(change):
        if isinstance(change, Assigned):
            return ("assigned", name(record, change.assignee))
        if isinstance(change, Reopened):
            return ("reopened",)
        return (change.resolution, name(record, change.fixer) or change.duplicate_of)

    return [tell(change) for change in record.changes if isinstance(change, Assigned | Resolved | Reopened)]


def read_changes(tracker, id):
    """A report's changes afresh, without their times, with assignees by name."""
    record = tracker.fetch([id])[id]
    changes = (replace(change, at=0) for change in record.changes)
    return [
        replace(each, assignee=name(record, each.assignee)) if isinstance(each, Assigned) else each for each in changes
    ]


def list_attached(record):
    return [int(change.key) for change in record.changes if isinstance(change, Attached)]


def old_rows(count, **keys):
    """Rows of a history file, filed long before any overlap."""
    return [
        {"id": id, "created_at": "2020-03-01T10:00:00Z", "title": f"Bug {id}", **keys} for id in range(1, count + 1)
    ]
