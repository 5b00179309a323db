"""An issue that GitHub cannot answer for costs that issue alone, and an outage costs none."""

import json

import pytest

from adapters.github.scan import read_cursor
from adapters.tracker import Malformed, Unavailable
from models.domain.events import Commented
from models.domain.reports import DAY, HOUR
from tests.doubles import github_fixtures
from tests.doubles.base import Fault
from tests.doubles.github_fixtures import connect, index_records, make_rows

double, tracker = github_fixtures.double, github_fixtures.tracker


def scan(double, cursor=None):
    """Scan with a new tracker, as each single run does. Returns the records, the skipped issues and the cursor."""
    pages = list(connect(double).scan(cursor))
    return index_records(pages), {id for page in pages for id in page.unreadable}, pages[-1].cursor


def watch_queries(double):
    """Returns a list that gains the number of issues in each query from now on."""
    sizes = []
    double.fault = lambda request: sizes.append(n) if (n := request.data.count(b"issue(number")) else None
    return sizes


def list_comments(record):
    return [(change.by, change.text) for change in record.changes if isinstance(change, Commented)]


@pytest.mark.parametrize("status", [200, 502])
@pytest.mark.parametrize("broken", [{1}, {37}, {120}, {50, 51}])
def test_an_issue_that_fails_whole_queries_is_skipped_alone(double, status, broken):
    double.load(make_rows(120))
    merged = double.merge()
    double.fatal_issues = dict.fromkeys(broken, status)
    sizes = watch_queries(double)
    pages = list(connect(double).scan(None))
    assert set(index_records(pages)) == set(range(1, 121)) - broken
    assert {id for page in pages for id in page.unreadable} == broken
    assert [each.id for page in pages for each in page.merged] == [str(merged)]
    assert len(sizes) <= 35
    assert read_cursor(pages[-1].cursor).batch_size == 50


def test_a_poll_that_finds_only_broken_issues_goes_on(double):
    double.load(make_rows(10))
    *_, cursor = scan(double)
    double.fatal_issues = {double.file("One"): 200, double.file("Two"): 502}
    assert scan(double, cursor)[:2] == ({}, {11, 12})


def test_the_only_issue_of_a_repository_can_be_skipped(double):
    double.fatal_issues = {double.file("One"): 200}
    assert scan(double)[:2] == ({}, {1})


def test_fetch_names_the_broken_issue(double, tracker):
    double.load(make_rows(8))
    double.fatal_issues = {3: 200}
    for ids in ([3], range(1, 9)):
        with pytest.raises(Malformed) as caught:
            tracker.fetch(ids)
        assert caught.value.ids == (3,)


@pytest.mark.parametrize("outage", ["all", "graphql", "timelines", "each issue", "single issues over rest"])
@pytest.mark.parametrize("count", [1, 60])
def test_an_outage_skips_nothing_and_is_not_hammered(double, tracker, outage, count):
    double.load(make_rows(10))
    cursor = list(tracker.scan(None))[-1].cursor
    ids = [double.file(f"New {number}") for number in range(count)]
    calls = [lambda: tracker.fetch(ids[:1]), lambda: list(tracker.scan(cursor))]
    if outage == "timelines":
        double.fatal_issues = dict.fromkeys(double.issues, 200)
    elif outage == "each issue":
        double.failing_issues = set(double.issues)
    else:
        part = {"all": "/", "graphql": "/graphql", "single issues over rest": "/issues/"}[outage]
        double.fault = lambda request: Fault("error") if part in request.path else None
    for call in calls[:1] if outage.endswith("rest") else calls:
        double.requests.clear()
        with pytest.raises(Unavailable) as caught:
            call()
        assert not isinstance(caught.value, Malformed)
        assert len(double.requests) <= 8


@pytest.mark.parametrize("lasts", [1, 3, 1000])
@pytest.mark.parametrize("starts", range(6))
def test_an_outage_that_starts_or_ends_during_a_scan_skips_nothing(double, starts, lasts):
    double.load(make_rows(8))
    double.largest_query = 2
    queries = iter(range(1000))
    double.fault = lambda request: (
        Fault("error") if b"timelineItems" in request.data and starts <= next(queries) < starts + lasts else None
    )
    try:
        records, skipped, _ = scan(double)
    except Unavailable:
        return
    assert (len(records), skipped) == (8, set())


def test_a_skipped_issue_is_read_once_it_can_be_though_it_has_not_changed(double):
    double.load(make_rows(10))
    double.fatal_issues = {3: 200, 4: 200}
    *_, cursor = scan(double)
    sizes = watch_queries(double)
    records, _, cursor = scan(double, cursor)
    assert (records, sizes) == ({}, [1, 1])

    double.fatal_issues = {}
    double.hide(4)
    [page] = connect(double).scan(cursor)
    assert (set(index_records([page])), page.hidden, page.unreadable) == ({3}, (4,), ())
    assert read_cursor(page.cursor).skipped == ()


def test_an_issue_that_fetch_could_not_read_is_read_by_a_later_poll(double, tracker):
    double.load(make_rows(10))
    cursor = list(tracker.scan(None))[-1].cursor
    double.fatal_issues = {3: 200}
    with pytest.raises(Malformed):
        tracker.fetch([3])
    cursor = list(tracker.scan(cursor))[-1].cursor
    double.fatal_issues = {}
    assert set(scan(double, cursor)[0]) == {3}


