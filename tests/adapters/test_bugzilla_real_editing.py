"""Edits and attachments on a real Bugzilla. See `tests.real_bugzilla` for what enables these."""

import pytest

from adapters.tracker import LARGEST_ATTACHMENT, SIGNATURE, Edit, Refused, Rejected, Unavailable
from models.domain.events import TRIAGER, Assigned, Commented, Labelled, Moved, Resolved
from tests.doubles.base import Fault
from tests.doubles.bugzilla_helpers import connect, list_attached, read_changes
from tests.real_bugzilla import RealBugzilla, Relay


@pytest.fixture(scope="module")
def site():
    site = RealBugzilla()
    site.add_component("UI", "dora")
    site.add_component("Net", "erin")
    return site


@pytest.fixture(scope="module")
def tracker(site):
    return connect(site)


def test_each_edit_is_read_back_without_an_actor(site, tracker):
    site.add_label("crash")
    original, id = site.file("Original", reporter="olga", component="UI"), site.file("Crash", component="UI")
    tracker.prepare_edit(Edit("assign", id, site.user("olga")))()
    tracker.prepare_edit(Edit("component", id, "Net", site.product))()
    tracker.prepare_edit(Edit("label", id, "crash"))()
    tracker.prepare_edit(Edit("label", id, "os:Linux"))()
    tracker.prepare_edit(Edit("duplicate", id, original))()
    assert read_changes(tracker, id) == [
        Assigned(0, id, "olga"),
        Moved(0, id, site.product, "Net"),
        Labelled(0, id, "crash"),
        Labelled(0, id, "os:All", False),
        Labelled(0, id, "os:Linux"),
        Resolved(0, id, "duplicate", None, original),
    ]
    assert site.read(original)["cc"] == [site.user("rita")]
    assert (read_changes(tracker, original), tracker.find_comment(original), site.bot_comments(id)) == ([], None, [])
    with pytest.raises(Rejected, match="would create a duplicate loop"):
        tracker.prepare_edit(Edit("duplicate", original, id))()


def test_a_default_follows_the_component_until_chosen(site, tracker):
    id = site.file("Crash", component="UI")
    tracker.prepare_edit(Edit("component", id, "Net", site.product))()
    tracker.prepare_edit(Edit("assign", id, site.user("erin")))()
    tracker.prepare_edit(Edit("component", id, "UI", site.product))()
    moves = [Moved(0, id, site.product, component) for component in ("Net", "UI")]
    assert read_changes(tracker, id) == [moves[0], Assigned(0, id, "erin"), moves[1]]
    bug = site.read(id)
    assert (bug["assigned_to"], bug["status"]) == (site.user("erin"), "IN_PROGRESS")


def test_a_move_to_another_product_takes_a_version_of_its_own(site):
    other = RealBugzilla(version="2.0")
    other.add_component("Core", "gus")
    tracker, id = connect(site, products=[site.product, other.product]), site.file("Crash", component="UI")
    choices = tracker.list_choices()
    assert choices.components == {(site.product, "UI"), (site.product, "Net"), (other.product, "Core")}
    assert {"version:2.0", "os:Linux", "platform:PC", "severity:major"} <= choices.labels
    tracker.prepare_edit(Edit("component", id, "Core", other.product))()
    assert read_changes(tracker, id) == [Moved(0, id, other.product, "Core"), Labelled(0, id, "version:2.0")]
    assert site.read(id)["assigned_to"] == other.user("gus")


def test_refusals_come_in_bugzillas_words(site, tracker):
    id, secret = site.file("Crash", component="UI"), site.file("Secret", component="UI")
    site.disable("gone")
    site.change(secret, groups={"add": [site.product]}, cc={"add": [site.login]})
    for edit, words in (
        (Edit("assign", id, "no-one@example.org"), "There is no user named"),
        (Edit("assign", id, site.user("gone")), "is disabled"),
        (Edit("component", id, "Nowhere", site.product), "There is no component named"),
        (Edit("label", id, "no-such-keyword"), "There is no keyword named"),
        (Edit("label", id, "os:All"), "nothing changed"),
        (Edit("duplicate", id, secret), "not a public bug"),
        (Edit("duplicate", secret, id), "not public"),
    ):
        with pytest.raises(Rejected, match=words):
            tracker.prepare_edit(edit)()
    tracker.check_editing("label")
    with site.without_editbugs():
        with pytest.raises(Refused, match="editbugs"):
            tracker.check_editing("label")
        with pytest.raises(Rejected, match="a user with the required permissions"):
            tracker.prepare_edit(Edit("label", id, "os:Linux"))()
    assert read_changes(tracker, id) == []


def test_an_edit_whose_reply_is_lost_shows_in_the_record(site, tracker):
    id = site.file("Crash", component="UI")
    with Relay(site.url) as relay:
        relay.fault = lambda request: Fault("disconnect", landed=True) if relay.is_edit(request) else None
        with pytest.raises(Unavailable):
            connect(site, url=relay.url).prepare_edit(Edit("assign", id, site.user("erin")))()
        assert [method for method, _ in relay.requests if method != "GET"] == ["PUT"]
    assert read_changes(tracker, id) == [Assigned(0, id, "erin")]


def list_flags(site, id):
    return [(flag["name"], flag["status"], flag.get("requestee")) for flag in site.read(id)["flags"]]


