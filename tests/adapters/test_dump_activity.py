"""Comments, changes and merged changes, in the trackers' own formats and from the demo's tracker."""

import pytest

from adapters.dumps.dump import Dump
from adapters.dumps.history import to_fields
from adapters.dumps.source import DumpError
from adapters.synthetic.tracker import SyntheticTracker
from models.domain.events import Assigned, Commented, Labelled, Merged, Moved, Resolved
from tests.adapters.dumps import CLOSED, FILED, as_json, read, save

AT, T = "2024-03-01T00:00:00Z", 1709251200
ANN, BO = {"login": "ann", "id": 1}, {"login": "bo", "id": 2}
ISSUE = {"number": 7, "title": "Cold", "created_at": FILED, "updated_at": CLOSED, "state": "open", "user": ANN}
COMMENT = {"id": 5, "issue_url": "repos/a/b/issues/7", "created_at": AT, "user": BO, "body": "Here too"}
SAID = [{"at": AT, "author": "bo", "body": "Here too"}]


def change(field, old, new):
    return {"at": AT, "by": "bo", "field": field, "old": old, "new": new}


def test_a_bugs_public_comments_and_history_survive_conversion(tmp_path):
    bug = {"id": 7, "creation_time": FILED, "summary": "Cold", "product": "Hob", "component": "Knob", "creator": "ann"}
    reply = {"creation_time": AT, "creator": "bo", "text": "Here too"}
    bug["comments"] = [{"text": "First"}, reply, reply | {"text": "Secret", "is_private": True}]
    changes = [{"field_name": "component", "removed": "Door", "added": "Knob"}]
    bug["history"] = [{"when": AT, "who": "bo", "changes": changes}]
    row = read(path := save(tmp_path, as_json(bug)))[0][7]
    assert (row["component"], row["comments"], row["changes"]) == ("Door", SAID, [change("component", "Door", "Knob")])
    assert next(Dump([save(tmp_path, as_json(row), "again")]).records()).changes == next(Dump([path]).records()).changes


def test_githubs_listings_join_their_issues(tmp_path):
    event = {"issue": {"number": 7, "title": "Cold"}, "created_at": AT, "actor": BO}
    events = [event | {"id": 2, "event": "assigned", "actor": ANN, "assignee": ANN, "assigner": BO}]
    events += [event | {"id": 1, "event": "labeled", "label": {"name": "ui"}}, event | {"id": 3, "event": "pinned"}]
    save(tmp_path, as_json(COMMENT, COMMENT, COMMENT | {"issue_url": "issues/8"}, *events), "a")
    save(tmp_path, as_json(ISSUE | {"labels": ["ui", "bug"], "assignees": [ANN], "comments": 1}), "b")
    rows, findings = read(tmp_path)
    assert (rows[7]["labels"], rows[7]["assigned_at"], rows[7]["comments"]) == (["bug"], AT, SAID)
    assert rows[7]["changes"] == [change("labels", None, "ui"), change("assignee", None, "ann")]
    assert (findings.lacks["history"], findings.skipped.total()) == (0, 2)
    with pytest.raises(DumpError, match="line 1: 'soon' is not a whole date"):
        read(save(tmp_path, as_json(ISSUE, COMMENT | {"created_at": "soon"})))


def test_the_github_cli_lists_comments_within_an_issue(tmp_path):
    comments = [{"createdAt": AT, "author": {"login": "bo"}, "body": "Here too"}]
    assert read(save(tmp_path, as_json(ISSUE | {"comments": comments})))[0][7]["comments"] == SAID


@pytest.mark.parametrize(
    "form",
    [
        lambda at: {"user": BO, "pull_request": {"merged_at": at}},
        lambda at: {"user": BO, "merged_at": at, "html_url": "a/b/pull/8"},
        lambda at: {"author": BO, "mergedAt": at},
    ],
)
def test_merged_pull_requests_keep_their_numbers(form, tmp_path):
    pulls = ({"number": number, "title": "Mend"} | form(at) for number, at in ((8, AT), (9, None)))
    _, page = (dump := Dump([save(tmp_path, as_json(ISSUE, *pulls))])).scan(None)
    assert (page.merged, page.people[0].login) == ((Merged(T, "8", "2", "Mend"),), "bo")
    assert +dump.findings.skipped == {"pull requests": 1}


@pytest.mark.parametrize("form", [{"merge_commit_sha": "9f31c0aa77"}, {"mergeCommit": {"oid": "9f31c0aa77"}}])
def test_a_merged_pull_request_keeps_its_commit(form, tmp_path):
    pull = {"number": 8, "title": "Mend", "merged_at": AT} | form
    _, page = Dump([save(tmp_path, as_json(ISSUE, pull))]).scan(None)
    assert page.merged[0].commit == "9f31c0aa77"


def test_jiras_comments_name_their_authors_by_account(tmp_path):
    table = f"""Issue key,Summary,Created,Reporter,Reporter Id,Comment,Comment
A-1,Cold,{FILED},ann,1:a,01/Mar/24 12:00 AM;2:b;Here too,Just; some; text
A-2,Hot,{FILED},bo,2:b,01/Mar/24 12:00 AM;3:c;One; two,
"""
    rows, findings = read(save(tmp_path, table))
    assert (rows["A-1"]["comments"], findings.skipped.total()) == (SAID, 1)
    assert rows["A-2"]["comments"] == [{"at": AT, "author": "3:c", "body": "One; two"}]


def test_the_demos_tracker_supplies_every_kind_with_its_actor():
    tracker = SyntheticTracker(1, past=100)
    [page] = tracker.scan(None)
    kinds = {type(each) for record in page.records for each in record.changes}
    assert kinds == {Assigned, Commented, Labelled, Moved, Resolved}
    for record in page.records:
        assert [each.at for each in record.changes] == sorted(each.at for each in record.changes)
        assert {each.by for each in record.changes if each.by} <= {person.key for person in record.people}
    assert {each.by for each in page.merged} == {person.key for person in page.people}
    assert 0 < len(page.merged) < sum(to_fields(record)["resolution"] == "fixed" for record in page.records)
    assert not next(tracker.scan(page.cursor)).merged
