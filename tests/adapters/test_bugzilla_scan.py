"""Scans: completeness, resumption and cost."""

import re
from datetime import datetime
from operator import itemgetter

import pytest

from adapters.tracker import Unavailable
from models.domain.events import Assigned, Commented, Moved, Resolved
from tests.doubles.base import Fault
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.bugzilla_data import RestError
from tests.doubles.bugzilla_helpers import connect, name, old_rows, story, sync
from tests.doubles.bugzilla_rest import Call
from tests.shared import history


@pytest.fixture
def site():
    with BugzillaDouble() as double:
        yield double


def count_requests(site, action):
    site.requests.clear()
    return action(), len(site.requests)


def test_an_empty_product_yields_one_page_whose_cursor_finds_the_first_bug(site):
    tracker = connect(site)
    [page] = tracker.scan(None)
    assert (page.records, page.progress) == ((), 1)
    id = site.file("Crash")
    assert list(sync(tracker, page.cursor)[0]) == [id]


@pytest.mark.parametrize("cap", [1, 7, 10_000])
def test_a_silent_cap_loses_nothing(site, cap):
    site.cap = cap
    site.load(old_rows(30))
    tracker, ids = connect(site), range(1, 31)
    assert list(sync(tracker)[0]) == list(ids)
    assert tracker.fetch(ids).keys() == tracker.visible(ids) == set(ids)


@pytest.mark.parametrize("cap", [20, 10_000])
def test_a_first_sync_costs_under_a_request_for_ten_reports(site, cap):
    site.cap = cap
    closed = {"closed_at": "2020-04-01T00:00:00Z", "resolution": "fixed"}
    site.load({**row, **closed, "fixer": f"dev{row['id'] % 40}"} for row in old_rows(600))
    (records, _), requests = count_requests(site, lambda: sync(connect(site)))
    assert len(records) == 600
    assert requests <= 60


def test_an_idle_poll_costs_three_requests_even_just_after_a_change_and_a_restart(site):
    site.load(old_rows(5))
    _, cursor = sync(connect(site))
    site.fix(3, "alice")
    id = site.file("Crash")
    records, cursor = sync(connect(site), cursor)
    assert list(records) == [3, id]
    tracker = connect(site)
    for _ in range(3):
        (records, cursor), requests = count_requests(site, lambda cursor=cursor: sync(tracker, cursor))
        assert records == {}
        assert requests <= 3


def test_the_cursor_forgets_bugs_that_leave_the_overlap(site):
    tracker = connect(site)
    _, empty = sync(tracker)
    site.load(old_rows(50))
    for id in site.ids:
        site.close(id)
    _, full = sync(tracker, empty)
    site.skew = 3600
    _, later = sync(tracker, full)
    assert len(later) < len(full) / 3


def test_a_second_edit_with_the_same_change_time_is_seen(site):
    tracker, id = connect(site), site.file("Crash")
    _, cursor = sync(tracker)
    site.assign(id, "alice")
    site.bugs[id].changed = site.bugs[id].created
    assert story(sync(tracker, cursor)[0][id]) == [("assigned", "alice")]


@pytest.mark.parametrize("skew", [-7200, 0, 7200])
def test_a_change_that_commits_late_is_found_whatever_the_servers_clock(site, skew):
    site.skew = skew
    site.load(old_rows(2))
    tracker = connect(site)
    _, cursor = sync(tracker)
    site.change(2, at=site.now() - 200, summary="Late")
    assert list(sync(tracker, cursor)[0]) == [2]


def test_a_lookback_finds_a_change_stamped_an_hour_early_and_reads_recent_ones_again(site):
    site.load(old_rows(2))
    tracker, id = connect(site), site.file("Crash")
    _, cursor = sync(tracker)
    site.change(2, at=site.now() - 3600, summary="In the repeated hour")
    assert sync(tracker, cursor)[0] == {}
    records, cursor = sync(tracker, cursor, lookback=2 * 86400)
    assert list(records) == [2, id]
    assert sync(tracker, cursor)[0] == {}


def test_edits_during_a_long_scan_are_found_by_the_next(site):
    site.cap = 60
    site.load(old_rows(250))
    tracker = connect(site)
    scan = tracker.scan(None)
    pages = [next(scan)]
    site.edit(1, title="Edited behind the scan")
    site.hide(2)
    site.skew = 3600
    pages += scan
    assert [record.report.id for page in pages for record in page.records] == list(range(1, 251))
    assert sync(tracker, pages[-1].cursor)[0][1].title == "Edited behind the scan"


def test_an_interrupted_scan_resumes_after_its_last_page_and_keeps_its_start(site):
    site.load(old_rows(250))
    scan = connect(site).scan(None)
    first = next(scan)
    site.fault = lambda request: Fault("error")
    with pytest.raises(Unavailable):
        next(scan)
    site.fault = lambda request: None
    site.edit(1, title="Edited meanwhile")
    site.skew = 3600
    tracker = connect(site)
    records, cursor = sync(tracker, first.cursor)
    assert list(records) == list(range(len(first.records) + 1, 251))
    assert list(sync(tracker, cursor)[0]) == [1]


