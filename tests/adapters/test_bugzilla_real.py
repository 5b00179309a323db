"""These tests run the adapter against a real Bugzilla, as do those in `test_bugzilla_real_editing.py`.

They leave products, accounts and bugs behind, so use a disposable site. Set it up as follows:

1. Turn `makeproductgroups` on, and put the administrator in the `insidergroup`.
2. Set `max_search_results` to 50 or less, for the test of a capped search.
3. Add the resolutions ERRATA, CODE_FIX and SHIPPED. Without them, the test of resolutions is skipped.
4. For edits, add the keyword `crash`, empty the user regexp of `editbugs`, and add the bot to that group directly.

The tests are skipped unless these variables are set: TRIAGIST_TEST_BUGZILLA_URL, TRIAGIST_TEST_BUGZILLA_ADMIN_KEY,
TRIAGIST_TEST_BUGZILLA_BOT_LOGIN and TRIAGIST_TEST_BUGZILLA_BOT_KEY.
"""

import time
from dataclasses import replace

import pytest

from adapters.bugzilla.records import build_record
from adapters.tracker import MARKER, Listing, Refused, Rejected, Unavailable
from models.domain.events import Commented, Edited, Labelled, Moved, Reopened, Resolved
from tests.doubles.base import Fault
from tests.doubles.bugzilla_helpers import connect, name, story, sync
from tests.harness import eventually
from tests.real_bugzilla import RealBugzilla, Relay

TEXT = f"Ünïcode 💥\r\n\r\n{MARKER}.  "


@pytest.fixture(scope="module")
def site():
    return RealBugzilla()


def test_wrong_settings_are_refused(site):
    for wrong in ({"token": "wrong"}, {"login": site.login.upper()}, {"products": ["No such product"]}):
        with pytest.raises(Refused):
            connect(site, **wrong)


def test_a_bugs_life_is_read_back_with_and_without_a_key(site):
    site.add_component("UI", "dora")
    site.add_component("Net", "erin")
    original = site.file("Original", assignee="alice")
    id = site.file("First title", "Stëps 💥", component="UI")
    site.assign(id, "alice")
    time.sleep(1)  # Bugzilla lists the changes of one second in any order.
    site.fix(id, "bob")
    time.sleep(1)
    site.reopen(id)
    time.sleep(1)
    site.change(id, "alice", summary="Second title", component="Net", reset_assigned_to=True, op_sys="Linux")
    time.sleep(1)
    site.change(id, "bob", dupe_of=original)
    site.disable("dora")
    tracker = connect(site)
    records, _ = sync(tracker)
    record, report = records[id], records[id].report
    assert (report.title, report.body, report.component) == ("First title", "Stëps 💥", "UI")
    assert (record.title, record.component) == ("Second title", "Net")
    assert "os:All" in report.labels and "os:Linux" in record.labels
    assert (report.assignee, name(record, report.default_assignee)) == (None, "dora")
    assert name(records[original], records[original].report.assignee) == "alice"
    assert story(record) == [
        ("assigned", "alice"),
        ("fixed", "bob"),
        ("reopened",),
        ("assigned", None),
        ("duplicate", original),
    ]
    assert abs(report.created_at - time.time()) < 1800  # wrong by hours if the server's zone leaks in
    assert connect(site, token=None).fetch([id]) == tracker.fetch([id]) == {id: record}
    [administrator] = (name(record, change.by) for change in record.changes if isinstance(change, Reopened))
    assert {name(record, key) for key in tracker.assignable(record.people)} == {"rita", "alice", "bob", administrator}


def test_comments_moves_and_labels_are_read_with_their_actors(site):
    site.add_component("Print")
    original, id = site.file("Original"), site.file("First")
    site.comment(id, "Seen too", "carol")
    regretted = site.comment(id, "Regretted", "dave")
    site.change(id, "alice", summary="Second", component="Print", op_sys="Linux")
    site.change(id, "bob", dupe_of=original, comment={"body": "Same cause."})
    tracker = connect(site)
    tracker.prepare_post(id)(MARKER)
    records, cursor = sync(tracker)
    assert "Regretted" in str(records[id])
    eventually(lambda: tracker.now() > records[id].changes[-1].at + 1)  # changes are stamped in whole seconds
    site.hide_comment(id, regretted)
    assert "Regretted" not in str(sync(tracker, cursor)[0][id])
    records = tracker.fetch([original, id])
    assert records[original].changes == ()
    assert {replace(each, at=0, by=name(records[id], each.by)) for each in records[id].changes} == {
        Commented(0, id, "carol", "Seen too"),
        Edited(0, id, "Second", "alice"),
        Moved(0, id, site.product, "Print", "alice"),
        Labelled(0, id, "os:All", False, "alice"),
        Labelled(0, id, "os:Linux", True, "alice"),
        Commented(0, id, "bob", "Same cause."),
        Resolved(0, id, "duplicate", None, original, "bob"),
        Commented(0, id, None, MARKER),
    }
    assert "dave" not in str(records)
    assert connect(site, token=None).fetch([original, id]) == records


@pytest.mark.parametrize("order", [1, -1])
def test_two_peoples_edits_within_a_second_may_be_listed_in_either_order(order):
    """A real site does this only by chance, so the history is one that it gave."""
    when = "2024-05-01T10:00:00Z"
    history = [
        {"when": when, "who": who, "changes": [{"field_name": "resolution", "removed": old, "added": new}]}
        for who, old, new in [("bob@x.example", "", "FIXED"), ("admin@x.example", "FIXED", "")]
    ]
    record = build_record({"id": 7, "creation_time": when, "resolution": ""}, "", history[::order])
    assert story(record) == [("fixed", "bob"), ("reopened",)]


