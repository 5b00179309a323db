"""The history file's comments and changes, and the file of merged changes beside it."""

import json

import pytest

from adapters.dumps.dump import Dump
from adapters.dumps.file_reader import Options
from adapters.dumps.source import DumpError
from models.domain.events import Commented, Labelled, Merged, Moved
from models.domain.reports import UNDATED, Person
from tests.adapters.dumps import read, save

AT, T = "2024-02-02T00:00:00Z", 1706832000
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
def test_merged_changes_in_the_folder_are_read(columns, tmp_path):
    save(tmp_path, json.dumps(LINE), "a.jsonl.gz")
    save(tmp_path, json.dumps({"merged_at": AT, "author": "ann", "title": "Mend", "sha": "1"}), "a.merged.jsonl.gz")
    reports, merges = Dump([tmp_path], Options(columns)).scan(None)
    assert (len(reports.records), merges.people) == (1, (Person("ann", "ann"),))
    assert merges.merged == (Merged(T, merges.merged[0].id, "ann", "Mend"),)


def test_merged_changes_alone_or_undated_are_refused_with_the_cause(tmp_path):
    change = {"author": "ann", "title": "Mend", "body": ""}
    with pytest.raises(DumpError, match="give the history too"):
        Dump([save(tmp_path, json.dumps(change | {"merged_at": AT}))])
    with pytest.raises(DumpError, match="merged_at"):
        Dump([save(tmp_path, json.dumps(change))])


def record_of(tmp_path, **fields):
    return next(Dump([save(tmp_path, json.dumps(LINE | fields))]).records())


def test_comments_and_changes_become_events(tmp_path):
    moves = [CHANGE | {"field": "product", "new": "Hob"}, CHANGE | {"field": "component", "new": "Knob"}]
    record = record_of(tmp_path, comments=[COMMENT], changes=[CHANGE | {"old": "new"}, *moves], labels=["new"])
    assert record.changes == (
        Commented(T, 1, None, " Seen too\n"),
        Labelled(T, 1, "new", False, "ann"),
        Labelled(T, 1, "ui", True, "ann"),
        Moved(T, 1, "Hob", "Knob", "ann"),
    )
    assert (record.component, record.labels, record.people) == ("Knob", ("ui",), (Person("ann", "ann"),))


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ({"assignee": "bo"}, [(T, "bo")]),
        ({"assignee": "cy", "assigned_at": "2024-02-01T20:00:00Z"}, [(T, "bo"), (T, "cy")]),
        ({"assignee": "cy", "closed_at": "2024-02-02T00:01:00Z", "resolution": None}, [(T, "bo"), (T + 60, "cy")]),
        ({"assignee": None}, [(T, "bo"), (UNDATED, None)]),
        ({"assignee": "bo", "assigned_at": LINE["created_at"]}, []),
    ],
)
def test_the_assignee_has_the_last_word(ending, expected, tmp_path):
    record = record_of(tmp_path, changes=[CHANGE | {"field": "assignee", "new": "bo"}], **ending)
    assert [(each.at, each.assignee) for each in record.changes] == expected