@pytest.mark.parametrize("kind", ["reply", "ask"])
def test_a_reply_is_posted_as_typed_and_so_is_a_question_where_there_is_no_flag(site, tracker, kind):
    id, text = site.file("Crash", component="UI"), f"@olga, **see**:\n\n    {'long ' * 40}line\n\n{SIGNATURE} ann"
    with site.without_editbugs():
        tracker.check_editing(kind)
        tracker.prepare_edit(Edit(kind, id, text))()
    assert (site.thread(id), list_flags(site, id)) == ([(site.login, text)], [])
    assert (read_changes(tracker, id), tracker.find_comment(id)) == ([Commented(0, id, TRIAGER, text)], None)


def test_a_question_sets_the_flag_which_stays_until_we_clear_it():
    site = RealBugzilla()
    site.add_flag_type()
    id, tracker = site.file("Crash"), connect(site)
    for text in ("Which version?", "And which system?"):
        tracker.prepare_edit(Edit("ask", id, text))()
    site.comment(id, "Version 2")
    record = tracker.fetch([id])[id]
    assert list_flags(site, id) == [("needinfo", "?", site.user("rita"))]
    assert record.asked_at == record.changes[0].at == connect(site, token=None).fetch([id])[id].asked_at
    with site.without_editbugs():
        for _ in range(2):
            tracker.prepare_edit(Edit("unask", id, ""))()
    assert (list_flags(site, id), tracker.fetch([id])[id].asked_at, len(site.thread(id))) == ([], None, 3)


@pytest.mark.parametrize(
    ("details", "flags"),
    [
        ({}, [("needinfo", "?", None)]),
        ({"is_specifically_requestable": False}, [("needinfo", "?", None)]),
        ({"grant_group": "admin"}, [("needinfo", "?", None)]),
        ({"grant_group": "admin", "request_group": "editbugs"}, [("needinfo", "?", None)]),
        ({"grant_group": "admin", "request_group": "admin"}, []),
    ],
)
def test_a_question_goes_out_with_as_much_of_the_flag_as_is_allowed(details, flags):
    site = RealBugzilla()
    site.add_flag_type(**details)
    id = site.file("Crash")
    if not details:
        site.disable("rita")
    connect(site).prepare_edit(Edit("ask", id, "Which version?"))()
    assert (site.bot_comments(id), list_flags(site, id)) == (["Which version?"], flags)


@pytest.mark.parametrize(
    ("reason", "resolution"),
    [("fixed", "FIXED"), ("not-planned", "WONTFIX"), ("invalid", "INVALID"), ("cannot-reproduce", "WORKSFORME")],
)
def test_each_reason_closes_with_the_sites_resolution(site, tracker, reason, resolution):
    id = site.file("Crash", component="UI")
    tracker.prepare_edit(Edit("close", id, reason))()
    assert (site.read(id)["status"], site.read(id)["resolution"]) == ("RESOLVED", resolution)
    assert read_changes(tracker, id) == [Resolved(0, id, "fixed" if reason == "fixed" else "other")]


def test_a_keyword_comes_off_and_a_field_gets_its_earlier_value(site, tracker):
    site.add_label("crash")
    id = site.file("Crash", component="UI")
    site.change(id, keywords={"add": ["crash"]}, op_sys="Linux")
    for label in ("crash", "os:Linux"):
        tracker.prepare_edit(Edit("unlabel", id, label))()
    assert (site.read(id)["keywords"], site.read(id)["op_sys"]) == ([], "All")
    with pytest.raises(Rejected, match="cannot be left empty"):
        tracker.prepare_edit(Edit("unlabel", id, "platform:All"))


def test_a_comment_tagged_as_spam_is_left_out_though_the_bug_shows_no_change(site, tracker):
    id = site.file("Crash", component="UI")
    spam, old = site.comment(id, "Buy now"), site.comment(id, "It was version 1")
    changed_at = site.read(id)["last_change_time"]
    site.tag_comment(id, spam, "spam")
    site.tag_comment(id, old, "obsolete")
    for reader in (tracker, connect(site, token=None)):
        assert [each.text for each in read_changes(reader, id)] == ["It was version 1"]
    assert site.read(id)["last_change_time"] == changed_at


def test_the_reporters_logs_are_listed_and_read_until_withdrawn(site, tracker):
    id, other = site.file("Crash", component="UI"), site.file("Other", component="UI")
    log = site.attach(id, b"Tr\xc3\xa4ce \xff", name="app.log", content_type="application/octet-stream")
    replaced, binary = site.attach(id, "Old"), site.attach(other, b"\x7fELF\0")
    large = site.attach(id, "x" * (LARGEST_ATTACHMENT + 1))
    site.attach(id, "Mine", by="erin")
    site.attach(id, "--- a", patch=True)
    records = tracker.fetch([id, other])
    assert [list_attached(records[each]) for each in (id, other)] == [[log, replaced], [binary]]
    assert connect(site, token=None).fetch([id, other]) == records
    assert tracker.read_attachment(id, str(log)) == "Träce \ufffd"
    site.hide_attachment(id, log)
    site.change_attachment(id, replaced, obsolete=True)
    assert list_attached(tracker.fetch([id])[id]) == []
    asked = [(id, log), (id, replaced), (id, large), (other, binary), (id, 99_999_999)]
    assert [tracker.read_attachment(bug, str(key)) for bug, key in asked] == [None] * 5
