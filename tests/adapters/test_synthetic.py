"""The demo's tracker: what it has to show at once, and a triager's edits of it."""

import time

import pytest

from adapters.synthetic.editing import ANSWER_SECONDS
from adapters.synthetic.phrases import STORM_TRACE
from adapters.synthetic.tracker import SyntheticTracker
from adapters.tracker import Edit, Rejected
from models.domain.events import TRIAGER, Assigned, Commented, Labelled, Moved, Resolved

START = 1_800_000_000.0


@pytest.fixture
def clock(monkeypatch):
    now = [START]
    monkeypatch.setattr(time, "time", lambda: now[0])
    return now


@pytest.fixture
def tracker(clock):
    opened = SyntheticTracker(pace=5, past=100)
    opened.open_for_reports()
    next(opened.scan(None))
    return opened


def read_all(tracker):
    return {record.report.id: record for record in next(tracker.scan(None)).records}


def list_untouched(tracker):
    return [id for id, record in read_all(tracker).items() if not record.changes and id <= 112]


def test_past_reports_stay_untouched_and_a_dozen_new_ones_for_some_minutes(tracker, clock):
    assert max(read_all(tracker)) == 112
    past = [id for id in list_untouched(tracker) if id <= 100]
    clock[0] += 240
    assert list_untouched(tracker) == [*past, *range(101, 113)]
    clock[0] += 600
    assert list_untouched(tracker) == past
    assert set(past) >= {tracker.ids["question"], tracker.ids["two_empty"]}


def test_ids_follow_the_filing_and_scripted_reports_cite_each_other(tracker):
    records = read_all(tracker)
    assert list(records) == sorted(records, key=lambda id: records[id].report.created_at) == list(range(1, 113))
    closing = records[tracker.ids["rounding_closed"]].changes[0]
    assert closing.links == (tracker.ids["decimals"],)
    assert records[tracker.ids["proxy_closed"]].resolution.duplicate_of == tracker.ids["proxy_open"]


def test_the_reporter_answers_a_question_a_little_later(tracker, clock):
    id = tracker.ids["two_empty"]
    tracker.prepare_edit(Edit("ask", id, "Which version?"))()
    tracker.prepare_edit(Edit("label", id, "needs-info"))()
    cursor = next(tracker.scan(None)).cursor
    assert [each.by for each in read_all(tracker)[id].changes] == [TRIAGER, None]
    clock[0] += ANSWER_SECONDS
    [record] = (each for each in next(tracker.scan(cursor)).records if each.report.id == id)
    assert (record.changes[-1].by, record.labels) == (record.report.reporter, ("needs-info",))
    tracker.prepare_edit(Edit("unlabel", id, "needs-info"))()
    assert read_all(tracker)[id].labels == ()


@pytest.mark.parametrize(("reason", "resolution"), [("fixed", "fixed"), ("cannot-reproduce", "other")])
def test_a_reply_and_a_close_end_the_script(tracker, clock, reason, resolution):
    tracker.prepare_edit(Edit("reply", 101, "See #7."))()
    tracker.prepare_edit(Edit("close", 101, reason))()
    clock[0] += 900
    expected = Commented(START, 101, TRIAGER, "See #7.", (7,)), Resolved(START, 101, resolution)
    assert read_all(tracker)[101].changes == expected


def test_four_people_report_one_crash(tracker):
    storm = [record.report for record in read_all(tracker).values() if STORM_TRACE in record.report.body]
    assert [report.id for report in storm] == [101, 102, 103, 104]
    assert len({report.reporter for report in storm}) == len({report.title for report in storm}) == 4


def test_edits_show_in_the_next_scan_without_an_actor(tracker, clock):
    clock[0] += 1
    cursor = next(tracker.scan(None)).cursor
    at = clock[0] = START + 2
    for kind, value in [("assign", "dev3"), ("component", "Sync"), ("component", "Grid"), ("label", "crash")]:
        tracker.prepare_edit(Edit(kind, 95, value, "Ledgerly"))()
    tracker.prepare_edit(Edit("duplicate", 95, 7))()
    [record] = next(tracker.scan(cursor)).records
    assert record.changes == (
        Assigned(at, 95, "dev3"),
        Moved(at, 95, "Ledgerly", "Sync"),
        Moved(at, 95, "Ledgerly", "Grid"),
        Labelled(at, 95, "crash"),
        Resolved(at, 95, "duplicate", duplicate_of=7),
    )
    assert (record.component, record.labels, record.is_open) == ("Grid", ("crash",), False)


def test_the_script_does_not_undo_an_edit(tracker, clock):
    for id in range(101, 113):
        for kind, value in [("assign", "dev1"), ("component", "Grid"), ("label", "crash")]:
            tracker.prepare_edit(Edit(kind, id, value))()
    clock[0] += 900
    records = tracker.fetch(range(101, 113))
    for record in records.values():
        labels = [each.label for each in record.changes if isinstance(each, Labelled)]
        assert [each.by for each in record.changes if isinstance(each, Assigned | Moved)] == [None, None]
        assert labels.count("crash") == 1
    assert not records[101].is_open


def test_a_duplicate_is_never_fixed_and_its_original_never_closes_the_loop(tracker, clock):
    tracker.prepare_edit(Edit("duplicate", 101, 102))()
    clock[0] += 900
    records = read_all(tracker)
    assert records[101].changes == (Resolved(START, 101, "duplicate", duplicate_of=102),)
    assert (records[102].is_open, records[103].changes[-1].duplicate_of) == (True, 101)
    assert "change101" not in {each.id for each in next(tracker.scan(None)).merged}


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (Edit("duplicate", 92, 90), "loop"),
        (Edit("duplicate", 92, 92), "loop"),
        (Edit("duplicate", 90, 93), "closed already"),
        (Edit("close", 90, "fixed"), "closed already"),
        (Edit("duplicate", 92, 999), "no report 999"),
        (Edit("assign", 92, "dev13"), "nobody called dev13"),
        (Edit("component", 92, "Grid", "Other"), "Other has no component Grid"),
        (Edit("label", 92, "urgent"), "no label urgent"),
    ],
)
def test_a_refused_edit_changes_nothing(tracker, edit, reason):
    tracker.prepare_edit(Edit("duplicate", 90, 91))()
    tracker.prepare_edit(Edit("duplicate", 91, 92))()
    before = read_all(tracker)
    with pytest.raises(Rejected, match=reason):
        tracker.prepare_edit(edit)()
    assert read_all(tracker) == before


def test_the_choices_are_those_that_its_reports_use(tracker):
    records, choices = read_all(tracker).values(), tracker.list_choices()
    assert choices.components == {(record.report.product, record.component) for record in records}
    assert choices.labels == {label for record in records for label in record.labels}