def test_an_issue_that_stays_broken_is_tried_once_an_hour(double):
    double.load(make_rows(10))
    double.fatal_issues = {3: 502}
    *_, cursor = scan(double)
    sizes = watch_queries(double)
    for double.skew, tries in ((DAY, 1), (DAY + HOUR / 2, 1), (DAY + HOUR + 5, 2)):
        *_, cursor = scan(double, cursor)
        assert len(sizes) == tries


def test_many_skipped_issues_take_turns_and_all_come_back_at_once(double, tracker):
    double.load(make_rows(30))
    double.failing_issues = set(range(11, 21))
    cursor = list(tracker.scan(None))[-1].cursor
    double.failing_issues.remove(20)
    sizes, found = watch_queries(double), set()
    for double.skew in (10, 20, 30, 40):
        records, _, cursor = scan(double, cursor)
        found |= set(records)
    assert (found, len(sizes)) == ({20}, 4 * 3 + 1)
    double.failing_issues.clear()
    assert set(scan(double, cursor)[0]) == set(range(11, 20))


def test_the_batch_size_shrinks_within_a_scan_outlives_it_and_grows_back(double):
    double.load(make_rows(40))
    double.largest_query = 12
    records, skipped, cursor = scan(double)
    assert (len(records), skipped) == (40, set())

    for id in range(1, 41):
        double.label(id, "seen")
    sizes = watch_queries(double)
    records, _, cursor = scan(double, cursor)
    assert len(records) == 40
    assert max(sizes) <= 14

    double.largest_query = 50
    tracker = connect(double)
    for _ in range(25):
        cursor = list(tracker.scan(cursor))[-1].cursor
    assert sizes[-1] == 40


@pytest.mark.parametrize("more", [{}, {"later_field": 1}, {"batch_size": 0}, {"batch_size": 10**6}])
def test_the_cursor_of_another_release_carries_on(double, more):
    double.load(make_rows(5))
    id = double.file("New")
    released = {"since": 1_600_000_000, "started": None, "next_url": None, "last_number": 0}
    assert set(scan(double, json.dumps(released | more))[0]) == {id}


@pytest.mark.parametrize("index", [0, 120])
@pytest.mark.parametrize("field", [None, "author"])
@pytest.mark.parametrize("type", ["INTERNAL", "SERVICE_UNAVAILABLE", "RESOURCE_LIMITS_EXCEEDED", None])
def test_an_error_inside_a_timeline_makes_the_issue_unreadable(double, type, field, index):
    double.load(make_rows(3))
    for _ in range(index + 1):
        double.comment(2, "Seen here too", "ann")
    double.timeline_errors[2, index, field] = type
    records, skipped, _ = scan(double)
    assert (set(records), skipped) == ({1, 3}, {2})


@pytest.mark.parametrize("type", ["FORBIDDEN", "INSUFFICIENT_SCOPES", "NOT_FOUND"])
def test_deleted_accounts_and_items_that_the_token_may_not_see_are_no_errors(double, type):
    id = double.file("One")
    for text, login in (("first", None), ("second", "ann"), ("third", "ann"), ("fourth", "ann")):
        double.comment(id, text, login)
    double.timeline_errors = {(id, 1, None): type, (id, 2, "author"): type}
    records, skipped, _ = scan(double)
    assert (list_comments(records[id]), skipped) == (
        [(None, "first"), (None, "third"), (double.key("ann"), "fourth")],
        set(),
    )


def test_an_issue_that_graphql_does_not_know_yet_is_not_read_without_its_timeline(double):
    id = double.file("One")
    double.comment(id, "Seen here too")
    tracker = connect(double)
    absent = {"type": "NOT_FOUND", "path": ["repository", f"i{id}"], "message": "Could not resolve to an Issue."}
    double.graphql_reply = {"data": {"repository": {f"i{id}": None}}, "errors": [absent]}, {}
    [page] = tracker.scan(None)
    assert (page.records, page.hidden, page.unreadable) == ((), (), (id,))


@pytest.mark.parametrize(("count", "requests"), [(0, 0), (3, 1), (250, 1), (2000, 8)])
def test_visibility_takes_one_query_for_250_issues(double, tracker, count, requests):
    double.load(make_rows(count))
    double.requests.clear()
    assert len(tracker.visible(range(1, count + 1))) == count
    assert len(double.requests) == requests


@pytest.mark.parametrize("ids", [[7], range(1, 301)])
@pytest.mark.parametrize("how", ["timeline", "field", "query", "rest too"])
def test_one_broken_issue_does_not_fail_visibility(double, tracker, how, ids):
    double.load(make_rows(300))
    double.hide(8)
    if how == "timeline":
        double.fatal_issues = {7: 502}
    elif how == "field":
        double.failing_issues = {7}
    else:
        rest = "/issues/7/" if how == "rest too" else "nothing"
        double.fault = lambda r: Fault("error") if b"number: 7)" in r.data or rest in f"{r.path}/" else None
    assert tracker.visible(ids) == set(ids) - ({7, 8} if how == "rest too" else {8})
    if how == "rest too":
        with pytest.raises(Malformed):
            tracker.fetch([7])


@pytest.mark.parametrize("failing", [b"query", b"issue(number"])
def test_an_outage_fails_visibility_and_hides_nothing(double, tracker, failing):
    double.load(make_rows(1000))
    double.fault = lambda request: Fault("error") if failing in request.data else None
    double.requests.clear()
    with pytest.raises(Unavailable):
        tracker.visible(range(1, 1001))
    assert len(double.requests) <= (2 if failing == b"query" else 70)
