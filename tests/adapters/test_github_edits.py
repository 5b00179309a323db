"""A triager's edits: one write each, confirmed, and refused in words that a person can act on."""

from dataclasses import replace

import pytest

from adapters.tracker import BadKey, Choices, Edit, RateLimited, Refused, Rejected, Unavailable
from models.domain.events import Assigned, Labelled, Resolved
from tests.doubles import github_fixtures
from tests.doubles.base import Fault
from tests.doubles.github import GitHubDouble
from tests.doubles.github_fixtures import connect
from tests.doubles.github_rest import refuse

double, tracker = github_fixtures.double, github_fixtures.tracker

ASSIGN, DUPLICATE = Edit("assign", 2, "ann"), Edit("duplicate", 2, 1)
LABEL, TYPE = Edit("label", 2, "area/Export"), Edit("label", 2, "type:Bug")
each_edit = pytest.mark.parametrize("edit", [ASSIGN, DUPLICATE, LABEL, TYPE], ids=lambda edit: str(edit.value))


def prepare(double):
    double.file("The original")
    double.file("The copy", labels=["old"])
    double.account("ann")
    double.add_label("area/Export")
    double.issue_types = {"Bug": True, "Epic": False}


@pytest.fixture(autouse=True)
def issues(double):
    prepare(double)


def watch(double, act=lambda: None):
    """The list of writes to come. `act` runs just before each, and may return a fault."""
    writes = []

    def fault(request):
        if not double.is_edit(request):
            return None
        writes.append(request.path)
        return act()

    double.fault = fault
    return writes


def read_changes(tracker):
    return [replace(change, at=0) for change in tracker.fetch([2])[2].changes]


@each_edit
@pytest.mark.parametrize("as_app", [False, True])
def test_an_edit_is_one_write_and_a_change_by_its_account_unless_that_is_an_app(edit, as_app):
    with GitHubDouble(enterprise=as_app) as double:
        prepare(double)
        tracker = connect(double, **({"token": double.install_app(), "app_id": double.app_id} if as_app else {}))
        writes = watch(double)
        tracker.check_editing(edit.kind)
        tracker.prepare_edit(edit)()
        expected = {
            "assign": Assigned(0, 2, double.key("ann")),
            "duplicate": Resolved(0, 2, "duplicate", duplicate_of=1),
            "label": Labelled(0, 2, edit.value),
        }
        assert read_changes(tracker) == [replace(expected[edit.kind], by=None if as_app else double.key(double.login))]
        assert (len(writes), double.edits) == (1, [(edit.kind, 2, edit.value)])
        assert "old" in tracker.fetch([2])[2].labels


def test_assigning_hands_the_issue_over(double, tracker):
    double.assign(2, "bob")
    tracker.prepare_edit(ASSIGN)()
    assert read_changes(tracker)[-1] == Assigned(0, 2, double.key("ann"), double.key(double.login))
    assert [account.login for account in double.issues[2].assignees] == ["ann"]


@pytest.mark.parametrize("edit", [ASSIGN, LABEL, TYPE])
def test_what_is_already_so_is_not_written_again(double, tracker, edit):
    writes = watch(double)
    tracker.prepare_edit(edit)()
    tracker.prepare_edit(edit)()
    assert len(writes) == 1


def test_a_label_goes_before_a_type_of_the_same_spelling(double, tracker):
    double.add_label("type:Bug")
    tracker.prepare_edit(TYPE)()
    assert (double.issues[2].labels, double.issues[2].type) == (["old", "type:Bug"], None)


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (Edit("component", 2, "Export"), "no components"),
        (Edit("assign", 2, "stranger"), "stranger cannot be assigned"),
        (Edit("assign", 2, ".."), "cannot be assigned"),
        (Edit("assign", 99, "ann"), "deleted or transferred"),
        (Edit("duplicate", 2, 2), "of itself"),
        (Edit("duplicate", 2, 3), "3, is not an issue"),
        (Edit("duplicate", 2, "x/y"), "is not an issue"),
        (Edit("duplicate", 1, 2), "closed already"),
        (Edit("label", 2, "new"), 'no label or issue type "new"'),
        (Edit("label", 2, "AREA/export"), "no label"),
        (Edit("label", 2, "type:Epic"), "no label or issue type"),
        (Edit("label", 1, "type:Bug"), "it has type:Task"),
    ],
)
def test_an_impossible_edit_is_rejected_without_a_write(double, tracker, edit, reason):
    double.open_pull_request()
    double.set_type(1, "Task")
    double.close(1)
    writes = watch(double)
    with pytest.raises(Rejected, match=reason):
        tracker.prepare_edit(edit)()
    assert writes == []


OBSTACLES = {
    "deleted": (lambda double: double.hide(2, "deleted"), "was deleted|Could not resolve"),
    "transferred": (lambda double: double.hide(2, "transferred"), "301|Could not resolve"),
    "archived": (lambda double: double.archive(), "was archived so is read-only"),
    "role": (lambda double: double.forbid_editing(), "lacks the right|correct permissions"),
    "token": (lambda double: setattr(double, "may_comment", False), "not accessible by personal access token"),
    "dropped": (lambda double: setattr(double, "drops_edits", True), "ignored"),
}


