"""Rate limits that come in disguise, and the cost of asking without a token."""

import time

import pytest

from adapters.tracker import BadKey, RateLimited, Rejected
from models.domain.reports import DAY, HOUR
from tests.doubles.github import GitHubDouble
from tests.doubles.github_fixtures import connect, index_records, make_rows
from tests.doubles.github_rest import reply

SECONDARY = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."
QUOTA = {"X-RateLimit-Remaining": "4000", "X-RateLimit-Reset": "9999999999"}


@pytest.fixture
def double():
    with GitHubDouble() as running:
        yield running


@pytest.mark.parametrize(("headers", "seconds"), [({}, 60), (QUOTA, 60), ({"Retry-After": "7"}, 7)])
@pytest.mark.parametrize(
    "body",
    [
        {"message": SECONDARY},
        {"errors": [{"message": SECONDARY}]},
        {"data": {"repository": {"i1": None}}, "errors": [{"path": ["repository", "i1"], "message": SECONDARY}]},
    ],
)
def test_a_secondary_limit_with_status_200_is_a_rate_limit(double, body, headers, seconds):
    id = double.file("Crash")
    tracker = connect(double)
    double.graphql_reply = body, headers
    for call in (lambda: list(tracker.scan(None)), lambda: tracker.fetch([id]), lambda: tracker.visible([id])):
        with pytest.raises(RateLimited) as caught:
            call()
        assert caught.value.seconds == seconds


def test_a_report_about_rate_limits_is_only_a_report(double):
    id = double.file(SECONDARY, SECONDARY, labels=["rate limit"])
    double.comment(id, SECONDARY)
    tracker = connect(double)
    assert index_records(tracker.scan(None))[id].title == SECONDARY
    tracker.prepare_post(id)(SECONDARY)
    answer, echo = double.answer, {"message": "Validation Failed", "errors": [{"code": "invalid", "value": SECONDARY}]}
    double.answer = lambda request: reply(echo, 422) if double.is_comment_post(request) else answer(request)
    with pytest.raises(Rejected):
        tracker.prepare_post(id)(SECONDARY)


def test_a_revoked_token_is_a_bad_key_and_is_sent_once(double):
    tracker = connect(double)
    double.revoke()
    double.requests.clear()
    for call in (lambda: connect(double), lambda: list(tracker.scan(None))):
        with pytest.raises(BadKey):
            call()
    assert len(double.requests) == 2


@pytest.mark.parametrize(
    ("ids", "most"), [([5], 2), ([5, 900, 1900], 5), (range(1971, 2001), 3), (range(1, 2001, 2), 21)]
)
def test_without_a_token_visibility_takes_the_cheaper_way(double, ids, most):
    double.load(make_rows(2000))
    double.hide(1999)
    tracker = connect(double, token=None)
    double.requests.clear()
    assert tracker.visible(ids) == set(ids) - {1999}
    assert len(double.requests) <= most + (1999 in ids)


@pytest.mark.parametrize("skew", [-3 * DAY, 3 * DAY])
def test_an_app_signs_in_and_renews_by_githubs_clock(double, skew, monkeypatch):
    double.skew = skew
    tracker = connect(double, token=double.install_app(), app_id=double.app_id)
    real = time.time
    for later, tokens in ((0, 1), (HOUR / 2, 1), (HOUR, 2)):
        monkeypatch.setattr(time, "time", lambda later=later: real() + later)
        list(tracker.scan(None))
        assert sum(path.endswith("access_tokens?") for _, path in double.requests) == tokens
