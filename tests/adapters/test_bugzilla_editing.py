"""Edits, against the double. `test_bugzilla_real_editing` repeats the main ones on a real site."""

import pytest

from adapters.bugzilla import editor
from adapters.bugzilla.comments import ASSIGNMENT_COMMENT, DUPLICATE_COMMENT, read_replies
from adapters.tracker import BadKey, Choices, Edit, RateLimited, Refused, Rejected, Unavailable
from models.domain.events import Assigned, Labelled, Moved, Resolved
from tests.doubles.base import Fault
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.bugzilla_helpers import connect, read_changes, story

ALICE, DORA = "alice@example.org", "dora@example.org"


@pytest.fixture
def site(monkeypatch):
    with BugzillaDouble() as double:
        double.naps = []
        monkeypatch.setattr(editor, "sleep", double.naps.append)
        double.set_default("UI", "dora")
        double.set_default("Net", "erin")
        double.user("alice")
        double.file("Original", reporter="olga", component="UI")
        double.file("Crash", component="UI")
        yield double


def count_writes(site):
    return sum(method != "GET" for method, _ in site.requests)


def get_assignee(site, id):
    return site.bugs[id].fields["assigned_to"].name


@pytest.mark.parametrize(
    ("edit", "sent", "changes"),
    [
        (Edit("assign", 2, ALICE), {"assigned_to": ALICE}, [Assigned(0, 2, "alice")]),
        (Edit("assign", 2, DORA), {"status": "IN_PROGRESS"}, [Assigned(0, 2, "dora")]),
        (
            Edit("duplicate", 2, 1),
            {"dupe_of": 1, "comment": {"body": DUPLICATE_COMMENT}},
            [Resolved(0, 2, "duplicate", None, 1)],
        ),
        (
            Edit("component", 2, "Net", "Widget"),
            {"component": "Net", "reset_assigned_to": True},
            [Moved(0, 2, "Widget", "Net")],
        ),
        (Edit("label", 2, "crash"), {"keywords": {"add": ["crash"]}}, [Labelled(0, 2, "crash")]),
        (Edit("label", 2, "os:Mac OS"), {"op_sys": "Mac OS"}, [Labelled(0, 2, "os:Mac OS")]),
        (Edit("label", 2, "version:2:1"), {"version": "2:1"}, [Labelled(0, 2, "version:2:1")]),
    ],
)
def test_an_edit_is_one_write_and_is_read_back_without_an_actor(site, edit, sent, changes):
    for label in ("crash", "os:Mac OS", "version:2:1"):
        site.add_label(label)
    tracker = connect(site)
    tracker.prepare_edit(edit)()
    assert (site.edits, count_writes(site)) == ([(2, sent)], 1)
    assert read_changes(tracker, 2) == changes
    with pytest.raises(Rejected, match="already"):
        tracker.prepare_edit(edit)()
    assert len(site.edits) == 1


def test_a_default_assignee_is_chosen_only_where_the_workflow_can_record_it(site):
    tracker = connect(site)
    site.workflow["CONFIRMED"] = ["IN_PROGRESS", "ASSIGNED"]
    tracker.prepare_edit(Edit("assign", 1, DORA))()
    site.change(2, status="IN_PROGRESS")
    with pytest.raises(Rejected, match="already has it as the component's default assignee"):
        tracker.prepare_edit(Edit("assign", 2, DORA))()
    assert site.edits == [(1, {"status": "ASSIGNED"})]


@pytest.mark.parametrize(
    "rule",
    [
        {"comment_on_duplicate": True},
        {"comment_on_resolution": True},
        {"comment_on_steps": {("CONFIRMED", "RESOLVED")}},
    ],
)
def test_a_duplicate_is_marked_in_one_write_where_a_comment_is_required(site, rule):
    vars(site).update(rule)
    tracker = connect(site)
    tracker.prepare_edit(Edit("duplicate", 2, 1))()
    assert read_changes(tracker, 2) == [Resolved(0, 2, "duplicate", None, 1)]
    assert (count_writes(site), len(site.bugs[2].comments), tracker.find_comment(2)) == (1, 2, None)


def test_a_change_of_status_has_a_comment_only_where_the_workflow_requires_one(site):
    tracker = connect(site)
    tracker.prepare_edit(Edit("assign", 1, DORA))()
    site.comment_on_steps.add(("CONFIRMED", "IN_PROGRESS"))
    tracker.prepare_edit(Edit("assign", 2, DORA))()
    assert (site.bot_comments(1), site.bot_comments(2), count_writes(site)) == ([], [ASSIGNMENT_COMMENT], 2)
    assert (read_changes(tracker, 2), tracker.find_comment(2)) == ([Assigned(0, 2, "dora")], None)


