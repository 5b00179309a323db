"""Other trackers' exports and research data sets, as tables and as JSON."""

import json
from zoneinfo import ZoneInfo

import pytest

from adapters.dumps.source import DumpError
from tests.adapters.dumps import BASE, CLOSED, FILED, as_csv, as_json, read, save

FIXED = BASE | {"reporter": "rae", "assignee": "abe", "resolution": "fixed", "closed_at": CLOSED}


either = pytest.mark.parametrize("form", [as_csv, as_json])


def check(tmp_path, text, expected, **options):
    [row] = read(save(tmp_path, text), **options)[0].values()
    assert {key: row[key] for key in expected} == expected


TABLES = {
    "gitlab": "ID,IID,Title,State,Author,Author Username,Assignee,Assignee Username,Confidential,Created At (UTC),"
    'Closed At (UTC)\n9001,7,Oven is cold,Closed,Rae R,rae,"Abe A, Bo B","abe, bo",No,{0},{1}',
    "redmine": "#,Tracker,Status,Subject,Author,Assignee,Start date,Created,Closed,Private\n"
    "7,Bug,Closed,Oven is cold,rae,abe,2020-01-01,{0},{1},No",
    "trac": "ticket,summary,status,owner,resolution,time,changetime,_reporter\n"
    "7,Oven is cold,closed,abe,fixed,1708200600000000,1710921600000000,rae",
    "youtrack": "Issue Id,Summary,Reporter,Created,Resolved,State,Assignee\n7,Oven is cold,rae,{0},{1},Fixed,abe",
    "azure": "ID,Work Item Type,Title,Assigned To,State,Created By,Created Date,Resolved Date,Closed Date\n"
    "7,Bug,Oven is cold,abe,Done,rae,{0},,{1}",
    "mantis": "Id,Reporter,Assigned To,Date Submitted,View Status,Updated,Summary,Status,Resolution\n"
    "0000007,rae,abe,{0},public,{1},Oven is cold,resolved,fixed",
    "linear": "ID,Title,Status,Creator,Assignee,Created,Completed,Canceled\n7,Oven is cold,Done,rae,abe,"
    "Sat Feb 17 2024 21:10:00 GMT+0100 (Central European Standard Time),{1},",
    "github": "owner,repo,id,number,title,user.login,assignees,state,createdAt,closedAt\n"
    'acme,oven,9001,7,Oven is cold,rae,"abe;bo",CLOSED,{0},{1}',
    "data frame": "id,issue_number,issue_title,user,assignee,assignees,closed,created_at,closed_at\n"
    """0,7,Oven is cold,"{{'id': 3, 'login': 'rae'}}",,"['abe' 'bo']",True,{0},{1}""",
    "pygithub": "number,title,user,assignees,created_at,closed_at\n"
    '7,Oven is cold,"NamedUser(login=""rae"")","[NamedUser(login=""abe"")]",{0},{1}',
    "research": "id,bug_id,short_desc,reporter_name,assigned_to_email,bug_status,creation_ts,delta_ts\n"
    "1,7,Oven is cold,rae,abe,RESOLVED FIXED,2024-02-17 20:10:00 +0000 UTC,{1}",
}


@pytest.mark.parametrize("name", TABLES)
def test_a_trackers_table_needs_no_options(name, tmp_path):
    check(tmp_path, TABLES[name].format(FILED, CLOSED), FIXED)


RAE, ABE = {"id": 3, "name": "Rae R", "username": "rae"}, {"id": 4, "name": "Abe A", "username": "abe"}
ENDED = {"title": "Oven is cold", "state": "closed", "created_at": FILED, "closed_at": CLOSED, "description": "Brr"}
OBJECTS = {
    "gitlab": [ENDED | {"id": 9001, "iid": 7, "author": RAE, "assignee": None, "assignees": [ABE, RAE]}],
    "flat": [ENDED | {"id": 7, "author": "rae", "owner": "abe", "comments": 4}],
    "flat github": [ENDED | {"id": 9001, "number": 7, "user": "rae", "assignees": ["abe"], "issue_url": "x"}],
    "graphql": {"nodes": [ENDED | {"number": 7, "author": {"login": "rae"}, "assignees": {"nodes": [ABE]}}]},
    "redmine": {
        "issues": [
            {"id": 7, "subject": "Oven is cold", "description": "Brr", "status": {"id": 5, "name": "Closed"}}
            | {"author": {"id": 3, "name": "rae"}, "assigned_to": {"id": 4, "name": "abe"}, "is_private": False}
            | {"created_on": FILED, "closed_on": CLOSED}
        ]
    },
    "youtrack": [
        {"id": "2-9", "idReadable": 7, "summary": "Oven is cold", "description": "Brr", "reporter": {"login": "rae"}}
        | {"created": 1708200600000, "resolved": 1710921600000, "visibility": {"$type": "UnlimitedVisibility"}}
        | {"customFields": [{"name": "Assignee", "value": ABE}, {"name": "State", "value": {"name": "Fixed"}}]}
    ],
    "azure": {
        "count": 1,
        "value": [
            {
                "id": 7,
                "fields": {"System.Title": "Oven is cold", "System.Description": "Brr", "System.State": "Closed"}
                | {"System.CreatedBy": {"displayName": "Rae R", "uniqueName": "rae"}, "System.AssignedTo": ABE}
                | {"System.CreatedDate": FILED, "Microsoft.VSTS.Common.ClosedDate": CLOSED},
            }
        ],
    },
}