def test_a_poll_finds_a_change_and_an_idle_one_costs_three_requests():
    site = RealBugzilla()
    with Relay(site.url) as relay:
        tracker = connect(site, url=relay.url)
        _, cursor = sync(tracker)
        id = site.file("Crash")
        records, cursor = sync(tracker, cursor)
        assert list(records) == [id]
        relay.requests.clear()
        assert sync(tracker, cursor)[0] == {}
        assert len(relay.requests) <= 3


def test_a_comment_whose_reply_is_lost_is_found(site):
    id = site.file("Crash")
    with Relay(site.url) as relay:
        tracker = connect(site, url=relay.url)
        assert tracker.find_comment(id) is None
        relay.fault = lambda request: Fault("disconnect", landed=True) if relay.is_comment_post(request) else None
        with pytest.raises(Unavailable):
            tracker.prepare_post(id)(TEXT)
        assert tracker.find_comment(id) is not None
    assert site.bot_comments(id) == [f"Ünïcode 💥\n\n{MARKER}."]


def test_a_post_returns_its_id_or_is_rejected(site):
    tracker, id = connect(site), site.file("Crash")
    with pytest.raises(Rejected, match="Shorten"):
        tracker.prepare_post(id)("x" * 65_536)
    assert tracker.prepare_post(id)(TEXT) == tracker.find_comment(id)


def test_what_is_restricted_after_it_was_read_is_withheld(site):
    secret, copy = site.file("Secret"), site.file("Copy", "Private later")
    site.mark_duplicate(copy, secret)
    tracker = connect(site)
    records, cursor = sync(tracker)
    assert story(records[copy]) == [("duplicate", secret)]
    site.hide(secret)
    site.hide_description(copy)
    records = tracker.fetch([secret, copy])
    assert records.keys() == tracker.visible([secret, copy, 99_999_999]) == {copy}
    assert (story(records[copy]), records[copy].report.body) == ([("duplicate", None)], "")
    with pytest.raises(Rejected):
        tracker.prepare_post(secret)(TEXT)
    site.change(secret, cc={"add": [site.login]})
    [page] = tracker.scan(cursor)
    assert page.hidden == (secret,)
    assert tracker.fetch([secret]) == {}
    site.reveal(secret)
    assert secret in sync(tracker, page.cursor)[0]


def test_a_capped_search_loses_nothing():
    site, ids = RealBugzilla(), []
    while site.count_one_search() == len(ids):
        if len(ids) > 50:
            pytest.skip("the site's max_search_results is above 50")
        ids += [site.file("One of many") for _ in range(9)]
    tracker = connect(site)
    assert list(sync(tracker)[0]) == ids
    assert tracker.fetch(ids).keys() == set(ids)


def test_resolutions_are_read_over_rest_cgi_and_again_when_one_is_named():
    site = RealBugzilla()
    shipped, released = site.file("Shipped"), site.file("Released")
    site.resolve(shipped, "SHIPPED", "alice")
    site.resolve(released, "CODE_FIX", "bob")
    site.resolve(released, "ERRATA", "carol")
    with Relay(site.url, rewrite=False) as relay:
        records, cursor = sync(connect(site, url=relay.url))
        assert [story(records[id]) for id in (shipped, released)] == [[("other", None)], [("fixed", "bob")]]
        tracker = connect(site, url=relay.url, resolutions={"SHIPPED": "fixed"})
        records, cursor = sync(tracker, cursor)
        assert story(records[shipped]) == [("fixed", "alice")]
        assert sync(tracker, cursor)[0] == {}
        assert tracker.now() == pytest.approx(records[shipped].report.created_at, abs=600)


@pytest.mark.parametrize("anonymous", [False, True])
def test_names_are_listed_with_and_without_a_key(anonymous):
    site = RealBugzilla()
    id = site.file("Crash", component="Charts")
    for login in ("olga", "alice"):
        site.assign(id, login)
    old, idle = site.user("olga"), site.user("ida")
    site.rename("olga", "olivia")
    asked = [idle.upper(), "ida", "no-one@example.org", f"*@{site.product}.example"]
    tracker = connect(site, **({"token": None} if anonymous else {}))
    names = tracker.list_names(asked, former=[old, "x@example.org"])
    assert names.checked_logins == set(asked[:3] if anonymous else asked)
    assert {old, idle, site.user("alice")} <= names.logins and "x@example.org" not in names.logins
    assert names.components == Listing(frozenset({"Charts"}), complete=True)
    assert names.labels.complete and {"os:Linux", "platform:All", "severity:blocker"} <= names.labels.names
    resolutions = tracker.list_resolutions()
    assert (resolutions["FIXED"], resolutions["WONTFIX"]) == ("fixed", "other")


@pytest.mark.parametrize("anonymous", [False, True])
def test_the_latest_bugs_are_listed_in_both_orders(anonymous, monkeypatch):
    monkeypatch.setattr("adapters.bugzilla.latest.BATCH", 2)
    site = RealBugzilla()
    ids = [site.file(f"Crash {number}") for number in range(5)]
    for id in (ids[2], ids[0], ids[4], ids[3]):
        time.sleep(1)
        site.comment(id, "Here too")
    site.close(ids[4])
    tracker = connect(site, **({"token": None} if anonymous else {}))

    def listed(order, cursor=None):
        page = tracker.read_latest(order, cursor)
        return [each.report.id for each in page.records] + (listed(order, page.cursor) if page.cursor else [])

    assert [tracker.has_more_than(count) for count in (4, 5, 500)] == [True, False, False]
    assert listed("filed") == ids[::-1]
    assert listed("active") == [ids[3], ids[0], ids[2], ids[1]]
