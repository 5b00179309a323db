"""A bug's JSON as a record, with no server."""

import json

import pytest

from adapters.bugzilla.history import parse_time
from adapters.bugzilla.records import build_record, read_description
from models.domain.events import Assigned, Commented, Edited, Labelled, Moved, Reopened, Resolved
from models.domain.reports import UNDATED, Person, Report
from tests.shared import shared

FILED = parse_time("2024-05-01T10:00:00Z")
BUG = {"id": 7, "creation_time": "2024-05-01T10:00:00Z"}
ANN = "ann@example.org"


def entry(minute, who=ANN, **changes):
    changes = [{"field_name": name, "removed": old, "added": new} for name, (old, new) in changes.items()]
    return {"when": f"2024-05-01T10:{minute:02}:00Z", "who": who, "changes": changes}


def test_an_id_and_a_time_are_enough():
    record = build_record(BUG)
    assert (record.report, record.changes, record.is_open) == (Report(7, FILED, ""), (), True)


@pytest.mark.parametrize("text", ["2024-05-01T03:00:00-07:00", "2024-05-01 10:00:00"])
def test_times_keep_their_zone_and_are_otherwise_utc(text):
    assert parse_time(text) == FILED == 1714557600


def test_fields_are_as_first_filed_and_as_they_read_now():
    bug = BUG | {"summary": "Third", "product": "B", "component": ["Net"], "keywords": ["crash", "perf"]}
    bug |= {"op_sys": "Linux", "platform": "Unspecified", "version": ["2"], "severity": "major"}
    history = [
        entry(2, summary=("Second", "Third"), keywords=("easy", "perf"), bug_severity=("minor", "major")),
        entry(1, summary=("First", "Second"), product=("A", "B"), component=("UI", "Net"), version=("1", "2")),
    ]
    record = build_record(bug, "Steps", history)
    labels = ("crash", "easy", "os:Linux", "version:1", "severity:minor")
    assert record.report == Report(7, FILED, "First", "Steps", "A", "UI", labels)
    assert (record.title, record.component) == ("Third", "Net")
    assert record.labels == ("crash", "perf", "os:Linux", "version:2", "severity:major")
    assert record.changes == (
        Edited(FILED + 60, 7, "Second", ANN),
        Moved(FILED + 60, 7, "B", "Net", ANN),
        Labelled(FILED + 60, 7, "version:1", False, ANN),
        Labelled(FILED + 60, 7, "version:2", True, ANN),
        Edited(FILED + 120, 7, "Third", ANN),
        Labelled(FILED + 120, 7, "easy", False, ANN),
        Labelled(FILED + 120, 7, "severity:minor", False, ANN),
        Labelled(FILED + 120, 7, "perf", True, ANN),
        Labelled(FILED + 120, 7, "severity:major", True, ANN),
    )


def read_reply(**fields):
    comment = {"count": 1, "creation_time": BUG["creation_time"], "creator": ANN, "text": "Hello"} | fields
    return build_record(BUG, "", [], [comment], own_login="us@example.org").changes


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"text": "x" * 5000}, "x" * 5000),
        ({"count": 0}, None),
        ({"is_private": True}, None),
        ({"text": "*** Bug 9 has been marked as a duplicate of this bug. ***"}, None),
        ({"text": "\n\n*** This bug has been marked as a duplicate of 9 ***"}, None),
        ({"text": "Same cause.\n\n*** This bug has been marked as a duplicate of bug 9 ***"}, "Same cause."),
    ],
    ids=["long", "description", "private", "note", "old note", "words and a note"],
)
def test_a_comment_is_what_someone_said_in_public(fields, text):
    assert read_reply(**fields) == ((Commented(FILED, 7, ANN, text),) if text else ())


