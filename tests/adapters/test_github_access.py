"""Addresses, credentials, and the ways a request fails."""

import logging
import time
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
from werkzeug import Response

from adapters.github.address import list_api_roots
from adapters.github.tracker import GitHubTracker
from adapters.tracker import RateLimited, Refused, TrackerError, Unavailable
from tests.doubles import github_fixtures
from tests.doubles.base import Fault
from tests.doubles.github import GitHubDouble
from tests.doubles.github_fixtures import OURS, connect, index_records
from tests.doubles.github_rest import refuse, reply

double, tracker = github_fixtures.double, github_fixtures.tracker


@pytest.mark.parametrize(
    ("url", "root"),
    [
        (None, "https://api.github.com"),
        ("github.com", "https://api.github.com"),
        ("https://api.github.com/", "https://api.github.com"),
        ("https://www.github.com/acme/widget/issues?q=is:open", "https://api.github.com"),
        ("git@github.com:acme/widget.git", "https://api.github.com"),
        ("https://acme.ghe.com/acme/widget", "https://api.acme.ghe.com"),
        ("https://api.acme.ghe.com", "https://api.acme.ghe.com"),
        ("git.example.org", "https://git.example.org/api/v3"),
        ("https://me:pw@git.example.org:8443/Acme/Widget/issues", "https://git.example.org:8443/api/v3"),
        ("https://git.example.org/hub/api/v3/", "https://git.example.org/hub/api/v3"),
        ("https://api.git.example.org/repos/acme/widget", "https://api.git.example.org"),
    ],
)
def test_the_api_root_follows_from_any_address(url, root):
    assert list_api_roots(url, "acme/widget")[0] == root


@pytest.mark.parametrize(
    ("url", "repository"), [("ftp://example.org", "a/b"), ("https://example.org:port", "a/b"), (None, "widget")]
)
def test_a_malformed_address_is_refused(url, repository):
    with pytest.raises(Refused):
        list_api_roots(url, repository)


@pytest.mark.parametrize(
    ("enterprise", "path"), [(False, "/"), (False, "/acme/widget/issues"), (True, ""), (True, "/api/v3")]
)
def test_rest_and_graphql_are_both_found(enterprise, path):
    with GitHubDouble(enterprise=enterprise) as double:
        id = double.file("One")
        double.fix(id, "ann")
        records = index_records(connect(double, url=double.url + path, repository_name="ACME/widget").scan(None))
        assert records[id].changes[-1].fixer == double.key("ann")


def test_constructing_sends_nothing(double):
    GitHubTracker(double.url, double.repository, None, double.token)
    assert double.requests == []


def test_the_login_is_discovered_and_a_wrong_one_refused(double):
    assert connect(double).login == connect(double, login=double.login.upper()).login == double.login
    with pytest.raises(Refused, match=f"{double.login}, not ann"):
        connect(double, login="ann")


@pytest.mark.parametrize(("names_viewer", "login"), [(True, None), (True, "helper"), (False, "helper[bot]")])
def test_an_installation_token_finds_its_own_comments(double, names_viewer, login):
    double.login, double.names_viewer = "helper[bot]", names_viewer
    tracker, id = connect(double, login=login), double.file("One")
    double.comment(id, OURS, "helper")  # a person of the same name
    assert tracker.prepare_post(id)(OURS) == tracker.find_comment(id)


@pytest.mark.parametrize(("names_viewer", "login"), [(False, None), (True, "other[bot]")])
def test_an_installation_token_of_unknown_or_other_login_is_refused(double, names_viewer, login):
    double.login, double.names_viewer = "helper[bot]", names_viewer
    with pytest.raises(Refused, match="`login`"):
        connect(double, login=login)


def test_an_app_finds_its_installation_and_renews_its_token(double):
    key = double.install_app("helper")
    double.token_lifetime = 15  # the library renews a token with under 20 seconds left
    tracker, id = connect(double, token=key.replace("\n", "\\n"), app_id=double.app_id), double.file("One")
    double.tokens = dict.fromkeys(double.tokens, 0)
    tracker.check_posting()
    assert tracker.prepare_post(id)(OURS) == tracker.find_comment(id)
    assert tracker.login == "helper[bot]"
    double.app_key = None  # uninstalled: a 404 that says nothing of the comment
    with pytest.raises(Refused):
        tracker.find_comment(id)


def test_mistakes_with_an_app_are_explained(double):
    key = double.install_app()
    for changes, advice in [
        ({"token": key}, "Set `app_id`"),
        ({"token": key[:200], "app_id": double.app_id}, "PEM"),
        ({"token": key, "app_id": 1}, "401"),
        ({"token": key, "app_id": double.app_id, "repository_name": "acme/other"}, "not installed"),
    ]:
        with pytest.raises(Refused, match=advice) as caught:
            connect(double, **changes)
        assert caught.value.__context__ is None
    double.may_comment = False
    with pytest.raises(Refused, match="permission for issues"):
        connect(double, token=key, app_id=double.app_id).check_posting()


