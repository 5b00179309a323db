"""Replies, questions and closes on both doubles, and who counts as having made them."""

import pytest

from adapters.bugzilla import editor
from adapters.bugzilla.comments import ASSIGNMENT_COMMENT, CLOSING_COMMENT
from adapters.tracker import MARKER, SIGNATURE, Edit, Refused, Rejected, Unavailable
from models.domain.events import TRIAGER, Commented
from tests.doubles import bugzilla_helpers, github_fixtures
from tests.doubles.base import Fault
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.github import GitHubDouble

TYPED = "@olga, is this a **Duplicate of #9**?\n\n    " + "long line " * 600 + "end"
AUTOMATIC, SIGNED = f"Try ann.\n\n{MARKER}.", f"Thanks.\n\n{SIGNATURE} ann"
RITA = "rita@example.org"


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(editor, "sleep", lambda seconds: None)


@pytest.fixture
def site():
    with BugzillaDouble(mozilla=True) as site:
        site.file("Crash")
        yield site


@pytest.fixture
def github():
    with GitHubDouble() as github:
        github.file("Crash")
        yield github


def connect(double, **changes):
    return (bugzilla_helpers if isinstance(double, BugzillaDouble) else github_fixtures).connect(double, **changes)


def connect_as(double, name):
    login, token = double.give_token(name)
    return connect(double, login=login, token=token)


def make(tracker, kind, value=""):
    tracker.prepare_edit(Edit(kind, 1, value))()


def read(tracker):
    return tracker.fetch([1])[1]


def list_actors(record):
    logins = {person.key: person.login.partition("@")[0] for person in record.people}
    return [logins.get(change.by, change.by) for change in record.changes]


def list_flags(site):
    return [flag.get("requestee", "anyone") for flag in site.bugs[1].flags if flag["status"] == "?"]


@pytest.mark.parametrize("kind", ["reply", "ask"])
def test_a_reply_needs_no_role_and_is_posted_and_read_as_typed(double, kind):
    double.file("Crash")
    double.forbid_editing()
    tracker = connect(double)
    tracker.check_editing(kind)
    make(tracker, kind, TYPED)
    assert double.thread(1) == [(double.login, TYPED)]
    assert [each.text for each in read(tracker).changes if isinstance(each, Commented)] == [TYPED]
    for other in ("close", "unlabel"):
        with pytest.raises(Refused, match=other):
            tracker.check_editing(other)


@pytest.mark.parametrize(
    ("kind", "value"), [("reply", "Hi"), ("ask", "Why?"), ("close", "invalid"), ("unlabel", "waiting")]
)
def test_a_write_whose_answer_is_lost_is_not_repeated(double, kind, value):
    double.file("Crash", labels=["waiting"])
    tracker, writes = connect(double), []

    def lose_answer(request):
        if double.is_edit(request) or double.is_comment_post(request):
            writes.append(request.path)
            return Fault("disconnect", landed=True)
        return None

    double.fault = lose_answer
    with pytest.raises(Unavailable):
        make(tracker, kind, value)
    assert (len(writes), len(read(tracker).changes)) == (1, 1)


def test_a_reply_is_never_taken_for_the_automatic_comment(double):
    double.file("Crash")
    tracker = connect(double)
    for text in (f"{AUTOMATIC}\n\n{SIGNED}", f"> {MARKER}.\n\nThat is wrong."):
        make(tracker, "reply", text)
    for text, why in ((AUTOMATIC, "would be taken for it"), (" \n", "empty"), ("x" * 70_000, "too long|422")):
        with pytest.raises(Rejected, match=why):
            make(tracker, "reply", text)
    assert tracker.find_comment(1) is None
    assert tracker.prepare_post(1)(AUTOMATIC) == tracker.find_comment(1)


def test_a_maintainer_whose_token_the_bot_uses_is_a_person(double):
    double.file("Crash")
    tracker = connect_as(double, "mia")
    tracker.prepare_post(1)(AUTOMATIC)
    for login, text in (("mia", SIGNED), ("mia", "I will look."), ("olga", SIGNED), ("olga", AUTOMATIC)):
        double.comment(1, text, login)
    double.label(1, "crash", login="mia")
    assert list_actors(read(tracker)) == [None, TRIAGER, "mia", "olga", "olga", "mia"]


