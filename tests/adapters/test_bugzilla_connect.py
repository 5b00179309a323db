"""Addresses, credentials, errors and secrecy of the key."""

import logging
import socket
import ssl
import traceback

import pytest
from werkzeug import Response
from werkzeug.serving import make_ssl_devcert

from adapters.bugzilla.site import find_root
from adapters.tracker import RateLimited, Refused, TrackerError, Unavailable
from tests.doubles.base import Fault
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.bugzilla_helpers import build, connect, sync


@pytest.fixture
def site():
    with BugzillaDouble() as double:
        yield double


def test_constructing_sends_nothing(site):
    build(site)
    assert site.requests == []


@pytest.mark.parametrize("path", ["", "/tools/bugs"])
@pytest.mark.parametrize("tail", ["", "/", "/rest", "/rest/", "/index.cgi", "/rest.cgi/bug", "/show_bug.cgi?id=4#c1"])
def test_any_address_of_the_site_will_do(path, tail):
    with BugzillaDouble(path=path) as site:
        id = site.file("Crash")
        assert connect(site, url=site.url + tail).fetch([id])[id].url == f"{site.url}/show_bug.cgi?id={id}"


def test_a_bare_host_means_https():
    assert find_root(" bugs.example.org/restore/ ") == "https://bugs.example.org/restore"


@pytest.mark.parametrize("url", ["", "ftp://127.0.0.1", "http://127.0.0.1:port", "http://me:hunter2@127.0.0.1"])
def test_a_bad_address_is_refused(url):
    with pytest.raises(Refused, match="url") as caught:
        find_root(url)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("requirelogin", [False, True])
@pytest.mark.parametrize(
    ("wrong", "advice"),
    [
        ({"token": "revoked"}, "new key"),
        ({"token": "two\nlines"}, "Copy it again"),
        ({"login": "rita@example.org"}, "is not rita"),
        ({"login": "BOT@example.org"}, "same case"),
        ({"products": ["Widget", "Wigdet"]}, "no product 'Wigdet'"),
        ({"products": []}, "at least one"),
        ({"ca_file": "absent.pem"}, "absent.pem"),
    ],
)
def test_wrong_settings_are_refused_with_advice(site, wrong, advice, requirelogin):
    site.requirelogin = requirelogin
    with pytest.raises(Refused, match=advice):
        connect(site, **wrong)


def test_a_disabled_account_is_refused_in_one_line(site):
    site.disable("bot")
    with pytest.raises(Refused, match=r"account is disabled.*enable"):
        connect(site)


def test_a_product_may_be_typed_in_any_case(site):
    id = site.file("Crash")
    assert not sync(connect(site, products=["widget"]))[0][id].locked


def test_something_other_than_bugzilla_is_refused(site):
    with pytest.raises(Refused, match="no REST API"):
        connect(site, url=f"{site.url}/wiki")
    site.answer = lambda request: Response("<html>Welcome</html>")
    with pytest.raises(Refused, match="front page"):
        connect(site)


def test_a_redirect_is_reported_and_not_followed(site):
    with BugzillaDouble() as other:
        site.answer = lambda request: Response("", 301, {"Location": other.url + request.full_path})
        with pytest.raises(Refused, match=f"redirected to {other.url}"):
            connect(site)
        assert other.requests == []


def test_without_a_token_it_reads_but_cannot_post(site):
    id = site.file("Crash")
    tracker = connect(site, token=None, login=None)
    assert list(sync(tracker)[0]) == [id]
    with pytest.raises(Refused, match="API key"):
        tracker.check_posting()
    with pytest.raises(Refused, match="API key"):
        tracker.prepare_post(id)("Hello")
    site.requirelogin = True
    with pytest.raises(Refused, match="API key"):
        connect(site, token=None)


@pytest.mark.parametrize("requirelogin", [False, True])
def test_the_key_stays_out_of_addresses_where_the_header_works(site, requirelogin):
    site.mozilla, site.requirelogin = True, requirelogin
    id = site.file("Crash")
    connect(site).prepare_post(id)("Hello")
    with pytest.raises(Refused, match="is not rita"):
        connect(site, login="rita@example.org")
    assert site.bot_comments(id) == ["Hello"]
    assert not any(site.token in path for _, path in site.requests)


def test_a_bugzillarc_lends_no_key(site, tmp_path, monkeypatch):
    (tmp_path / ".bugzillarc").write_text(f"[{site.url.removeprefix('http://')}]\napi_key={site.token}\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    sync(connect(site, token=None))
    assert not any(site.token in path for _, path in site.requests)


def test_the_proxy_comes_from_the_environment(site, monkeypatch):
    for variable in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(variable, raising=False)
    with BugzillaDouble() as proxy:
        id = proxy.file("Served by the proxy")
        monkeypatch.setenv("http_proxy", proxy.url)
        assert list(sync(connect(site))[0]) == [id]
    assert site.requests == []


def test_a_private_certificate_needs_its_ca_file(tmp_path, monkeypatch):
    certificate, key = make_ssl_devcert(str(tmp_path / "site"), host="localhost")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", make_ssl_devcert(str(tmp_path / "other"), host="localhost")[0])
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    site = BugzillaDouble()
    site._server.socket = context.wrap_socket(site._server.socket, server_side=True)
    site.url = site.url.replace("http://127.0.0.1", "https://localhost")
    with site:
        id = site.file("Crash")
        with pytest.raises(Refused, match="ca_file"):
            connect(site)
        assert connect(site, ca_file=certificate).visible([id]) == {id}


def test_a_closed_port_is_unavailable(site):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(Unavailable, match="connection failed"):
            connect(site, url=f"http://127.0.0.1:{unused.getsockname()[1]}")


@pytest.mark.parametrize(("mozilla", "seconds"), [(False, 17), (True, 3900)])
def test_a_rate_limit_says_how_long_to_wait(site, mozilla, seconds):
    site.mozilla = mozilla
    tracker = connect(site)
    site.fault = lambda request: Fault("rate-limit", seconds=17)
    with pytest.raises(RateLimited) as caught:
        sync(tracker)
    assert caught.value.seconds == seconds


@pytest.mark.parametrize(
    ("spoil", "kind"),
    [
        (Fault("error"), Unavailable),
        (Fault("disconnect"), Unavailable),
        (Fault("stall", seconds=2), Unavailable),
        (Fault("rate-limit"), RateLimited),
        (lambda url: Response(f"Down for maintenance: {url}", 503), Unavailable),
        (lambda url: Response(f"<html>{url}</html>"), Unavailable),
        (lambda url: Response("{}"), Unavailable),
        (lambda url: Response("", 403), Refused),
        (lambda url: Response("", 302, {"Location": url}), Refused),
        (lambda url: Response(f'{{"error": true, "code": 410, "message": "{url}"}}', 401), Refused),
        (lambda url: Response('{"error": true, "code": 32000, "message": "Rate limit exceeded"}', 400), RateLimited),
    ],
)
def test_no_failure_shows_the_key(site, caplog, spoil, kind):
    caplog.set_level(logging.DEBUG)
    tracker = connect(site, timeout=1)
    if isinstance(spoil, Fault):
        site.fault = lambda request: spoil
    else:
        site.answer = lambda request: spoil(request.url)
    with pytest.raises(TrackerError) as caught:
        sync(tracker)
    error = caught.value
    assert isinstance(error, kind)
    assert site.url in str(error) and "\n" not in str(error)
    assert error.__context__ is None and error.__cause__ is None
    assert "Bugzilla_api_key=..." in caplog.text
    assert site.token not in caplog.text + "".join(traceback.format_exception(error))
