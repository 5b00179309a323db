"""A read names each part of a file that it left out."""

import json

import pytest

from tests.adapters.dumps import BASE, CLOSED, FILED, as_csv, as_json, read, save

NOTES = [{"issue": 7, "content": "Here too"}, {"issue": 7, "content": "Mended"}]
ISSUE = {"number": 7, "title": "One", "created_at": FILED, "state": "open", "labels": [{"name": "ui"}]}
BUG = f"<bug><bug_id>7</bug_id><creation_ts>{FILED}</creation_ts><attachment/></bug>"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            json.dumps({"comments": NOTES, "issues": [BASE], "logs": [1], "total": 1, "x": []}),
            {"comments": 2, "logs": 1},
        ),
        (json.dumps({"issues": [BASE], "comments": {"7": NOTES}}), {"comments": 1}),
        (as_json({"id": 7, "subject": "One", "created_on": FILED, "journals": NOTES}), {"journals": 2}),
        (as_json(BASE | {"replies": NOTES, "mood": "calm", "private": False}), {"replies": 2, "mood": 1}),
        (as_json(ISSUE | {"comments_data": NOTES, "assignees": [{"login": "abe"}]}), {"comments_data": 2}),
        (f"<bugzilla>{BUG}<comments/></bugzilla>", {"attachment": 1, "comments": 1}),
    ],
)
def test_unread_parts_are_counted(text, expected, tmp_path):
    rows, findings = read(save(tmp_path, text))
    assert (list(rows), findings.unread) == ([7], expected)


def test_rows_above_the_header_are_counted(tmp_path):
    assert read(save(tmp_path, f"Our bugs\n\n{as_csv(BASE)}"))[1].skipped["rows above the header"] == 1


def test_gitlabs_project_export_gives_people_by_number(tmp_path):
    issue = {"iid": 7, "title": "One", "author_id": 3, "created_at": FILED, "closed_at": CLOSED, "state": "closed"}
    issue |= {"issue_assignees": [{"user_id": 4}], "label_links": [{"id": 9, "label": {"title": "ui"}}], "notes": NOTES}
    rows, findings = read(save(tmp_path, "\n".join(map(json.dumps, [issue, issue | {"iid": 8, "confidential": True}]))))
    expected = {"id": 7, "reporter": "3", "assignee": "4", "labels": ["ui"], "resolution": "fixed"}
    assert [{key: row[key] for key in expected} for row in rows.values()] == [expected]
    assert findings.unread == {"notes": 4}