def test_a_bots_account_is_no_person_but_its_signed_replies_are_a_triagers(site, github):
    for tracker in (connect(site), connect(github, token=github.install_app(), app_id=github.app_id)):
        for kind, value in (("reply", SIGNED), ("reply", "Hello"), ("close", "fixed")):
            make(tracker, kind, value)
        assert (list_actors(record := read(tracker)), record.resolution.fixer) == ([TRIAGER, None, None], None)


def test_on_bugzilla_a_name_like_a_bots_cannot_sign_for_a_triager(site):
    site.comment(1, SIGNED, "my-bot")
    assert list_actors(read(connect(site))) == [None]


def test_a_maintainers_status_change_confirms_a_default_assignee_only_from_the_inbox(site):
    site.set_default("UI", "dora")
    by_hand, confirmed = site.file("Slow", component="UI"), site.file("Hang", component="UI")
    maintainer = connect_as(site, "mia")
    site.change(by_hand, "mia", status="IN_PROGRESS")
    maintainer.prepare_edit(Edit("assign", confirmed, "dora@example.org"))()
    assert site.thread(confirmed) == [("mia@example.org", ASSIGNMENT_COMMENT)]
    for reader in (maintainer, connect(site)):
        records = reader.fetch([by_hand, confirmed])
        assert [bugzilla_helpers.story(records[id]) for id in (by_hand, confirmed)] == [[], [("assigned", "dora")]]


def test_a_label_comes_off_and_the_others_stay(double):
    double.file("Crash", labels=["waiting", "crash", "os:Linux"])
    double.add_label("os:unspecified")
    tracker = connect(double)
    make(tracker, "unlabel", "waiting")
    make(tracker, "unlabel", "os:Linux")
    assert read(tracker).labels == ("crash",)


def test_an_issue_type_comes_off_and_an_ignored_removal_is_rejected(github):
    github.set_type(1, "Bug")
    github.label(1, "waiting")
    make(tracker := connect(github), "unlabel", "type:Bug")
    make(tracker, "unlabel", "absent")
    github.drops_edits = True
    for kind, value in (("unlabel", "waiting"), ("close", "fixed")):
        with pytest.raises(Rejected, match="ignored"):
            make(tracker, kind, value)
    assert (read(tracker).labels, github.edits) == (("waiting",), [("unlabel", 1, "type:Bug")])


@pytest.mark.parametrize(
    ("reason", "on_github", "on_bugzilla"),
    [
        ("fixed", "completed", "FIXED"),
        ("not-planned", "not_planned", "WONTFIX"),
        ("invalid", "not_planned", "INVALID"),
        ("cannot-reproduce", "not_planned", "WORKSFORME"),
    ],
)
def test_each_reason_is_mapped_and_a_closed_report_is_left_alone(site, github, reason, on_github, on_bugzilla):
    for tracker in (connect(site), connect(github)):
        make(tracker, "close", reason)
        with pytest.raises(Rejected, match="already"):
            make(tracker, "close", "fixed")
    assert github.edits == [("close", 1, on_github)]
    assert site.edits == [(1, {"status": "RESOLVED", "resolution": on_bugzilla})]


@pytest.mark.parametrize(
    ("reason", "resolution"), [("fixed", "Shipped"), ("not-planned", "WILL_NOT_FIX"), ("invalid", "NOTABUG")]
)
def test_a_close_uses_the_sites_own_resolutions_and_workflow(site, reason, resolution):
    site.resolutions = ["FIXED", "Shipped", "WILL_NOT_FIX", "NOTABUG"]
    site.workflow = {"CONFIRMED": ["IN_PROGRESS", "DONE"]}
    tracker = connect(site, resolutions={"FIXED": "other", "SHIPPED": "fixed"})
    with pytest.raises(Rejected, match=r"none of the resolutions .*NOTABUG means cannot-reproduce"):
        make(tracker, "close", "cannot-reproduce")
    make(tracker, "close", reason)
    assert site.edits == [(1, {"status": "DONE", "resolution": resolution})]


def test_a_close_that_the_workflow_lacks_is_rejected(site):
    site.workflow = {"CONFIRMED": ["IN_PROGRESS"], "IN_PROGRESS": ["RESOLVED"]}
    with pytest.raises(Rejected, match="cannot close a bug that is CONFIRMED"):
        make(connect(site), "close", "fixed")