def test_a_private_repository_needs_a_token(double):
    double.private = True
    id = double.file("One")
    assert set(index_records(connect(double).scan(None))) == {id}
    with pytest.raises(Refused, match="private one needs a token"):
        connect(double, token=None)


@pytest.mark.parametrize(
    ("state", "token", "advice"),
    [
        ({"scopes": "gist, read:org"}, GitHubDouble.token, "`public_repo` scope"),
        ({"scopes": "public_repo", "private": True}, GitHubDouble.token, "`repo` scope"),
        ({"archived": True}, GitHubDouble.token, "archived"),
        ({}, None, "no GitHub token"),
    ],
)
def test_what_prevents_posting_is_told_beforehand(double, state, token, advice):
    double.scopes = "repo, gist"
    connect(double).check_posting()
    vars(double).update(state)
    tracker = connect(double, token=token)
    with pytest.raises(Refused, match=advice):
        tracker.check_posting()


def test_a_repository_without_issues_is_refused(double):
    double.has_issues = False
    with pytest.raises(Refused, match="switched off"):
        connect(double)


@pytest.mark.parametrize(
    ("status", "headers", "least", "most"),
    [
        (403, {"Retry-After": "7", "X-RateLimit-Remaining": "0", "X-RateLimit-Reset": 900}, 7, 7),
        (403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": 900}, 800, 901),
        (429, {"X-RateLimit-Remaining": "10", "X-RateLimit-Reset": 900}, 60, 60),
        (429, {}, 60, 60),
    ],
)
def test_a_pause_follows_retry_after_then_the_reset_then_a_minute(double, tracker, status, headers, least, most):
    headers = {name: int(time.time()) + value if value == 900 else value for name, value in headers.items()}
    double.answer = lambda request: refuse(status, "Slow down", headers)
    double.requests.clear()
    with pytest.raises(RateLimited) as caught:
        list(tracker.scan(None))
    assert least <= caught.value.seconds <= most
    assert len(double.requests) == 1


def test_graphql_reports_its_rate_limit_with_status_200(double, tracker):
    id, answer = double.file("One"), double.answer
    limited = reply({"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]})
    double.answer = lambda request: limited if request.path == "/graphql" else answer(request)
    with pytest.raises(RateLimited):
        tracker.visible([id])


@pytest.mark.parametrize("body", ["<html>Sign in to the guest network</html>", '[{"number": 1', ""])
def test_an_unreadable_reply_is_not_an_empty_one(double, tracker, body):
    double.answer = lambda request: Response(body)
    for call in (lambda: list(tracker.scan(None)), lambda: tracker.fetch([1]), lambda: tracker.find_comment(1)):
        with pytest.raises(Unavailable, match="unreadable"):
            call()


@pytest.mark.parametrize("trouble", ["revoked", "echoed", "disconnect", "line break"])
def test_no_error_or_log_line_holds_the_token(double, caplog, trouble):
    caplog.set_level(logging.INFO if trouble == "echoed" else logging.DEBUG)  # the library's debug log quotes replies
    token = f"{double.token}\nmore" if trouble == "line break" else double.token
    double.tokens.clear()
    if trouble == "echoed":
        double.answer = lambda request: refuse(500, f"Failed on\n{request.headers['Authorization']}")
    if trouble == "disconnect":
        double.fault = lambda request: Fault("disconnect")
    with pytest.raises(TrackerError) as caught:
        connect(double, token=token)
    assert double.token not in "".join(traceback.format_exception(caught.value)) + caplog.text
    assert (caught.value.__context__, caught.value.__cause__) == (None, None)
    assert "\n" not in str(caught.value)


def test_the_proxy_comes_from_the_environment(double, monkeypatch):
    with GitHubDouble() as behind:
        monkeypatch.setenv("http_proxy", double.url)
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.delenv("NO_PROXY", raising=False)
        connect(double, url=behind.url)
        assert double.requests
        assert not behind.requests


def test_a_private_authority_is_trusted_only_by_its_file(tmp_path):
    double = GitHubDouble()
    double.serve_tls(tmp_path / "ca.pem")
    with double:
        assert connect(double, ca_file=str(tmp_path / "ca.pem")).login == double.login
        for ca_file in (None, str(tmp_path / "absent.pem")):
            with pytest.raises(Refused, match="`ca_file`"):
                connect(double, ca_file=ca_file)


def test_threads_can_share_a_tracker(double, tracker):
    ids = [double.file(f"Report {number}") for number in range(12)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda id: tracker.prepare_post(id)(f"For {id}"), ids))
    assert [double.bot_comments(id) for id in ids] == [[f"For {id}"] for id in ids]
