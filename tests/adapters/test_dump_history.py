"""The history file's comments and changes, and the file of merged changes beside it."""

import json

import pytest

from adapters.dumps.source import DumpError
from tests.adapters.dumps import read, save

AT = "2024-02-02T00:00:00Z"
LINE = {"id": 1, "title": "One", "created_at": "2024-02-01T15:04:00Z"}
COMMENT = {"at": AT, "author": None, "body": " Seen too\n"}
CHANGE = {"at": AT, "by": "ann", "field": "labels", "old": None, "new": "ui"}


def test_comments_and_changes_are_carried_only_where_they_are(tmp_path):
    lines = LINE | {"comments": [COMMENT | {"at": "2024-02-02 01:00+01:00"}], "changes": [CHANGE]}, LINE | {"id": 2}
    rows, _ = read(save(tmp_path, "\n".join(map(json.dumps, lines))))
    assert (rows[1]["comments"], rows[1]["changes"]) == ([COMMENT], [CHANGE])
    assert not rows[2].keys() & {"comments", "changes"}


@pytest.mark.parametrize(
    ("bad", "expected"),
    [
        ({"comments": "many"}, "comments should be a valid list"),
        ({"comments": ["Seen too"]}, r"comments\[1\] should be an object"),
        ({"comments": [COMMENT, {"body": "When?"}]}, r"comments\[2\].at is missing"),
        ({"changes": [CHANGE | {"at": "soon"}]}, r"changes\[1\].at: 'soon' is not a whole date"),
        ({"changes": [CHANGE | {"field": "mood"}]}, r"changes\[1\].field should be 'product'"),
    ],
)
def test_a_bad_one_is_named_with_its_line(bad, expected, tmp_path):
    with pytest.raises(DumpError, match=f"dump, line 2: {expected}"):
        read(save(tmp_path, f"{json.dumps(LINE)}\n{json.dumps(LINE | bad)}"))


@pytest.mark.parametrize("columns", [{}, {"id": "id"}])
def test_merged_changes_in_the_folder_are_passed_over(columns, tmp_path):
    save(tmp_path, json.dumps(LINE), "a.jsonl.gz")
    save(tmp_path, json.dumps({"merged_at": AT, "author": "ann", "title": "Mend", "body": ""}), "a.merged.jsonl.gz")
    rows, findings = read(tmp_path, columns=columns)
    assert (list(rows), +findings.skipped) == ([1], {"merged changes": 1})