def test_the_notes_on_a_duplicate_are_no_ones_comments(site):
    tracker = connect(site)
    tracker.prepare_edit(Edit("duplicate", 2, 1))()
    assert [(len(site.bugs[id].comments), tracker.find_comment(id)) for id in (1, 2)] == [(2, None)] * 2
    assert site.bugs[1].cc == [site.user("rita")]
    assert read_changes(tracker, 1) == site.bot_comments(1) == site.bot_comments(2) == []


def test_the_notes_are_known_under_a_sites_own_word_for_bugs():
    texts = (
        "*** Issue 2 has been marked as a duplicate of this issue. ***",
        "Same.\n\n*** This issue has been marked as a duplicate of issue 1 ***",
    )
    comments = [{"count": 1, "time": "2024-05-01T10:00:00Z", "text": text} for text in texts]
    assert [text for _, _, text in read_replies(comments)] == ["Same."]


@pytest.mark.parametrize("requirelogin", [False, True])
@pytest.mark.parametrize("hidden", [1, 2])
def test_an_insider_never_links_a_restricted_bug_to_a_public_one(site, hidden, requirelogin):
    site.insider, site.requirelogin = True, requirelogin
    site.hide(hidden)
    with pytest.raises(Rejected, match="public") as caught:
        connect(site).prepare_edit(Edit("duplicate", 2, 1))()
    assert count_writes(site) == 0 and "bug 1" not in str(caught.value)


@pytest.mark.parametrize(
    ("prepare", "assignee"),
    [
        (lambda site: None, "erin"),
        (lambda site: site.assign(2, "alice"), "alice"),
        (lambda site: (site.assign(2, "alice"), site.assign(2, "dora")), "dora"),
        (lambda site: site.change(2, "dora", status="IN_PROGRESS"), "dora"),
        (lambda site: connect(site).prepare_edit(Edit("assign", 2, DORA))(), "dora"),
        (lambda site: site.set_default("UI", "alice"), "dora"),
        (lambda site: (site.set_default("UI", "nobody"), site.assign(2, None)), "erin"),
    ],
    ids=["default", "chosen", "default chosen", "default took it", "we chose", "former default", "given back"],
)
def test_a_move_takes_the_bug_only_from_a_default_whom_no_one_chose(site, prepare, assignee):
    tracker = connect(site)
    prepare(site)
    tracker.prepare_edit(Edit("component", 2, "Net", "Widget"))()
    assert (site.bugs[2].fields["component"], get_assignee(site, 2)) == ("Net", assignee)


@pytest.mark.parametrize(
    ("versions", "vague", "chosen"),
    [(["1.0", "3.0"], True, "1.0"), (["2.0"], True, "unspecified"), (["2.0", "3.0"], False, "3.0")],
)
def test_a_move_to_another_product_picks_a_version_and_a_milestone_of_its_own(site, versions, vague, chosen):
    for version in versions:
        site.file("Other", component="Core", product="Gadget", labels=[f"version:{version}"])
    if not vague:
        site.remove_label("version:unspecified")
    site.set_default("Core", "gus", "Gadget")
    site.change(2, version="1.0", target_milestone="M1")
    tracker = connect(site)
    tracker.prepare_edit(Edit("component", 2, "Core", "Gadget"))()
    fields = site.bugs[2].fields
    assert (fields["version"], fields["target_milestone"], get_assignee(site, 2)) == (chosen, "---", "gus")
    assert Moved(0, 2, "Gadget", "Core") in read_changes(tracker, 2)
    assert story(tracker.fetch([2])[2]) == []


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (Edit("assign", 2, "x@example.org"), "There is no user named 'x@example.org'"),
        (Edit("assign", 2, "gone@example.org"), "is disabled"),
        (Edit("assign", 2, "nobody@example.org"), "placeholder"),
        (Edit("assign", 2, " "), "empty"),
        (Edit("assign", 99, ALICE), "There is no bug 99"),
        (Edit("assign", "2/comment", ALICE), "not a bug number"),
        (Edit("assign", 4, ALICE), "left the configured products"),
        (Edit("duplicate", 2, 2), "duplicate of itself"),
        (Edit("duplicate", 2, 3), "duplicate loop"),
        (Edit("duplicate", 2, 99), "not a public bug"),
        (Edit("duplicate", 2, "alias"), "not a public bug"),
        (Edit("duplicate", 3, 1), "already resolved as DUPLICATE"),
        (Edit("component", 2, "Nowhere", "Widget"), "There is no component named 'Nowhere'"),
        (Edit("component", 2, "Rate limiting", "Widget"), "'Rate limiting' is not active"),
        (Edit("component", 2, "General", "Attic"), "not a configured product"),
        (Edit("label", 2, "old"), "There is no keyword named 'old'"),
        (Edit("label", 2, "severity:dire"), "There is no severity named 'dire'"),
        (Edit("label", 2, "os:unspecified"), "would clear"),
    ],
)
def test_what_only_this_edit_is_refused_is_rejected(site, edit, words):
    site.mark_duplicate(site.file("Copy", labels=["old"]), 2)
    site.file("Elsewhere", product="Attic")
    site.disable("gone")
    site.set_default("Rate limiting", "erin")
    site.retire_component("Rate limiting")
    site.remove_label("old")
    with pytest.raises(Rejected, match=words):
        connect(site, products=["Widget"]).prepare_edit(edit)()
    assert site.edits == [] and count_writes(site) <= 1


