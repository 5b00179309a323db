"""Which attachments a record names, and reading their text."""

import pytest
from werkzeug import Response

from adapters.bugzilla import client
from adapters.tracker import LARGEST_ATTACHMENT, Unavailable
from models.domain.events import Attached
from models.domain.reports import NEW_FOR
from tests.doubles.base import Fault
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.bugzilla_helpers import connect, list_attached, old_rows, sync


@pytest.fixture
def site():
    with BugzillaDouble() as double:
        double.file("Crash")
        yield double


def list_requests(site):
    return [path for _, path in site.requests if "/attachment" in path]


def test_a_log_attached_with_the_filing_is_the_reporters(site):
    key = site.attach(1, b"Tr\xc3\xa4ce \xff", with_filing=True)
    tracker = connect(site)
    record = tracker.fetch([1])[1]
    assert record.changes == (Attached(record.report.created_at, 1, record.report.reporter, str(key)),)
    assert tracker.read_attachment(1, str(key)) == "Träce \ufffd"


@pytest.mark.parametrize(("email_filter", "token"), [(False, BugzillaDouble.token), (True, None)])
def test_only_the_reporters_early_public_text_counts(site, email_filter, token):
    site.insider, site.email_filter = True, email_filter
    last = site.bugs[1].created + NEW_FOR
    counted = [
        site.attach(1, "x" * LARGEST_ATTACHMENT),
        site.attach(1, "x", name="Xorg.0.LOG", content_type="application/octet-stream"),
        site.attach(1, "{}", name="state", content_type="application/json"),
        site.attach(1, "x", at=last),
    ]
    site.attach(1, "x", at=last + 1)
    site.attach(1, "x", by="alice")
    site.attach(1, "x" * (LARGEST_ATTACHMENT + 1))
    site.attach(1, "x", name="crash.log.gz", content_type="application/gzip")
    site.attach(1, "x", content_type="text/x-phabricator-request")
    for flag in ("private", "obsolete", "patch"):
        site.attach(1, "x", **{flag: True})
    assert list_attached(connect(site, token=token).fetch([1])[1]) == counted


@pytest.mark.parametrize("requirelogin", [False, True])
@pytest.mark.parametrize(
    "withdraw",
    [
        BugzillaDouble.hide_attachment,
        BugzillaDouble.delete_attachment,
        lambda site, id, key: site.change_attachment(id, key, obsolete=True),
    ],
)
def test_a_withdrawn_one_is_gone_at_the_next_poll_even_for_an_insider(site, withdraw, requirelogin):
    site.insider, site.requirelogin = True, requirelogin
    key, tracker = site.attach(1, "Trace"), connect(site)
    records, cursor = sync(tracker)
    assert (list_attached(records[1]), tracker.read_attachment(1, str(key))) == ([key], "Trace")
    withdraw(site, 1, key)
    assert (list_attached(sync(tracker, cursor)[0][1]), tracker.read_attachment(1, str(key))) == ([], None)


@pytest.mark.parametrize("requirelogin", [False, True])
def test_what_is_not_public_text_of_this_bug_is_not_read(site, requirelogin):
    site.insider, site.requirelogin = True, requirelogin
    secret = site.file("Secret")
    hidden, binary = site.attach(secret, "Trace"), site.attach(1, b"\x7fELF\0")
    large = site.attach(1, "x" * (LARGEST_ATTACHMENT + 1))
    site.hide(secret)
    tracker = connect(site)
    asked = [(secret, hidden), (1, hidden), (1, binary), (1, large), (1, 99), (1, "../1")]
    assert [tracker.read_attachment(id, str(key)) for id, key in asked] == [None] * 6


def test_a_read_is_anonymous_and_paced(site, monkeypatch):
    key, tracker, turns = site.attach(1, "Trace"), connect(site), []
    monkeypatch.setattr(client, "wait_for_turn", lambda host, kind: turns.append(kind))
    assert tracker.read_attachment(1, str(key)) == "Trace"
    [path] = list_requests(site)
    assert site.token not in path and turns == ["attachments"]


def test_listing_costs_one_request_a_batch_and_none_without_cause(site):
    site.load(old_rows(30))
    filed = site.bugs[1].created
    site.insider = True
    site.attach(1, "x", by="alice", at=filed)
    site.attach(2, "x", private=True, at=filed)
    site.attach(3, "x", at=filed + NEW_FOR + 1)
    sync(connect(site))
    assert list_requests(site) == []
    keys = {id: [site.attach(id, "x", at=filed)] for id in range(10, 30)}
    records, _ = sync(connect(site))
    assert {id: found for id, record in records.items() if (found := list_attached(record))} == keys
    [path] = list_requests(site)
    assert "include_fields=" in path and "data" not in path


def test_a_bug_restricted_before_the_listing_is_hidden_alone(site):
    other = site.file("Other")
    site.attach(1, "x")
    key = site.attach(other, "x")
    site.fault = lambda request: site.hide(1) if request.path.endswith("/attachment") else None
    [page] = connect(site).scan(None)
    assert (page.hidden, [list_attached(record) for record in page.records]) == ((1,), [[key]])


def test_a_failed_listing_is_not_an_empty_one_unless_the_site_forbids_it(site, monkeypatch):
    site.attach(1, "x")
    tracker, answer = connect(site), site.answer
    site.fault = lambda request: Fault("error") if "/attachment" in request.path else None
    with pytest.raises(Unavailable):
        tracker.fetch([1])
    site.fault = lambda request: None
    monkeypatch.setattr(site, "answer", lambda r: Response("", 403) if "/attachment" in r.path else answer(r))
    assert list_attached(tracker.fetch([1])[1]) == []
