"""Files as trackers really write them."""

from zoneinfo import ZoneInfo

import pytest

from adapters.dumps.source import DumpError
from tests.adapters.dumps import read
from tests.shared import history, shared

PACIFIC = ZoneInfo("America/Los_Angeles")
COMMON = ("created_at", "title", "product", "component", "reporter", "assignee", "resolution")


def sample(name):
    return shared(f"samples/{name}")


@pytest.mark.parametrize(
    ("name", "zone"),
    [
        *((name, None) for name in ("show_bug_logged_in.xml", "show_bug_privileged.xml", "rest_bugs_privileged.json")),
        *((f"buglist_{name}.csv", PACIFIC) for name in ("columns", "columns_human", "semicolon", "semicolon_human")),
        ("buglist_user_timezone_tokyo.csv", ZoneInfo("Asia/Tokyo")),
    ],
)
def test_every_form_of_one_bugzilla_agrees(name, zone):
    found, expected = read(sample(f"bugzilla-5.2/{name}"), zone=zone)[0], read(sample("bugzilla-5.2/rest_bugs.json"))[0]
    assert {id: [row[key] for key in COMMON] for id, row in found.items()} == {
        id: [row[key] for key in COMMON] for id, row in expected.items()
    }


def test_comments_and_history_join_their_bugs_from_other_files():
    rows, findings = read(*(sample(f"bugzilla-5.2/rest_{part}.json") for part in ("history", "bugs", "comments")))
    described, _ = read(sample("bugzilla-5.2/show_bug_privileged.xml"))
    assert {id: row["body"] for id, row in rows.items()} == {id: row["body"] for id, row in described.items()}
    assert rows[12]["body"] == ""
    assert (rows[2]["assigned_at"], rows[2]["fixer"]) == ("2026-12-31T23:01:40Z", "alice@example.org")
    assert rows[8]["title"] != described[8]["title"]
    assert (rows[5]["duplicate_of"], described[16]["duplicate_of"], findings.lacks["history"]) == (4, None, 0)


def test_xml_and_rest_have_the_same_comments_and_none_that_is_private():
    xml, _ = read(sample("bugzilla-5.2/show_bug_privileged.xml"))
    rest, findings = read(*(sample(f"bugzilla-5.2/rest_{part}.json") for part in ("history", "bugs", "comments")))
    xml[14]["comments"][0]["body"] = rest[14]["comments"][0]["body"]  # it has characters that XML forbids
    assert {id: row.get("comments") for id, row in xml.items()} == {id: row.get("comments") for id, row in rest.items()}
    assert findings.comments and findings.changes and "CONFIDENTIAL" not in str([xml, rest])


@pytest.mark.parametrize(
    ("name", "count", "id", "expected"),
    [
        ("bugzilla-other/bugzilla-single-3.2.xml", 1, 3000, {"created_at": "2007-10-19T18:26:00Z"}),
        ("bugzilla-other/bugzilla-multi-4.2.xml", 5, 17, {"resolution": "fixed", "component": "General"}),
        ("bugzilla-other/bugzilla-fragment.xml", 1, 3936, {"duplicate_of": 3937, "closed_at": "2010-08-02T15:16:39Z"}),
        ("bugzilla-other/bugbug-bugs.jsonl", 10, 1049816, {"assignee": None, "fixer": "user70@example.org"}),
        ("github", 8, 7302, {"body": "", "reporter": "user116"}),
        ("jira/jira-all-fields.csv", 5, "SCRUM-5", {"created_at": "2025-10-25T12:53:00Z", "resolution": "fixed"}),
        (
            "jira/jira-current-fields.csv",
            20,
            13404344,
            {"closed_at": "2022-07-20T20:51:00Z", "resolution": "duplicate"},
        ),
    ],
)
def test_other_trackers(name, count, id, expected):
    rows, _ = read(sample(name))
    assert (len(rows), {key: rows[id][key] for key in expected}) == (count, expected)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("bugzilla-5.2/buglist_default_human.csv", "line 1: no column gives the filing date.*columnlist=.*opendate"),
        ("jira/jira-semicolon.csv", "no column gives the id.*all fields"),
        (
            "bugzilla-other/bugzilla-notfound-3.2.xml",
            "no reports in it; skipped bugs that the export could not read: 1",
        ),
    ],
)
def test_what_is_missing_is_named(name, expected):
    with pytest.raises(DumpError, match=expected):
        read(sample(name))


@pytest.mark.parametrize("name", ["cython", "golang", "qooxdoo", "xamarin"])
def test_a_real_history_comes_back_as_it_went_in(name):
    rows, expected = read(shared(f"histories/{name}.jsonl.gz"))[0], history(name)
    assert list(rows) == [row["id"] for row in expected]
    for row in expected:
        assert rows[row["id"]] | {"assigned_at": None, "closed_at": None} == row | {
            "assigned_at": None,
            "closed_at": None,
        }