@pytest.mark.parametrize("rule", [{"comment_on_resolution": True}, {"comment_on_steps": {("CONFIRMED", "RESOLVED")}}])
def test_a_comment_that_a_close_requires_is_sent_and_is_no_reply(site, rule):
    vars(site).update(rule)
    make(tracker := connect(site), "close", "invalid")
    assert (site.bot_comments(1), len(read(tracker).changes)) == ([CLOSING_COMMENT], 1)


def test_a_question_and_its_flag_are_one_write_and_only_the_reporters_flag_is_cleared(site):
    site.add_flag_type("review")
    site.add_flag_type()
    site.bugs[1].flags = [{"id": 99, "type_id": 2, "name": "needinfo", "status": "?", "requestee": "dora@example.org"}]
    tracker = connect(site)
    assert read(tracker).asked_at is None
    make(tracker, "ask", "Which version?")
    assert (len(site.edits), list_flags(site)) == (1, ["dora@example.org", RITA])
    assert read(tracker).asked_at == pytest.approx(site.now(), abs=60)
    make(tracker, "ask", "Which system?")
    assert list_flags(site) == ["dora@example.org", RITA]
    make(tracker, "unask")
    make(tracker, "unask")
    assert (len(site.edits), list_flags(site), read(tracker).asked_at) == (3, ["dora@example.org"], None)


@pytest.mark.parametrize(
    ("type", "reporter", "flags"),
    [
        ({}, {"enabled": False}, ["anyone"]),
        ({}, {"blocks_needinfo": True}, ["anyone"]),
        ({"is_requesteeble": False}, {}, ["anyone"]),
        ({"grant_group": 7, "request_group": 1}, {}, ["anyone"]),
        ({"grant_group": 7, "request_group": 7}, {}, []),
        ({"is_active": False}, {}, []),
    ],
)
def test_a_question_goes_out_with_as_much_of_the_flag_as_is_allowed(site, type, reporter, flags):
    site.add_flag_type(**type)
    vars(site.user("rita")).update(reporter)
    make(connect(site), "ask", "Which version?")
    assert (site.bot_comments(1), list_flags(site)) == (["Which version?"], flags)


@pytest.mark.parametrize(("status", "flags"), [("?", ["dora@example.org"]), ("+", [RITA])])
def test_a_bugs_only_flag_is_reused_unless_it_asks_someone_else(site, status, flags):
    site.add_flag_type(is_multiplicable=False)
    site.bugs[1].flags = [
        {"id": 9, "type_id": 1, "name": "needinfo", "status": status, "requestee": "dora@example.org"}
    ]
    make(connect(site), "ask", "Which version?")
    assert list_flags(site) == flags


def test_a_needinfo_status_counts_as_asked_while_it_lasts(site):
    site.change(1, at=(at := site.now() + 5), status="NEEDINFO")
    tracker = connect(site)
    assert read(tracker).asked_at == at
    site.change(1, at=at + 1, status="CONFIRMED")
    assert read(tracker).asked_at is None


def test_members_are_the_people_whom_github_shows_with_a_role(github):
    github.members |= {"rita", "helper[bot]", github.login}
    for login in ("maintainer", "olga", "helper[bot]"):
        github.comment(1, "Hello", login)
    (tracker := connect(github)).prepare_post(1)(AUTOMATIC)
    assert set(read(tracker).members) == {github.key("rita"), github.key("maintainer")}


def test_a_scan_loses_comments_that_were_edited_hidden_or_deleted(double):
    double.file("Crash")
    hidden, deleted, kept = (double.comment(1, text, "olga") for text in ("Hidden", "Deleted", "Kept"))
    _, cursor = bugzilla_helpers.sync(tracker := connect(double))
    double.skew += 30
    double.hide_comment(1, hidden)
    double.delete_comment(1, deleted)
    if is_editable := isinstance(double, GitHubDouble):
        double.edit_comment(1, kept, "Edited")
    records, _ = bugzilla_helpers.sync(tracker, cursor)
    assert [each.text for each in records[1].changes] == ["Edited" if is_editable else "Kept"]


def test_comments_tagged_as_spam_are_left_out_but_obsolete_ones_stay(site):
    for tag in ("Spam", "abuse", "obsolete"):
        site.tag_comment(1, site.comment(1, tag), tag)
    assert [each.text for each in read(connect(site)).changes] == ["obsolete"]
