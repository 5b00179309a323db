"""The double answers recorded requests as the real Bugzilla did: same status, error code and shape."""

import json

import pytest
import requests

from adapters.bugzilla.reader import FIELDS
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.bugzilla_helpers import old_rows
from tests.shared import shared

USED = {*FIELDS, "name", "real_name", "can_login", "components", "default_assigned_to", "products", "bugs", "users"}
RECORDINGS = {  # name: the switches that it was recorded under
    "add_comment_twice": {},
    "comments_batch": {},
    "comments_batch_one_hidden": {},
    "comments_library": {},
    "comments_privileged": {"insider": True},
    "duplicates": {},
    "email_anonymous_default": {},
    "email_anonymous_filtered": {"email_filter": True},
    "email_logged_in_filtered": {"email_filter": True},
    "error_bad_key": {},
    "error_bad_key_logged_in": {},
    "error_bad_key_valid_login": {},
    "error_missing_bug": {},
    "error_no_permission": {},
    "error_offset_without_limit": {},
    "get_bug_full": {},
    "get_bugs_empty_list": {},
    "get_bugs_hidden_and_missing": {},
    "get_bugs_permissive": {},
    "get_bugs_single_hidden": {},
    "header_auth_ignored": {"insider": True},
    "history_batch": {},
    "history_library": {},
    "logged_in": {},
    "possible_duplicates_absent": {},
    "products": {},
    "requirelogin": {"requirelogin": True},
    "search_include_comments_ignored": {},
    "search_keyset": {},
    "search_silent_cap": {"cap": 5},
    "search_unknown_names": {},
    "time": {},
    "users": {},
    "users_anonymous": {},
    "users_one_unknown": {},
    "valid_login": {},
    "version": {},
    "whoami_absent": {},
}
SAME_BUGS = ("get_bugs_empty_list", "get_bugs_hidden_and_missing", "search_silent_cap", "search_unknown_names")


def stage(site):
    """Bugs of our own that stand where the recordings expect a hidden bug, a duplicate or a history."""
    site.load(old_rows(16, body="Steps"))
    for login in ("alice", "carol", "zoe"):
        site.user(login)
    site.assign(2, "alice")
    site.fix(2, "alice")
    site.mark_duplicate(4, 2)
    site.close(6)
    site.hide(9)
    site.hide_description(12)


def replay(site, exchange):
    key = "wrong" if exchange["account"] == "bad-key" else site.token
    headers = {"X-Bugzilla-API-Key": key} if exchange["account"] == "header-only" else {}
    url = site.url + exchange["path"].replace("API_KEY_PLACEHOLDER", key)
    return requests.request(exchange["method"], url, data=exchange["request_body"], headers=headers, timeout=10)


def list_shapes(value, path=()):
    """Every path through the JSON with the type at its end. Positions in lists and ids as keys are left out."""
    if isinstance(value, dict):
        parts = (list_shapes(item, (*path, "*" if key.isdecimal() else key)) for key, item in value.items())
    elif isinstance(value, list):
        parts = (list_shapes(item, (*path, "*")) for item in value)
    else:
        return {(path, "address" if path[-1] in ("creator", "who") and "@" in value else type(value).__name__)}
    return {(path, type(value).__name__)}.union(*parts)


@pytest.mark.parametrize("name", RECORDINGS)
def test_the_double_answers_as_recorded(name):
    exchanges = json.loads(shared(f"wire/rest_{name}.json").read_text())["exchanges"]
    exchanges = [item for item in exchanges if item["path"].startswith("/rest/") and "timezone" not in item["path"]]
    assert exchanges
    with BugzillaDouble(**RECORDINGS[name]) as site:
        stage(site)
        for exchange in exchanges:
            response, recorded = replay(site, exchange), exchange["response_body"]
            answered = response.json()
            assert (response.status_code, answered.get("code")) == (exchange["status"], recorded.get("code"))
            assert response.headers["Content-Type"] == exchange["content_type"]
            assert answered.get("result") == recorded.get("result")
            expected = list_shapes(recorded)
            if name in ("get_bug_full", "products"):  # of these, the double has only the fields we use
                expected = {(path, kind) for path, kind in expected if set(path) <= USED | {"*"}}
                assert expected <= list_shapes(answered)
            else:
                assert list_shapes(answered) == expected
            if name in SAME_BUGS:
                assert [bug["id"] for bug in answered["bugs"]] == [bug["id"] for bug in recorded["bugs"]]