@pytest.mark.parametrize("login", ["triagist", "nobody", "bugzilla-daemon", "release-bot", "errata-xmlrpc", "pulsebot"])
def test_bots_are_nobody_but_people_with_like_names_are_somebody(login):
    assert read_reply(creator=f"{login}@example.org")[0].by is None
    assert read_reply(creator="talbot@example.org")[0].by == "talbot@example.org"


def test_changes_come_in_order_with_their_times_and_only_the_last_closing_has_an_original():
    history = [
        entry(1, assigned_to=("nobody@example.org", "bob@example.org")),
        entry(2, resolution=("", "FIXED")),
        entry(3, "qa@example.org", status=("RESOLVED", "VERIFIED")),
        entry(4, resolution=("FIXED", "")),
        entry(5, resolution=("", "DUPLICATE")),
        entry(6, resolution=("DUPLICATE", "INVALID")),
        entry(7, resolution=("INVALID", "DUPLICATE")),
    ]
    ann = Person("5", "ann@example.org", "Ann")
    record = build_record(BUG | {"dupe_of": 3}, "", history, accounts={ann.login: ann})
    assert record.changes == (
        Assigned(FILED + 60, 7, "bob@example.org", "5"),
        Resolved(FILED + 120, 7, "fixed", "5", by="5"),
        Reopened(FILED + 240, 7, "5"),
        Resolved(FILED + 300, 7, "duplicate", by="5"),
        Resolved(FILED + 360, 7, "other", by="5"),
        Resolved(FILED + 420, 7, "duplicate", duplicate_of=3, by="5"),
    )
    assert set(record.people) == {ann, Person("bob@example.org", "bob@example.org")}


def test_edits_merged_within_a_second_are_taken_apart():
    bug = BUG | {"summary": "the last", "assigned_to": "c@x.example", "resolution": "FIXED"}
    merged = entry(
        1,
        summary=("my first a second", "a second the last"),
        assigned_to=("a@x.example b@x.example", "b@x.example c@x.example"),
        resolution=("WONTFIX", "WONTFIX FIXED"),
    )
    record = build_record(bug, "", [merged])
    assert (record.report.title, record.report.assignee) == ("my first", "a@x.example")
    assert record.changes == (
        Edited(FILED + 60, 7, "the last", ANN),
        Assigned(FILED + 60, 7, "c@x.example", ANN),
        Resolved(FILED + 60, 7, "fixed", ANN, by=ANN),
    )


def test_a_recorded_fix_and_reopening_within_a_second_leaves_the_bug_open():
    [exchange] = json.loads(shared("wire/rest_history_same_second_merged.json").read_text())["exchanges"]
    assert build_record(BUG | {"resolution": ""}, "", exchange["response_body"]["bugs"][0]["history"]).changes == ()


def test_no_change_comes_before_the_filing():
    early = entry(0, resolution=("", "INVALID")) | {"when": "2024-05-01T09:00:00Z"}
    assert build_record(BUG, "", [early]).changes == (Resolved(FILED, 7, "other", by=ANN),)


def test_without_a_history_the_outcome_is_dated_no_earlier_than_it_can_be_proved():
    bug = BUG | {"assigned_to": "bob@example.org", "last_change_time": "2024-05-01T10:09:00Z"}
    assert build_record(bug).changes == (Assigned(UNDATED, 7, "bob@example.org"),)
    fixed = build_record(bug | {"resolution": "FIXED"})
    assert fixed.report.assignee is None
    assert fixed.changes == (Assigned(FILED + 540, 7, "bob@example.org"), Resolved(FILED + 540, 7, "fixed"))


@pytest.mark.parametrize(
    ("comments", "body"),
    [
        ([{"count": 0, "text": "Steps"}, {"count": 1, "text": "Reply"}], "Steps"),
        ([{"count": 1, "text": "Reply"}], ""),
        ([{"count": 0, "text": "Secret", "is_private": True}], ""),
        ([], ""),
    ],
)
def test_the_description_is_a_public_comment_zero(comments, body):
    assert read_description(comments) == body