@pytest.mark.parametrize("name", OBJECTS)
def test_a_trackers_json_needs_no_options(name, tmp_path):
    check(tmp_path, json.dumps(OBJECTS[name]), FIXED | {"body": "Brr"})


def test_a_nested_key_can_be_named_and_some_objects_may_lack_it(tmp_path):
    path = save(tmp_path, as_json(BASE, BASE | {"id": 8, "dev": {"nick": "abe"}}))
    assert [row["assignee"] for row in read(path, columns={"assignee": "dev.nick"})[0].values()] == [None, "abe"]
    with pytest.raises(DumpError, match="no report has the key 'deb'"):
        read(path, columns={"assignee": "deb"})
    with pytest.raises(DumpError, match="line 1: assignee: an object with the keys 'nick' has no name"):
        read(path, columns={"assignee": "dev"})


def test_jiras_json_is_refused_with_the_way_out(tmp_path):
    with pytest.raises(DumpError, match=r"Jira.*CSV"):
        read(save(tmp_path, json.dumps({"issues": [{"id": "1", "key": "A-1", "fields": {"summary": "One"}}]})))


@either
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"state": "closed", "assignee": ""}, "other"),
        ({"closed_at": CLOSED, "assignee": ""}, "other"),
        ({"closed_at": CLOSED, "assignee": "abe"}, "fixed"),
        ({"closed_at": CLOSED, "assignee": "tidy[bot]"}, "other"),
        ({"closed_at": "0001-01-01T00:00:00Z", "assignee": "abe"}, None),
        ({"closed_at": CLOSED, "assignee": "abe", "state": "reopened"}, None),
        ({"closed": "false", "assignee": "abe"}, None),
        ({"closed": "true", "assignee": "abe"}, "fixed"),
        ({"state": "closed", "state_reason": "not_planned", "assignee": "abe"}, "other"),
        ({"state": "closed", "labels": "ui, type: duplicate", "assignee": "abe"}, "duplicate"),
        ({"status": "Won't fix", "assignee": "abe"}, "other"),
        ({"status": "Closed (fixed)"}, "fixed"),
        ({"status": "Live", "Status Category": "Done"}, "fixed"),
        ({"status": "assigned", "resolution": "open", "assignee": "abe"}, None),
        ({"status": "closed", "resolution": "", "assignee": "abe"}, "fixed"),
        ({"status": "CLOSED", "resolution": "ERRATA"}, "fixed"),
        ({"status": "Closed", "Related issues": "Related to #2, Is duplicate of #3"}, "duplicate"),
        ({"status": "Closed", "Related issues": "Has duplicate #9"}, "other"),
    ],
)
def test_how_a_report_ended(form, cells, expected, tmp_path):
    check(tmp_path, form(BASE | cells), {"resolution": expected})


@either
@pytest.mark.parametrize(
    ("heading", "public", "private"),
    [
        ("Confidential", "No", "Yes"),
        ("is_private", False, True),
        ("Private", "", "1"),
        ("isPublic", True, False),
        ("Public", "x", ""),
        ("Not public", "no", "yes"),
        ("View Status", "public", "private"),
        ("Visibility", "Public", "Internal"),
        ("Security Level", "Public", "Staff"),
        ("Custom field (Confidential)", "Not confidential", "Confidential"),
        ("Privé", "Non", "Oui"),
    ],
)
@pytest.mark.parametrize("named", [False, True])
def test_only_public_rows_are_read(form, heading, public, private, named, tmp_path):
    rows = BASE | {heading: public, "duplicate_of": 8}, BASE | {"id": 8, heading: private, "duplicate_of": None}
    found, findings = read(save(tmp_path, form(*rows)), columns={"restricted": heading} if named else {})
    assert (list(found), findings.skipped["restricted reports"]) == ([7], 1)
    assert (found[7]["resolution"], found[7]["duplicate_of"]) == ("duplicate", None)


