"""Nothing is delivered that the least privileged reader cannot see, however much the bot's account can."""

import pytest

from adapters.tracker import Unavailable
from tests.doubles.base import Fault
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.bugzilla_helpers import connect, old_rows, story, sync


@pytest.fixture(params=["outsider", "insider", "outsider on a login-only site", "insider on a login-only site"])
def site(request):
    with BugzillaDouble(insider="insider" in request.param, requirelogin="login" in request.param) as double:
        double.load(old_rows(4, body="Steps"))
        yield double


def test_a_restricted_bug_is_never_delivered_even_to_a_bot_on_cc(site):
    site.hide(2)
    site.hide(3)
    site.bugs[3].bot_on_cc = True
    tracker = connect(site)
    [page] = tracker.scan(None)
    assert [record.report.id for record in page.records] == [1, 4]
    assert page.hidden == ((2, 3) if site.insider else (3,))
    assert tracker.fetch([1, 2, 3, 99]).keys() == tracker.visible([1, 2, 3, 99]) == {1}
    assert tracker.fetch([2]) == {}


def test_a_bug_that_does_not_state_its_groups_is_hidden(site):
    site.bugs[2].overrides = {"groups": ...}
    tracker = connect(site)
    assert list(sync(tracker)[0]) == [1, 3, 4]
    assert tracker.visible([1, 2]) == {1}


def test_a_bug_made_public_later_is_found_under_its_old_id(site):
    site.hide(1)
    tracker = connect(site)
    records, cursor = sync(tracker)
    site.reveal(1)
    assert sync(tracker, cursor)[0][1].report.created_at == records[2].report.created_at


def test_a_description_made_private_leaves_an_empty_body(site):
    site.comment(1, "A public reply")
    site.comment(2, "A private reply", private=True)
    tracker = connect(site)
    records, cursor = sync(tracker)
    assert records[1].report.body == records[2].report.body == "Steps"
    site.hide_description(1)
    assert sync(tracker, cursor)[0][1].report.body == tracker.fetch([1])[1].report.body == ""


def test_a_duplicate_link_never_names_a_hidden_bug(site):
    for id in (1, 2, 3):
        site.mark_duplicate(id, id + 1)
    site.hide(4)
    tracker = connect(site)
    expected = [[("duplicate", 2)], [("duplicate", 3)], [("duplicate", None)]]
    assert [story(record) for record in sync(tracker)[0].values()] == expected
    assert [story(tracker.fetch([id])[id]) for id in (1, 2, 3)] == expected


def test_no_ids_ask_for_nothing(site):
    tracker = connect(site)
    site.requests.clear()
    assert (tracker.fetch([]), tracker.visible([]), tracker.visible(["no number"])) == ({}, set(), set())
    assert site.requests == []


def test_a_failed_check_declares_nothing_hidden(site):
    tracker = connect(site)
    site.fault = lambda request: Fault("error") if request.path.endswith("/bug/99") else None
    with pytest.raises(Unavailable):
        tracker.fetch([1, 99])


def test_a_site_that_turns_login_only_keeps_its_bugs(site):
    tracker = connect(site)
    site.requirelogin = True
    assert tracker.visible([1, 2]) == {1, 2}


@pytest.mark.parametrize("call", ["/comment", "/history"])
def test_a_bug_restricted_after_the_search_does_not_spoil_its_batch(call):
    with BugzillaDouble() as site:
        site.load(old_rows(6))
        site.fault = lambda request: site.hide(4) if request.path.endswith(call) else None
        [page] = connect(site).scan(None)
    assert ([record.report.id for record in page.records], page.hidden) == ([1, 2, 3, 5, 6], (4,))


def test_a_public_site_is_checked_without_the_key_and_in_bulk():
    with BugzillaDouble(insider=True) as site:
        site.load(old_rows(900))
        tracker = connect(site)
        site.requests.clear()
        assert len(tracker.visible(site.ids)) == 900
    assert len(site.requests) <= 4
    assert not any(site.token in path for _, path in site.requests)


def test_a_bug_missing_from_a_lagging_search_is_still_visible():
    with BugzillaDouble() as site:
        site.load(old_rows(2))
        tracker = connect(site)
        site.cap = 0
        assert tracker.fetch([1, "2"]).keys() == {1, "2"}
