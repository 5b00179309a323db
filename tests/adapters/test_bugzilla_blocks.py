"""Mozilla's blocks. Sleeping moves the double's clock instead of taking time."""

import pytest
import requests
from werkzeug import Response

from adapters.bugzilla import pacing
from adapters.tracker import BadKey, RateLimited
from models.domain.reports import HOUR
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.bugzilla_helpers import connect, old_rows, sync


@pytest.fixture
def site(monkeypatch):
    with BugzillaDouble(mozilla=True) as site:
        site.load(old_rows(3))
        site.naps = []

        def sleep(seconds):
            site.naps.append(seconds)
            site.skew += seconds

        monkeypatch.setattr(site, "now", lambda: 1_800_000_000 + int(site.skew))
        monkeypatch.setattr(pacing, "sleep", sleep)
        monkeypatch.setattr(pacing, "monotonic", lambda: site.skew)
        restart(site, monkeypatch)
        yield site


def restart(site, monkeypatch):
    monkeypatch.setattr(pacing, "_started", site.skew)
    monkeypatch.setattr(pacing, "_last_turns", {})


@pytest.mark.parametrize(
    ("path", "count"), [("bug/1", 75), ("bug/1/comment", 75), ("version?Bugzilla_api_key=wrong", 5)]
)
def test_the_double_blocks_and_every_request_prolongs_it(site, path, count):
    for _ in range(count):
        assert not site.blocked
        requests.get(f"{site.url}/rest/{path}", timeout=30)
    for _ in range(2):
        site.skew += HOUR - 1
        with pytest.raises(RateLimited) as caught:
            connect(site)
    site.skew += caught.value.seconds
    connect(site)


def test_anonymous_trackers_on_one_site_stay_under_the_limit(site):
    trackers = [connect(site, token=None) for _ in range(3)]
    site.skew += HOUR
    for _ in range(30):
        for tracker in trackers:
            assert tracker.fetch([1, 99]).keys() == {1}
    assert not site.blocked
    assert len(site.counted["bug"]) == len(site.counted["comments"]) == 90
    assert max(site.naps) <= 2


def test_starting_again_gains_no_reads(site, monkeypatch):
    tracker = connect(site, token=None)
    for _ in range(80):
        restart(site, monkeypatch)
        assert tracker.fetch([99]) == {}
    assert not site.blocked


@pytest.mark.parametrize("insider", [False, True])
def test_an_account_needs_no_counted_read(site, insider):
    site.insider = insider
    tracker = connect(site)
    sync(tracker)
    site.hide(2)
    assert tracker.fetch([1, 2, 99]).keys() == {1}
    assert site.counted == {"key": [], "bug": [], "comments": [], "attachments": []}
    assert site.naps == []


@pytest.mark.parametrize(("count", "most"), [(30, 2), (1000, 8)])
def test_visibility_takes_only_a_few_searches(site, count, most):
    site.load(old_rows(count // 2))
    tracker = connect(site, token=None)
    site.requests.clear()
    assert tracker.visible(range(1, count + 1)) == set(site.ids)
    assert [path.partition("?")[0] for _, path in site.requests] in [["/rest/bug"] * n for n in range(most + 1)]


@pytest.mark.parametrize("variant", [{}, {"mozilla": True}, {"redhat": True}, {"rewrite": False}])
@pytest.mark.parametrize("login", [BugzillaDouble.login, None])
def test_a_bad_key_is_refused_once_and_not_sent_again(variant, login):
    with BugzillaDouble(**variant) as site:
        with pytest.raises(BadKey):
            connect(site, token="wrong", login=login)
        assert len(site.counted["key"]) == 1


def test_a_key_revoked_or_an_account_disabled_later_is_a_bad_key(site):
    tracker = connect(site)
    site.revoke()
    with pytest.raises(BadKey):
        tracker.prepare_post(1)("Hello")
    site.revoke(False)
    site.disable("bot")
    with pytest.raises(BadKey):
        sync(tracker)


def test_the_reply_that_starts_a_block_is_known_for_one(site):
    tracker = connect(site, token=None)
    site.counted["bug"] = [site.now() + 10] * 74
    with pytest.raises(RateLimited) as caught:
        tracker.fetch([99])
    assert caught.value.seconds > HOUR


def test_a_name_that_the_site_repeats_is_no_rate_limit(site):
    site.change(1, assigned_to="rate limit")
    site.change(1, assigned_to="ann")
    site.rename("rate limit", "rae")
    assert len(sync(connect(site))[0]) == 3


def test_a_date_to_wait_for_goes_by_the_sites_clock(site, monkeypatch):
    tracker = connect(site)
    headers = {"Retry-After": "Mon, 01 Jan 2001 00:01:30 GMT"}
    monkeypatch.setattr(site._server.RequestHandlerClass, "date_time_string", lambda _: "Mon, 01 Jan 2001 00:00:00 GMT")
    site.answer = lambda request: Response("", 429, headers)
    with pytest.raises(RateLimited) as caught:
        sync(tracker)
    assert caught.value.seconds == 90
