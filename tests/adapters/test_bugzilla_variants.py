"""Sites that differ from stock Bugzilla: their resolutions, their API's address and their way of signing in."""

import json

import pytest

from adapters.tracker import Refused
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.bugzilla_helpers import connect, old_rows, story, sync

SHIPPED = {"shipped": "fixed"}


@pytest.fixture
def site():
    with BugzillaDouble() as site:
        site.load(old_rows(3))
        yield site


def as_released(cursor):
    return json.dumps({name: value for name, value in json.loads(cursor).items() if name != "meanings"})


@pytest.mark.parametrize(
    ("resolution", "own", "read"),
    [
        *((name, {}, ("fixed", "ann")) for name in ("ERRATA", "RAWHIDE", "CODE_FIX", "IMPLEMENTED")),
        *((name, {}, ("other", None)) for name in ("NOTABUG", "EOL", "UPSTREAM", "WILL_NOT_FIX", "SHIPPED")),
        ("SHIPPED", SHIPPED, ("fixed", "ann")),
        ("RAWHIDE", {"RAWHIDE": "other"}, ("other", None)),
    ],
)
def test_a_resolution_is_read_as_its_site_means_it(site, resolution, own, read):
    site.resolve(1, resolution, "ann")
    record = connect(site, resolutions=own).fetch([1])[1]
    assert story(record) == [read]
    assert all(person.key.isdecimal() for person in record.people)


def test_shipping_a_fix_leaves_it_with_the_fixer(site):
    site.resolve(1, "NEXTRELEASE", "ann")
    site.skew = 100
    site.resolve(1, "ERRATA", "releaser")
    assert story(connect(site).fetch([1])[1]) == [("fixed", "ann")]


@pytest.mark.parametrize(
    ("offered", "released", "before", "after", "again"),
    [
        (["FIXED", "WONTFIX"], True, {}, {}, False),
        (["ERRATA"], True, {}, {}, True),
        (["ERRATA"], True, {}, {"ERRATA": "other"}, False),
        (["ERRATA"], False, {}, {"ERRATA": "fixed"}, False),
        (["Shipped"], False, {}, SHIPPED, True),
        (["Shipped"], False, SHIPPED, {}, True),
        (["FIXED"], False, {}, SHIPPED, False),
        (None, False, {}, SHIPPED, True),
    ],
)
def test_bugs_are_read_again_only_if_a_meaning_has_changed(site, offered, released, before, after, again):
    site.resolutions = offered
    _, cursor = sync(connect(site, resolutions=before))
    tracker = connect(site, resolutions=after)
    records, cursor = sync(tracker, as_released(cursor) if released else cursor)
    assert len(records) == (3 if again else 0)
    site.requests.clear()
    assert sync(tracker, cursor)[0] == {}
    assert not any("/field/" in path for _, path in site.requests)


def test_a_sync_left_half_done_starts_over_for_new_meanings_and_then_resumes(site):
    site.load(old_rows(150))
    site.resolutions = ["SHIPPED"]
    half = next(connect(site).scan(None)).cursor
    tracker = connect(site, resolutions=SHIPPED)
    page = next(tracker.scan(half))
    assert page.records[0].report.id == 1
    assert len(sync(tracker, page.cursor)[0]) == 50
    assert sync(tracker, tracker.cursor_at(site.now()))[0] == {}


@pytest.mark.parametrize("requirelogin", [False, True])
@pytest.mark.parametrize("variant", [{"rewrite": False, "path": "/ooo"}, {"redhat": True}])
def test_the_bot_signs_in_reads_and_posts(variant, requirelogin):
    with BugzillaDouble(**variant, requirelogin=requirelogin) as site:
        site.load(old_rows(45))
        tracker = connect(site)
        records = sync(tracker)[0]
        assert records.keys() == tracker.visible(site.ids) == set(site.ids)
        assert (records[1].url, records[1].component) == (f"{site.url}/show_bug.cgi?id=1", "General")
        tracker.prepare_post(1)("Hello")
        assert site.bot_comments(1) == ["Hello"]
        with pytest.raises(Refused, match="is not rita"):
            connect(site, login="rita@example.org")
        assert any(site.token in path for _, path in site.requests) != site.redhat


def test_red_hats_own_address_gets_its_header_first(monkeypatch):
    with BugzillaDouble(redhat=True) as proxy:
        for variable in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(variable, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url)
        proxy.load(old_rows(3))
        headers = []
        proxy.fault = lambda request: headers.extend(request.headers.keys(lower=True))
        assert len(sync(connect(proxy, url="http://bugzilla.redhat.com"))[0]) == 3
    assert "authorization" in headers and "x-bugzilla-api-key" not in headers


def test_a_site_that_hides_its_accounts_is_still_read_anonymously():
    with BugzillaDouble(redhat=True) as site:
        site.load(old_rows(145))
        site.resolve(1, "ERRATA", "ann")
        site.resolve(140, "ERRATA", "bob")
        records = sync(connect(site, token=None))[0]
    assert (len(records), story(records[1]), story(records[140])) == (145, [("fixed", "ann")], [("fixed", "bob")])
    assert sum("/user" in path for _, path in site.requests) == 1
