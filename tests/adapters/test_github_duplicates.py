"""Duplicates that only a command, a label or a private member's comment shows, on the tracker and in dumps."""

import json

import pytest

from adapters.github.issues import read_issue
from tests.doubles import github_fixtures
from tests.harness import read_lines, triagist

double, tracker = github_fixtures.double, github_fixtures.tracker

DONE = {
    "number": 9,
    "title": "Export hangs",
    "url": "https://api.github.com/repos/acme/widget/issues/9",
    "created_at": "2020-01-01T00:00:00Z",
    "state": "closed",
    "state_reason": "completed",
    "closed_at": "2020-01-02T00:00:00Z",
    "assignees": [{"login": "ann"}],
}


def say(text, login="pat", role="NONE", at="2020-01-01T23:58:00Z"):
    return {"user": {"login": login}, "author_association": role, "created_at": at, "body": text}


def resolve(**fields):
    resolved = read_issue(DONE | fields).resolution
    return resolved.resolution, resolved.duplicate_of


@pytest.mark.parametrize(
    "label",
    [
        *("duplicate", "Resolution-Duplicate", "resolution_duplicate", "ResolutionDuplicate", "Resolution: Duplicate"),
        *("*duplicate", "r/duplicate", "R-duplicate", "triage/duplicate", "[Status] Duplicate", "closed as duplicate"),
        *("dupe", "dup", "Duplicated", "duplicate issue", "👯 duplicate", "duplicate :repeat:", "status::duplicate"),
        *("Closed - Duplicate", "resolved-duplicate", "6. duplicate", "acme: duplicate", "Issue-Duplicate"),
    ],
)
def test_labels_that_mean_a_duplicate(label):
    assert resolve(labels=[label]) == ("duplicate", None)


@pytest.mark.parametrize(
    "label",
    [
        *("not a duplicate", "not-duplicate", "possible duplicate", "Resolution-Possible-Duplicate", "duplicate?"),
        *("status: maybe duplicate", "potential-duplicate", "non-duplicate", "possible: duplicate", "has duplicate"),
        *("duplicate-candidate", "needs-duplicate-check", "duplicate code", "area: duplicate", "dedupe", "duplex"),
        *("Resolution-Fix-Committed", "invalid-cast", "Area-Duplicate-Tab", "status:possible:duplicate"),
    ],
)
def test_labels_that_do_not(label):
    assert resolve(labels=[label]) == ("fixed", None)


@pytest.mark.parametrize(
    "label", ["Resolution-Won't-Fix", "Resolution-By-Design", "*as-designed", "status: can’t reproduce", "not a bug"]
)
def test_labels_that_decline_are_spelt_as_freely(label):
    assert resolve(labels=[label]) == ("other", None)


@pytest.mark.parametrize("role", ["NONE", "CONTRIBUTOR"])
@pytest.mark.parametrize(
    ("login", "closer", "expected"),
    [
        ("ann", {"login": "max"}, ("duplicate", 4)),
        ("pat", {"login": "pat"}, ("duplicate", 4)),
        ("pat", {"login": "policy[bot]"}, ("duplicate", 4)),
        ("pat", None, ("duplicate", 4)),
        ("pat", {"login": "max"}, ("fixed", None)),
    ],
    ids=["assignee", "closer", "a bot closes", "closer unknown", "outsider"],
)
def test_a_claim_counts_without_a_shown_role(role, login, closer, expected):
    assert resolve(comments=[say("/dup #4", login, role)], closed_by=closer) == expected


def test_a_claim_just_after_a_close_as_a_duplicate_names_the_original():
    late = say("Dup of #4", at="2020-01-02T00:01:00Z")
    assert resolve(comments=[late], closed_by={"login": "max"}, state_reason="duplicate") == ("duplicate", 4)


def test_a_bare_command_keeps_an_original_that_was_named():
    assert resolve(comments=[say("/duplicate")]) == ("duplicate", None)
    assert resolve(comments=[say("Dup of #4"), say("/duplicate")]) == ("duplicate", 4)


@pytest.mark.parametrize(
    ("evidence", "resolution"), [("assignable", "duplicate"), ("labels", "duplicate"), (None, "fixed")]
)
def test_a_private_member_is_known_by_what_they_can_do(double, tracker, evidence, resolution):
    original, id = double.file("One"), double.file("Two", assignees=["ann"])
    if evidence != "assignable":
        double.disable("pat")
    if evidence == "labels":
        double.label(id, "export", login="pat")
    double.comment(id, f"/duplicate #{original}", "pat")
    double.close(id, "completed")
    assert tracker.fetch([id])[id].resolution.resolution == resolution


def test_a_closing_change_outweighs_a_claim_without_a_shown_role(double, tracker):
    id = double.file("One")
    double.comment(id, "/dup #77", "pat")
    double.fix(id, "ann")
    assert tracker.fetch([id])[id].resolution.resolution == "fixed"


def test_a_dump_of_listings_is_read_alike(tmp_path):
    original = {"number": 4, "title": "Export stalls", "url": DONE["url"][:-1] + "4", "created_at": DONE["created_at"]}
    comment = say("Thanks! /dupe 4") | {"id": 1, "issue_url": DONE["url"]}
    (tmp_path / "issues.json").write_text(json.dumps([original | {"state": "open"}, DONE, comment]))
    result = triagist("convert", "issues.json", "--out", "history.jsonl", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert [(row["resolution"], row["duplicate_of"]) for row in read_lines(tmp_path / "history.jsonl")] == [
        (None, None),
        ("duplicate", 4),
    ]