@pytest.mark.parametrize(("heading", "value"), [("Confidential", "maybe"), ("Visibility", "yes")])
def test_a_mark_that_could_mean_either_is_refused(heading, value, tmp_path):
    path = save(tmp_path, as_csv(BASE | {heading: value}))
    with pytest.raises(DumpError, match=f"line 2: '{value}' under '{heading}' does not say whether"):
        read(path)
    assert list(read(path, columns={"restricted": ""})[0]) == [7]


@either
def test_an_account_number_is_the_same_with_a_decimal_point(form, tmp_path):
    check(tmp_path, form(BASE | {"author_id": 34, "assignee_id": 34.0}), {"reporter": "34", "assignee": "34"})


def test_pull_requests_in_a_table_are_skipped(tmp_path):
    rows = BASE | {"url": "https://example.org/a/b/issues/7"}, BASE | {"id": 8, "url": "https://example.org/a/b/pull/8"}
    assert list(read(save(tmp_path, as_csv(*rows)))[0]) == [7]


@pytest.mark.parametrize("count", [5_000, 60_000])
def test_a_header_may_be_very_wide(count, tmp_path):
    spare = {f"Custom field (Spare {place})": "" for place in range(count)}
    row = {"Issue key": "A-1", "Summary": "One", **spare, "Created": FILED, "Assignee": "abe"}
    check(tmp_path, as_csv(row), {"id": "A-1", "created_at": FILED, "assignee": "abe"})


def test_a_heading_that_says_utc_outweighs_the_option(tmp_path):
    text = "id,title,Created At (UTC)\n7,One,2024-02-17 20:10"
    check(tmp_path, text, {"created_at": FILED}, zone=ZoneInfo("Asia/Tokyo"))


@pytest.mark.parametrize(
    ("spelt", "expected"),
    [
        *(
            (spelt, FILED)
            for spelt in (
                *("17/févr./24 8:10 PM", "17-fev-2024 20:10", "17 de febrero de 2024, 8:10 p. m.", "17/фев/24 20:10"),
                *("17 февраля 2024 г. 20:10", "Samstag, 17. Februar 2024 um 21:10 CET", "17/Şub/24 8:10 ÖS"),
                *("17/二月/24 8:10 下午", "17/2월/24 오후 8:10", "2024年2月17日 20:10", "17/lut/24 15:10 -0500"),
            )
        ),
        ("05/Mrz/24 08:00", "2024-03-05T08:00:00Z"),
        ("05/Mär/24 08:00", "2024-03-05T08:00:00Z"),
        ("05/juil./24 08:00", "2024-07-05T08:00:00Z"),
        ("mar., 2 ene 2024 08:00", "2024-01-02T08:00:00Z"),
    ],
)
def test_months_in_other_languages(spelt, expected, tmp_path):
    check(tmp_path, as_csv(BASE | {"created_at": spelt}), {"created_at": expected})


def test_a_month_that_languages_disagree_on_is_told_by_the_other_dates(tmp_path):
    july = BASE | {"created_at": "05/lip/24"}
    with pytest.raises(DumpError, match="differs between languages"):
        read(save(tmp_path, as_csv(july)))
    rows, _ = read(save(tmp_path, as_csv(july, BASE | {"id": 8, "created_at": "05/paź/24"})))
    assert [row["created_at"][:7] for row in rows.values()] == ["2024-07", "2024-10"]


@pytest.mark.parametrize(
    "text",
    [
        "bug_id,short_desc,opendate,assigned_to,resolution\n7,One,{0},abe,{1}",
        "<bug><bug_id>7</bug_id><creation_ts>{0}</creation_ts><resolution>{1}</resolution></bug>",
        '{{"bugs": [{{"id": 7, "summary": "One", "creation_time": "{0}", "resolution": "{1}"}}]}}',
    ],
)
@pytest.mark.parametrize(
    ("word", "own", "expected"),
    [
        ("CURRENTRELEASE", {}, "fixed"),
        ("CODE_FIX", {}, "fixed"),
        ("MENDED", {}, "other"),
        ("MENDED", {"mended": "fixed"}, "fixed"),
        ("TWIN", {"Twin": "duplicate"}, "duplicate"),
        ("ERRATA", {"ERRATA": "other"}, "other"),
    ],
)
def test_a_sites_own_resolutions_in_every_format(text, word, own, expected, tmp_path):
    rows, findings = read(save(tmp_path, text.format(FILED, word)), resolutions=own)
    assert (rows[7]["resolution"], findings.words) == (expected, {(word, expected): 1})