@each_edit
@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_an_obstacle_at_the_last_moment_rejects(double, tracker, edit, obstacle):
    double.post_redirect = 301
    arise, words = OBSTACLES[obstacle]
    writes = watch(double, lambda: arise(double))
    with pytest.raises(Rejected, match=words):
        tracker.prepare_edit(edit)()
    assert (len(writes), double.edits) == (1, [])


def test_a_person_or_label_that_goes_at_the_last_moment_rejects(double, tracker):
    watch(double, lambda: double.disable("ann"))
    with pytest.raises(Rejected, match="ann cannot be assigned"):
        tracker.prepare_edit(ASSIGN)()
    watch(double, lambda: double.remove_label("area/Export"))
    with pytest.raises(Rejected, match="Could not resolve"):
        tracker.prepare_edit(LABEL)()
    assert (double.list_labels(), double.edits) == ({"old"}, [])


def test_a_redirected_mutation_is_not_sent_again(double, tracker):
    answer, writes = double.answer, watch(double)
    moved = refuse(301, "Moved Permanently", {"Location": f"{double.url}/new/graphql"})
    double.answer = lambda request: moved if double.is_edit(request) else answer(request)
    with pytest.raises(Rejected, match="301"):
        tracker.prepare_edit(DUPLICATE)()
    assert writes == ["/graphql"]


@each_edit
@pytest.mark.parametrize("fault", [Fault("error", True), Fault("disconnect", True), Fault("disconnect")], ids=str)
def test_a_lost_reply_leaves_the_result_unknown_until_the_issue_is_read(double, tracker, edit, fault):
    writes = watch(double, lambda: fault)
    with pytest.raises(Unavailable):
        tracker.prepare_edit(edit)()
    assert (len(writes), len(double.edits), len(read_changes(tracker))) == (1, fault.landed, fault.landed)


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ({"errors": [{"message": "Something went wrong while executing your query."}]}, Unavailable),
        (
            {"data": {"edit": {"issue": None}}, "errors": [{"type": "FORBIDDEN", "path": ["edit", "issue"]}]},
            Unavailable,
        ),
        ({"data": {"edit": None}}, Unavailable),
        ([], Unavailable),
        ({"errors": [{"type": "RATE_LIMITED"}]}, RateLimited),
        ({"errors": [{"type": "INSUFFICIENT_SCOPES", "message": "It needs public_repo"}]}, Rejected),
    ],
)
def test_only_a_plain_refusal_of_a_mutation_rejects(double, tracker, body, error):
    double.graphql_reply = (body, {})
    with pytest.raises(error):
        tracker.prepare_edit(DUPLICATE)()


def test_a_rate_limit_and_a_bad_key_are_not_the_edits_fault(double, tracker):
    watch(double, lambda: Fault("rate-limit", seconds=90))
    with pytest.raises(RateLimited):
        tracker.prepare_edit(ASSIGN)()
    watch(double, double.revoke)
    with pytest.raises(BadKey):
        tracker.prepare_edit(ASSIGN)()


def test_an_older_server_takes_labels_but_no_types_or_duplicates(double, tracker):
    double.lacking_fields = ("duplicateOf", "IssueType")
    assert tracker.list_choices().labels == {"old", "area/Export"}
    with pytest.raises(Rejected, match=r"cannot do it .*duplicateOf"):
        tracker.prepare_edit(DUPLICATE)()
    with pytest.raises(Rejected, match="no label or issue type"):
        tracker.prepare_edit(TYPE)()
    tracker.prepare_edit(LABEL)()
    assert read_changes(tracker) == [Labelled(0, 2, "area/Export", by=double.key(double.login))]


def test_the_choices_are_the_live_labels_and_enabled_types(double, tracker):
    double.add_label("retired")
    double.archived_labels.add("retired")
    assert tracker.list_choices() == Choices(frozenset(), frozenset({"old", "area/Export", "type:Bug"}))
    assert connect(double, token=None).list_choices().labels == {"old", "area/Export"}


def test_a_type_is_a_label_at_filing_and_a_change_after(double, tracker):
    id = double.file("Typed", type="Bug")
    double.set_type(id, "Task", "bob")
    record, bob = tracker.fetch([id])[id], double.key("bob")
    assert (record.report.labels, record.labels) == (("type:Bug",), ("type:Task",))
    assert [(each.label, each.added, each.by) for each in record.changes] == [
        ("type:Bug", False, bob),
        ("type:Task", True, bob),
    ]


def test_a_missing_right_is_told_without_writing(double, tracker):
    writes = watch(double)
    double.forbid_editing()
    with pytest.raises(Refused, match=r'may not label issues .* Triage role .* "component"'):
        tracker.check_editing("component")
    tracker.check_posting()
    with pytest.raises(Refused, match="no GitHub token"):
        connect(double, token=None).check_editing("label")
    double.scopes = "gist"
    with pytest.raises(Refused, match="`public_repo` scope"):
        connect(double).check_editing("assign")
    with pytest.raises(Refused, match="write permission for issues"):
        connect(double, token=double.install_app(), app_id=double.app_id).check_editing("duplicate")
    assert writes == []


def test_a_record_says_whether_another_edited_the_description_last(double, tracker):
    seen = [tracker.fetch([2])[2].edited_by_other]
    for login in ("bob", "rita", "tidy[bot]", "ghost"):
        double.edit(2, body="Reworded", login=login)
        seen.append(tracker.fetch([2])[2].edited_by_other)
    assert seen == [False, True, False, True, True]
