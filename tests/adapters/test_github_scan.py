import time

import pytest

from adapters.tracker import Refused, Unavailable
from models.domain.reports import DAY, HOUR
from tests.doubles import github_fixtures
from tests.doubles.base import Fault
from tests.doubles.github_fixtures import index_records, make_rows, shift_clock

double, tracker = github_fixtures.double, github_fixtures.tracker


def finish(tracker):
    return list(tracker.scan(None))[-1].cursor


def test_a_first_sync_is_cheap_complete_and_shows_progress(double, tracker):
    rows = make_rows(600, step=2)
    double.load(rows)
    double.close(1)
    assert len(double.issues) > 1100  # with pull requests, deeper than page numbers reach
    pages = list(tracker.scan(None))
    assert list(index_records(pages)) == [row["id"] for row in rows]
    assert len(double.requests) <= len(rows) / 10
    progress = [page.progress for page in pages]
    assert progress == sorted(set(progress))
    assert 0 < progress[0] < 0.1
    assert progress[-1] == 1


def test_an_idle_poll_is_one_request_and_yields_a_cursor(double, tracker):
    double.load(make_rows(20))
    cursor = finish(tracker)
    double.requests.clear()
    [page] = tracker.scan(cursor)
    assert (page.records, len(double.requests)) == ((), 1)
    id = double.file("New")
    assert set(index_records(tracker.scan(page.cursor))) == {id}


@pytest.mark.parametrize("zone", ["AAA+8", "BBB-9"])
def test_polls_overlap_and_lookback_reaches_further_in_any_time_zone(double, tracker, monkeypatch, request, zone):
    request.addfinalizer(lambda: (monkeypatch.undo(), time.tzset()))
    monkeypatch.setenv("TZ", zone)
    time.tzset()
    cursor = finish(tracker)
    shift_clock(double, -HOUR)
    late = double.file("Listed an hour late")
    shift_clock(double, -60)
    lagging = double.file("Listed a minute late")
    assert set(index_records(tracker.scan(cursor))) == {lagging}
    assert set(index_records(tracker.scan(cursor, lookback=DAY))) == {late, lagging}


def test_the_cursor_is_the_servers_time_at_the_start_of_the_scan(double, tracker, monkeypatch):
    double.load(make_rows(150))
    with monkeypatch.context() as patch:
        patch.setattr("tests.doubles.base.QuietHandler.date_time_string", lambda _: "Wed, 01 Jan 2020 00:00:00 GMT")
        first = next(tracker.scan(None))
    double.clock = lambda: 1_577_836_900
    double.edit(3, body="Edited after its page was read")
    *_, last = tracker.scan(first.cursor)
    assert set(index_records(tracker.scan(last.cursor))) == {3}


def test_a_failed_scan_resumes_where_it_stopped(double, tracker):
    double.load(make_rows(250))
    scan = tracker.scan(None)
    first = next(scan)
    double.fault = lambda request: Fault("error")
    with pytest.raises(Unavailable):
        next(scan)
    double.fault = lambda request: None
    assert list(index_records(tracker.scan(first.cursor))) == list(range(101, 251))


@pytest.mark.parametrize("spoil", [lambda cursor: cursor.replace("after=", "after=x"), lambda cursor: cursor[1:]])
def test_a_cursor_that_no_longer_works_starts_again(double, tracker, spoil):
    double.load(make_rows(110))
    cursor = next(tracker.scan(None)).cursor
    assert len(index_records(tracker.scan(spoil(cursor)))) == 110


@pytest.mark.parametrize("cursor_paging", [True, False])
def test_edits_and_deletions_during_a_scan_skip_nothing(double, tracker, cursor_paging):
    double.cursor_paging = cursor_paging
    double.load(make_rows(130))
    scan = tracker.scan(None)
    first = next(scan)
    double.edit(5, title="Edited")
    double.hide(6)
    double.hide(7)
    assert set(index_records([first, *scan])) == set(range(1, 131))


def test_an_issue_deleted_just_after_it_was_listed_is_reported_hidden(double, tracker):
    double.load(make_rows(3))
    double.fault = lambda request: double.hide(2) if request.path == "/graphql" else None
    [page] = tracker.scan(None)
    assert (set(index_records([page])), page.hidden) == ({1, 3}, (2,))


def test_a_transferred_in_issue_is_seen_despite_its_age(double, tracker):
    cursor = finish(tracker)
    id = double.transfer_in("From elsewhere", age=30 * DAY)
    assert set(index_records(tracker.scan(cursor))) == {id}


def test_a_malformed_issue_is_logged_by_id_and_skipped(double, tracker, caplog):
    double.load(make_rows(5))
    double.overrides = {2: {"created_at": "confidential"}, 3: {"number": None}}
    double.failing_issues.add(4)
    assert set(index_records(tracker.scan(None))) == {1, 5}
    assert "issue 2 " in caplog.text
    assert "issue 4 " in caplog.text
    assert "confidential" not in caplog.text


def test_a_renamed_repository_is_followed(double, tracker):
    id = double.file("One")
    double.rename_repository("acme/gadget")
    assert set(index_records(tracker.scan(None))) == set(tracker.fetch([id])) == tracker.visible([id]) == {id}
    double.rename_repository("acme/gizmo")
    assert tracker.visible([id]) == {id}


@pytest.mark.parametrize("how", ["deleted", "transferred", "out of reach"])
def test_fetch_and_visible_leave_out_what_is_gone(double, tracker, how):
    kept, gone, pull = double.file("One"), double.file("Two"), double.open_pull_request()
    double.hide(gone, how)
    ids = [kept, gone, pull, 999, 2**40, "WID-1"]
    assert set(tracker.fetch(ids)) == tracker.visible(ids) == {kept}
    double.reveal(gone)
    assert set(tracker.fetch(ids)) == tracker.visible(ids) == {kept, gone}


def test_losing_the_repository_hides_no_issue(double, tracker):
    id = double.file("One")
    double.reachable = False
    for call in (tracker.fetch, tracker.visible):
        with pytest.raises(Refused):
            call([id])
