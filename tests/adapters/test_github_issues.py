"""Issue JSON without a timeline, as dumps hold it."""

import json
import subprocess
import sys

import pytest

from adapters.github.fields import is_pull_request
from adapters.github.issues import MalformedIssue, read_issue
from adapters.tracker import Record
from models.domain.events import Assigned, Commented, Resolved
from models.domain.reports import UNDATED, Person, Report
from tests.shared import shared

FILED, CLOSED = 1_577_836_800, 1_577_923_200
BARE = {"number": 5, "created_at": "2020-01-01T00:00:00Z"}
DONE = {**BARE, "state": "closed", "closed_at": "2020-01-02T00:00:00Z", "assignees": [{"id": 7, "login": "ann"}]}


def read_sample(name):
    return read_issue(json.loads(shared(f"samples/github/{name}.json").read_text(encoding="utf-8")))


def test_only_number_and_time_are_required():
    nulls = dict.fromkeys(["title", "body", "user", "labels", "assignee", "assignees", "state", "comments", "html_url"])
    assert read_issue(BARE) == read_issue({**BARE, **nulls}) == Record(Report(5, FILED, ""))


@pytest.mark.parametrize("change", [{"number": None}, {"created_at": None}, {"created_at": "hunter2"}, {"labels": [3]}])
def test_malformed_issues_raise_without_quoting_them(change):
    with pytest.raises(MalformedIssue) as caught:
        read_issue({**BARE, **change})
    assert "hunter2" not in str(caught.value)
    assert caught.value.__context__ is None


def test_an_undated_assignment_counts_from_the_close():
    assert read_issue(DONE).changes == (Assigned(CLOSED, 5, "7"), Resolved(CLOSED, 5, "fixed"))


def test_an_assignment_with_no_date_at_all_is_never_known():
    assert read_issue({**BARE, "assignee": {"login": "ann"}}).changes == (Assigned(UNDATED, 5, "ann"),)


@pytest.mark.parametrize(
    ("label", "resolution"),
    [("Resolution: Duplicate", "duplicate"), ("wontfix", "other"), ("possible duplicate", "fixed"), ("bug", "fixed")],
)
def test_labels_stand_in_for_a_reason(label, resolution):
    assert read_issue({**DONE, "labels": [label]}).changes[-1].resolution == resolution


def test_undated_labels_count_as_filed_only_on_an_untouched_issue():
    labelled = {**BARE, "labels": [{"name": "bug"}]}
    assert read_issue({**labelled, "updated_at": "2020-01-01T00:00:01Z"}).report.labels == ("bug",)
    assert read_issue({**labelled, "updated_at": "2020-01-02T00:00:00Z"}).report.labels == ()


def test_half_a_surrogate_pair_is_replaced():
    assert read_issue({**BARE, "body": "a\ud83db"}).report.body == "a?b"


def test_the_gh_command_gives_the_same_meaning():
    claim = {"author": {"login": "max"}, "authorAssociation": "OWNER", "createdAt": "2020-01-01T23:59:00Z"}
    record = read_issue(
        {
            "number": 5,
            "createdAt": "2020-01-01T00:00:00Z",
            "closedAt": "2020-01-02T00:00:00Z",
            "state": "CLOSED",
            "author": {"id": "U_x", "login": "rita", "name": "Rita"},
            "comments": [{**claim, "body": "dup of https://github.com/acme/widget/issues/2"}],
            "url": "https://github.com/acme/widget/issues/5",
        }
    )
    assert record.changes == (
        Commented(CLOSED - 60, 5, "max", "dup of https://github.com/acme/widget/issues/2"),
        Resolved(CLOSED, 5, "duplicate", duplicate_of=2),
    )
    assert set(record.people) == {Person("rita", "rita", "Rita"), Person("max", "max")}


def test_pull_requests_are_recognised_in_both_forms():
    assert is_pull_request({"pull_request": {}})
    assert is_pull_request({"url": "https://github.com/acme/widget/pull/5"})
    assert not is_pull_request({"pull_request": None, "url": "https://github.com/acme/pull/issues/5"})


def test_reading_issues_imports_no_network_library():
    code = "import sys, adapters.github.issues; print({'github', 'requests'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("name", ["issue_ghost_user", "ghcli_ghost_author"])
def test_deleted_accounts_are_nobody(name):
    record = read_sample(name)
    assert (record.report.reporter, record.people) == (None, ())


@pytest.mark.parametrize(
    "name", ["issue_closed_without_closed_at", "issue_null_body", "issue_nul_in_body", "issue_transferred_away"]
)
def test_real_oddities_read_as_closed_without_a_fix(name):
    record = read_sample(name)
    [change] = record.changes
    assert change.resolution == "other"
    assert record.report.created_at < change.at < UNDATED


@pytest.mark.parametrize("name", ["issue_many_assignees", "ghcli_normal"])
def test_real_assigned_issues_have_one_owner(name):
    record = read_sample(name)
    assigned, resolved = (change for change in record.changes if not isinstance(change, Commented))
    assert assigned.assignee in {person.key for person in record.people}
    assert resolved.resolution == "fixed"
