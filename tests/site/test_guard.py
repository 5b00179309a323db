"""Who may ask for what."""

import re
from contextlib import contextmanager

import pytest
import requests

from bot.app import App
from bot.common.errors import UserError
from bot.site.app import create_app
from bot.site.server import serving
from bot.web.view import Section, View
from tests.harness import ACTIONS

PASSWORD = "correct horse battery"


@contextmanager
def reconfigured(site, **settings):
    site.bot.configure("review", ACTIONS, site=settings)
    with serving(View(site.bot.config.site, [Section(bot) for bot in App(site.bot.config).stored()])) as url:
        yield url


def approve(site, url, **options):
    token = re.search(r'name="token" value="(\w+)"', requests.get(url, **options).text)[1]
    requests.post(url, site.form(site.copy, action="approve") | {"token": token}, **options).raise_for_status()
    return site.bot.store.decisions.on(site.copy)[0].who


def test_forged_posts_foreign_names_and_large_requests_are_refused(site):
    form = site.form(site.copy, action="approve")
    attempts = [
        (403, form | {"token": ""}, {}),
        (403, form, {"Origin": "https://evil.example"}),
        (403, form, {"Origin": "null"}),
        (403, form, {"Sec-Fetch-Site": "same-site"}),
        (400, form, {"Host": "evil.example"}),
        (400, form | {"seen": "[1e99, {}]"}, {}),
        (413, form | {"reason": "x" * 1_100_000}, {}),
    ]
    for status, fields, headers in attempts:
        reply = requests.post(site.url, fields, headers=headers)
        assert reply.status_code == status, headers
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
    assert "Quota" not in requests.get(site.url, headers={"Host": "evil.example"}).text
    assert site.bot.state(site.copy) == "waiting"


@pytest.mark.parametrize("settings", [{"host": "0.0.0.0"}, {"url": "https://triage.example.org"}])
def test_a_site_that_others_can_reach_must_know_its_visitors(site, settings):
    site.bot.configure(site=settings)
    with pytest.raises(UserError, match="needs `users`"):
        site.bot.config  # noqa: B018


def test_a_sign_in_guards_all_but_health_and_names_the_reviewer(site, monkeypatch):
    monkeypatch.setenv("ALICE", PASSWORD)
    with reconfigured(site, users={"alice": "ALICE"}) as url:
        for path in ("", "history.csv", "metrics", "api/suggest?title=x"):
            for auth in (None, ("alice", "wrong"), ("bob", PASSWORD)):
                assert requests.get(url + path, auth=auth).status_code == 401
        assert requests.get(f"{url}healthz").ok
        assert approve(site, url, auth=("alice", PASSWORD)) == "alice"


def test_every_route_needs_the_sign_in_and_refuses_other_sites(site, monkeypatch):
    monkeypatch.setenv("ALICE", PASSWORD)
    rules = [rule for rule in create_app(View(site.bot.config.site, [])).url_map.iter_rules() if not rule.arguments]
    posts, alice = [rule.rule for rule in rules if "POST" in rule.methods], ("alice", PASSWORD)
    assert {"/", "/people", "/backlog/dismiss"} < set(posts)
    with reconfigured(site, users={"alice": "ALICE"}) as url:
        token = re.search(r'name="token" value="(\w+)"', requests.get(url, auth=alice).text)[1]
        form = {"report": site.seen(site.copy), "edit": '["assign", "dev3"]', "action": "gone", "login": "dev3"}
        for path in (rule.rule for rule in rules if rule.rule != "/healthz"):
            assert requests.get(url + path[1:], {"id": site.copy}).status_code == 401, path
            assert requests.get(url + path[1:], auth=alice, headers={"Host": "evil.example"}).status_code == 400, path
        for path in posts:
            signed, address = form | {"token": token}, url + path[1:]
            assert requests.post(address, signed).status_code == 401, path
            assert (
                requests.post(address, signed, auth=alice, headers={"Origin": "https://evil.example"}).status_code
                == 403
            )
            assert path == "/api/suggest" or requests.post(address, form, auth=alice).status_code == 403
    store = site.bot.store
    assert (store.actions.decided_on(site.copy), store.team.absences(), store.state.backlog_asked_at) == ([], [], None)


def test_only_a_trusted_proxy_may_name_the_reviewer(site):
    named = {"headers": {"X-User": "carol", "Host": "triage.example.org"}, "allow_redirects": False}
    settings = {"user_header": "X-User", "url": "https://triage.example.org"}
    with reconfigured(site, **settings, proxies="192.0.2.0/24") as url:
        assert requests.get(url, **named).status_code == 403
    with reconfigured(site, **settings) as url:
        assert requests.get(url).status_code == 403
        assert approve(site, url, **named) == "carol"


def test_only_an_invited_form_may_call_the_endpoint_from_a_browser(site):
    with reconfigured(site, origins=["https://bugs.example.org"]) as url:
        invited, stranger = (
            requests.post(f"{url}api/suggest", json={"title": "Sorting hangs"}, headers={"Origin": origin})
            for origin in ("https://bugs.example.org", "https://evil.example")
        )
        forged = requests.post(
            url, site.form(site.copy, action="approve"), headers={"Origin": "https://bugs.example.org"}
        )
    assert invited.headers["Access-Control-Allow-Origin"] == "https://bugs.example.org"
    assert (invited.status_code, stranger.status_code, forged.status_code) == (200, 403, 403)
