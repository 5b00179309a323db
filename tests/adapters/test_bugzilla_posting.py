"""Posting once, and finding the comment again."""

import pytest

from adapters.tracker import MARKER, RateLimited, Refused, Rejected, Unavailable
from tests.doubles.base import Fault
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.bugzilla_helpers import connect

TEXT = f"Likely duplicate:\n* bug 2 (open): __init__ *crashes*\n\n{MARKER}."


@pytest.fixture
def site():
    with BugzillaDouble() as double:
        yield double


def test_a_comment_is_found_again_though_bugzilla_tidies_its_text(site):
    tracker, id = connect(site), site.file("Crash")
    tracker.check_posting()
    assert tracker.find_comment(id) is None
    comment = tracker.prepare_post(id)(TEXT.replace("\n", "\r\n") + "  \n")
    assert site.bot_comments(id) == [TEXT]
    assert tracker.find_comment(id) == comment == str(site.bugs[id].comments[1].id)
    assert tracker.thumbs(comment) is None


def test_a_comment_is_ours_only_with_both_our_author_and_our_marker(site):
    id = site.file("Crash")
    site.comment(id, TEXT, "rita")
    site.comment(id, TEXT, "bot@elsewhere.example")
    site.comment(id, f"> {MARKER}.\nSorry about that.", "bot")
    assert connect(site).find_comment(id) is None


def test_the_text_stays_plain_on_mozillas_variant(site):
    site.mozilla = True
    tracker, id = connect(site), site.file("Crash")
    tracker.prepare_post(id)(TEXT)
    assert site.bugs[id].comments[1].markdown is False


@pytest.mark.parametrize("landed", [False, True])
@pytest.mark.parametrize("kind", ["error", "disconnect", "stall"])
def test_a_spoilt_post_is_sent_once_and_its_fate_can_be_found(site, kind, landed):
    tracker, id = connect(site, timeout=1), site.file("Crash")
    site.fault = lambda request: Fault(kind, landed, seconds=2) if site.is_comment_post(request) else None
    with pytest.raises(Unavailable):
        tracker.prepare_post(id)(TEXT)
    assert [method for method, _ in site.requests if method != "GET"] == ["POST"]
    assert (tracker.find_comment(id) is not None) == landed


def test_what_a_bug_will_never_take_is_rejected(site):
    tracker = connect(site)
    plain, hidden, read_only = site.file("Crash"), site.file("Secret"), site.file("Old", product="Attic")
    site.hide(hidden)
    site.read_only.add("Attic")
    for id, text in ((plain, "x" * 65_536), (plain, " "), (hidden, TEXT), (read_only, TEXT), (99, TEXT), ("1/x", TEXT)):
        with pytest.raises(Rejected):
            tracker.prepare_post(id)(text)
    assert not any(map(site.bot_comments, site.ids))
    with pytest.raises(Rejected):
        tracker.find_comment(hidden)


def test_a_rate_limit_and_a_revoked_key_are_told_apart(site):
    tracker, id = connect(site), site.file("Crash")
    site.token = "another key"
    with pytest.raises(Refused, match="new key"):
        tracker.prepare_post(id)(TEXT)
    site.fault = lambda request: Fault("rate-limit")
    with pytest.raises(RateLimited):
        tracker.prepare_post(id)(TEXT)