def test_a_first_sync_estimates_its_progress(site):
    site.load(old_rows(1400)[1000:])
    assert [page.progress for page in connect(site).scan(None)] == pytest.approx([0.25, 0.5, 0.75, 1], abs=0.01)


def test_progress_is_unknown_where_the_site_will_not_sort_backwards(site, monkeypatch):
    def search(call, search=Call.search):
        if "DESC" in call.args["order"]:
            raise RestError(32000, "No such order.")
        return search(call)

    monkeypatch.setattr(Call, "search", search)
    site.load(old_rows(150))
    assert [(len(page.records), page.progress) for page in connect(site).scan(None)] == [(100, None), (50, 1)]


def test_a_site_that_ignores_paging_ends_the_scan_with_an_error(site, monkeypatch):
    site.file("Crash")
    monkeypatch.setattr(Call, "search", lambda call: {"bugs": [call.describe(site.bugs[1])]})
    with pytest.raises(Unavailable, match="page searches"):
        sync(connect(site))


def test_an_added_product_or_a_damaged_cursor_starts_over(site):
    site.load([*old_rows(1), {**old_rows(2)[1], "product": "Gadget"}])
    records, cursor = sync(connect(site, products=["Widget"]))
    assert list(records) == [1]
    assert list(sync(connect(site), cursor)[0]) == [1, 2]
    assert list(sync(connect(site), "not a cursor")[0]) == [1, 2]


def test_a_bug_moved_to_another_product_is_locked(site):
    tracker, id = connect(site), site.file("Crash")
    site.change(id, product="Gadget")
    record = tracker.fetch([id])[id]
    assert (record.locked, record.report.product) == (True, "Widget")


@pytest.mark.parametrize("damage", [{"creation_time": "yesterday"}, {"summary": 7}, {"creator_detail": 3}])
def test_a_malformed_bug_is_logged_and_skipped_but_never_called_hidden(site, caplog, damage):
    site.load(old_rows(3))
    site.bugs[2].overrides = damage
    tracker = connect(site)
    [page] = tracker.scan(None)
    assert ([record.report.id for record in page.records], page.hidden) == ([1, 3], ())
    assert page.unreadable == (2,)
    assert "Skipped bug 2: Bugzilla's data for it is malformed" in caplog.text
    with pytest.raises(Unavailable, match="bug 2"):
        tracker.fetch([2])


@pytest.mark.parametrize("source", ["xamarin", "golang", "qooxdoo"])
def test_a_real_history_comes_back_as_it_went_in(site, source):
    def seconds(text):
        return datetime.fromisoformat(text).timestamp()

    rows = history(source, 800)
    site.load(rows)
    (records, _), requests = count_requests(site, lambda: sync(connect(site)))
    assert requests <= len(rows) / 10
    for row in rows:
        record = records[row["id"]]
        report = record.report
        assert (report.created_at, report.title, report.body) == (seconds(row["created_at"]), row["title"], row["body"])
        assert name(record, report.reporter) == (row["reporter"] or "rita")
        assigned = [change.assignee for change in record.changes if isinstance(change, Assigned)]
        moves = [each for each in row.get("changes") or () if each["field"] in ("product", "component")]
        holder = name(record, [report.assignee or report.default_assignee, *assigned][-1])
        with_move = row["assigned_at"] in [each["at"] for each in moves]  # and so perhaps to a default
        if row["assigned_at"] or row["closed_at"]:
            assert holder == row["assignee"] or (with_move and holder is None)
        said = [(each.at, name(record, each.by)) for each in record.changes if isinstance(each, Commented)]
        comments = [
            each for each in row["comments"] if not re.fullmatch(r"\s*\*\*\* .*duplicate.* \*\*\*", each["body"])
        ]
        assert said == sorted(
            ((max(seconds(each["at"]), report.created_at), each["author"]) for each in comments), key=itemgetter(0)
        )
        moved = {(each.at, name(record, each.by)) for each in record.changes if isinstance(each, Moved)}
        assert moved == {(seconds(each["at"]), each["by"]) for each in moves}
        resolved = [change for change in record.changes if isinstance(change, Resolved)]
        assert [change.resolution for change in resolved] == ([row["resolution"]] if row["resolution"] else [])
        if row["resolution"] == "fixed":
            assert name(record, resolved[0].fixer) == row["fixer"]
        if row["resolution"] == "duplicate":
            assert resolved[0].duplicate_of == (row["duplicate_of"] if row["duplicate_of"] in records else None)


def test_a_scan_does_not_bring_back_what_another_saw_change_meanwhile(site):
    site.insider = True
    site.load(old_rows(250))
    tracker = connect(site)
    backfill = tracker.scan(None)
    first = next(backfill)
    site.edit(150, title="Retitled")
    site.hide(151)
    assert sync(tracker, tracker.cursor_at(site.now()))[0].keys() == {150}
    records = {record.report.id: record for page in (first, *backfill) for record in page.records}
    assert records.keys() == set(range(1, 251)) - {151}
    assert records[150].title == "Retitled"