def test_a_lost_permission_is_told_beforehand_and_rejects_an_edit(site):
    tracker = connect(site)
    tracker.check_editing("assign")
    site.forbid_editing()
    site.bot_groups += ["canconfirm", "bz_canusewhines"]
    with pytest.raises(Refused, match="add the account to the editbugs group"):
        tracker.check_editing("assign")
    with pytest.raises(Rejected, match="required permissions"):
        tracker.prepare_edit(Edit("assign", 2, ALICE))()
    site.bot_groups.append("widget-triagers")
    site.editable.add("Widget")
    tracker.check_editing("assign")
    tracker.prepare_edit(Edit("assign", 2, ALICE))()
    assert site.edits == [(2, {"assigned_to": ALICE})]


def test_editing_needs_an_account(site):
    tracker = connect(site, token=None)
    for call in (lambda: tracker.check_editing("label"), lambda: tracker.prepare_edit(Edit("assign", 2, ALICE))()):
        with pytest.raises(Refused, match="needs an account"):
            call()
    assert count_writes(site) == 0


@pytest.mark.parametrize("landed", [False, True])
@pytest.mark.parametrize("kind", ["error", "disconnect", "stall"])
def test_a_spoilt_edit_is_sent_once_and_its_fate_can_be_read(site, kind, landed):
    tracker = connect(site, timeout=1)
    site.fault = lambda request: Fault(kind, landed, seconds=2) if site.is_edit(request) else None
    with pytest.raises(Unavailable):
        tracker.prepare_edit(Edit("assign", 2, ALICE))()
    assert count_writes(site) == 1
    assert read_changes(tracker, 2) == [Assigned(0, 2, "alice")] * landed


def test_failed_mail_leaves_the_result_unknown(site):
    site.mail_fails = True
    with pytest.raises(Unavailable, match="sending mail"):
        connect(site).prepare_edit(Edit("assign", 2, ALICE))()
    assert get_assignee(site, 2) == "alice"


def test_a_rate_limit_and_a_revoked_key_are_not_the_edits_fault(site):
    tracker = connect(site)
    site.fault = lambda request: Fault("rate-limit") if site.is_edit(request) else None
    with pytest.raises(RateLimited):
        tracker.prepare_edit(Edit("assign", 2, ALICE))()
    site.fault = lambda request: site.revoke() if site.is_edit(request) else None
    with pytest.raises(BadKey):
        tracker.prepare_edit(Edit("assign", 2, ALICE))()


def test_edits_of_one_bug_are_a_second_apart(site, monkeypatch):
    monkeypatch.setattr(editor, "monotonic", lambda: 100.0)
    tracker = connect(site)
    for edit in (Edit("assign", 2, ALICE), Edit("assign", 1, ALICE), Edit("component", 2, "Net")):
        tracker.prepare_edit(edit)()
    assert site.naps == [1.0]


@pytest.mark.parametrize("variant", ["mozilla", "redhat"])
def test_a_variant_takes_a_move(site, variant):
    setattr(site, variant, True)
    connect(site).prepare_edit(Edit("component", 2, "Net", "Widget"))()
    assert site.edits == [(2, {"component": "Net", "reset_assigned_to": True})]


def test_the_choices_are_what_is_active_in_the_configured_products(site):
    site.file("Old", labels=["old", "os:Linux", "version:1.0"], component="UI")
    site.file("Elsewhere", product="Attic", labels=["version:9"])
    site.add_label("crash")
    site.remove_label("old")
    site.retire_component("Net")
    assert connect(site, products=["Widget"]).list_choices() == Choices(
        frozenset({("Widget", "UI")}), frozenset({"crash", "os:Linux", "version:1.0"})
    )
