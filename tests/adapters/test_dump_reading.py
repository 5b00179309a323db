"""Dumps as people save them, and as nobody should."""

import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adapters.dumps import source
from adapters.dumps.source import DumpError
from tests.adapters.dumps import read, save

TABLE = """Issue key,Summary,Created,Resolved,Resolution,Assignee,Labels,Labels,Outward issue link (Duplicate)
A-1,"Hangs; then ""dies"", too",2024-02-01 15:04,2024-03-13 00:00,Fixed,ann,ui,slow,
A-2,Again,2024-02-03 00:00,2024-02-04 00:00,Duplicate,,,,A-1
"""
XML = """<?xml version="1.0"?>
<!DOCTYPE bugzilla SYSTEM "http://127.0.0.1:1/bugzilla.dtd">
<bugzilla><bug><bug_id>7</bug_id><creation_ts>2024-02-01 10:04 EST</creation_ts>
<short_desc>Bell\x07&#7;&#x1B; &amp; book</short_desc><resolution>DUPLICATE</resolution>
<long_desc><thetext>First</thetext></long_desc>
<long_desc><bug_when>2024-02-02 00:00 +0000</bug_when>
<thetext>*** This bug has been marked as a duplicate of 3 ***</thetext></long_desc>
<attachment><delta_ts>never</delta_ts><data>QUJD</data></attachment></bug></bugzilla>
"""
ISSUE = {"number": 1, "title": "One", "created_at": "2024-02-01T15:04:00Z", "state": "open", "user": {"login": "a"}}
LINE = {"id": 1, "title": "One", "created_at": "2024-02-01T15:04:00Z", "assignee": "a", "resolution": "fixed"}


def dated(*spellings):
    text = TABLE
    for usual, spelt in zip(
        ("2024-02-01 15:04", "2024-03-13 00:00", "2024-02-03 00:00", "2024-02-04 00:00"), spellings, strict=True
    ):
        text = text.replace(usual, f'"{spelt}"')
    return text


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace(",", ";").replace('""; too', '"", too'),
        "\ufeffsep=\t\r\n" + TABLE.replace(",", "\t").replace('""\t too', '"", too').replace("\n", "\r\n"),
        "[Widget] bugs, exported 1 March\n\n" + TABLE.replace("\n", "\n,,,\n\n"),
        TABLE.partition("\n")[0].upper() + "\n" + TABLE.partition("\n")[2].replace("Fixed", " FIXED "),
        TABLE.replace("A-2", TABLE.partition("\n")[0] + "\nA-2"),
        dated("01/02/2024 15:04", "13/03/2024", "03/02/2024", "4/2/24"),
        dated("2/1/2024 3:04 PM", "3/13/2024", "2/3/2024", "2/4/24"),
        dated("01.02.2024 15:04", "13.03.2024", "3.2.2024", "04.02.24"),
        dated("01/Feb/24 3:04 PM", "13/Mar/24", "February 3, 2024", "Sun, 4 Feb 2024 02:00 GMT+2"),
        dated("45323.6277777778", "45364", "1706918400", "1707004800000"),
    ],
)
def test_a_table_reads_the_same_however_it_is_saved(text, tmp_path):
    clean, _ = read(save(tmp_path, TABLE))
    assert read(save(tmp_path, text, "other.gz"))[0] == clean
    assert [clean["A-1"][key] for key in ("title", "labels", "assignee")] == [
        'Hangs; then "dies", too',
        ["ui", "slow"],
        "ann",
    ]
    assert clean["A-2"]["duplicate_of"] == "A-1"


def test_an_ambiguous_date_needs_an_option(tmp_path):
    path = save(tmp_path, dated("01/02/2024", "01/03/2024", "03/02/2024", "04/02/2024"))
    with pytest.raises(DumpError, match=r"line 2: created_at: '01/02/2024' could be day or month first.*--day-first"):
        read(path)
    assert read(path, day_first=False)[0]["A-1"]["created_at"] == "2024-01-02T00:00:00Z"


@pytest.mark.parametrize("form", ["csv", "json"])
def test_any_table_reads_once_its_columns_are_named(form, tmp_path):
    rows = [{"nr": "1.0", "when": "2024-02-01", "what": "One", "dev": "ann", "root": "1"}]
    rows.append({"nr": "2", "when": "2024-02-02", "what": "Two", "dev": "", "root": "1.0"})
    text = json.dumps(rows) if form == "json" else "\n".join(map(",".join, [rows[0], *(row.values() for row in rows)]))
    columns = {"id": "NR", "created_at": "when", "title": "what", "assignee": "dev", "duplicate_of": "root"}
    found, findings = read(save(tmp_path, text), columns=columns)
    assert [(row["resolution"], row["duplicate_of"]) for row in found.values()] == [("fixed", None), ("duplicate", 1)]
    assert (findings.owned, findings.links, findings.lacks["any time"]) == (1, 1, 2)


def test_xml_with_control_characters_and_joined_files(tmp_path):
    rows, _ = read(save(tmp_path, XML + XML.replace(">7<", ">8<") + '<bug error="NotFound"><bug_id>9</bug_id></bug>'))
    expected = {"title": "Bell & book", "body": "First", "created_at": "2024-02-01T15:04:00Z", "duplicate_of": 3}
    assert list(rows) == [7, 8]
    assert rows[7] | expected | {"closed_at": "2024-02-02T00:00:00Z"} == rows[7]


def test_github_pages_back_to_back_and_a_folder_of_issues(tmp_path):
    later = ISSUE | {"title": "Renamed", "updated_at": "2024-03-01T00:00:00Z"}
    pages = [[later, ISSUE | {"number": 2, "pull_request": {}}], [], [ISSUE | {"number": 3}]]
    save(tmp_path, "".join(map(json.dumps, pages)), "all/a.json.gz")
    save(tmp_path, json.dumps(ISSUE, indent=2), "all/b.json")
    save(tmp_path, "# My export\n", "all/README.md")
    save(tmp_path, json.dumps([[ISSUE | {"number": 4}]]), "slurped")
    rows, findings = read(tmp_path / "all", tmp_path / "slurped")
    assert {id: row["title"] for id, row in rows.items()} == {1: "Renamed", 3: "One", 4: "One"}
    assert (+findings.skipped, len(findings.other_files)) == ({"pull requests": 1, "repeats of a report": 1}, 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TABLE.replace("2024-02-03 00:00", "March"), "line 3: created_at: 'March' is not a whole date"),
        (TABLE.replace("15:04", "15:04 IST"), "line 2: .*--timezone"),
        (TABLE.replace("Again", "Again, and again"), "line 3: the row has more cells"),
        (TABLE.replace("Again", '"Again'), "line 3: the row's quotes"),
        (TABLE + "A-1,Other,2020-01-01\n", "line 4: another report.*has the id A-1"),
        (XML[:-30], "line 8: not valid XML"),
        ("<!DOCTYPE html><html>Log in</html>", "is a web page"),
        (f"{json.dumps(LINE)}\n\n{json.dumps(LINE)[:-9]}", "line 3: not valid JSON"),
        (json.dumps([LINE, LINE | {"resolution": "maybe"}], indent=1), "line 9: resolution should be"),
        ('{"message": "Bad credentials", "documentation_url": ""}', "the tracker answered 'Bad credentials'"),
        ('[{"number": 1, "title": "One"}]', "Add createdAt"),
        ("", "is empty"),
        ("id,title,opened\n2.2E+09,Two,2024-01-01", "line 2: id: a spreadsheet has turned it into '2.2E.09'"),
        (XML.replace("<resolution>", f"<dup_id>{'9' * 30}</dup_id><resolution>"), "line 3: dupe_of: '9+' is not a bug"),
        ('<rss version="0.92"><item><key id="1">A-1</key></item></rss>', "Jira's XML.*CSV"),
        (f"My bugs\n{json.dumps(LINE)}", "line 1: this line is not JSON"),
        ("id,title,opened,dupe of\n2,Two,2024-01-01,1.2E+03", "line 2: duplicate_of: '1.2E.03' is not one report"),
        ('<!DOCTYPE bug [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><bug>&b;</bug>', "declares entities"),
        ("<bug>" + "<a>" * 200, "nested more than 100 deep"),
        ("[" * 10**6, "nested more than 100 deep"),
    ],
    ids=lambda value: value[-30:],
)
def test_what_cannot_be_read_is_named_with_its_line(text, expected, tmp_path):
    with pytest.raises(DumpError, match=expected):
        read(save(tmp_path, text))


@pytest.mark.parametrize("start", ['{"id": 1, "title": "', "<bug><short_desc>", 'id,title,created_at\n1,"'])
def test_an_overlong_report_is_refused_but_an_attachment_is_not(start, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "LARGEST_REPORT", 1 << 20)
    with pytest.raises(DumpError, match="over the limit"):
        read(save(tmp_path, start + "x" * (3 << 20), "bomb.gz"))
    assert list(read(save(tmp_path, XML.replace("QUJD", ("QUJD" * 20 + "\n") * 30_000)))[0]) == [7]


def test_another_encoding_is_named(tmp_path):
    (path := tmp_path / "bugs.csv").write_bytes(TABLE.encode("utf-16"))
    with pytest.raises(DumpError, match="not UTF-8"):
        read(tmp_path)
    path.unlink()
    with pytest.raises(DumpError, match="cannot be read"):
        read(path)


BUG = {"id": 1, "creation_time": "2024-02-01T15:04:00Z", "summary": "One", "resolution": "FIXED", "creator": "a"}
BUG |= {"comments": [{"text": "x"}], "history": [{"when": "2024-02-02", "who": "b", "changes": []}], "dupe_of": 2}
SEEDS = [TABLE, XML, json.dumps([ISSUE]), json.dumps(LINE), json.dumps({"bugs": [BUG]})]
NOISE = st.sampled_from([*'"<>{}[],:\n\r\x00&-9 ', "null", "1e999", "\\ud83d", "9" * 30, "<bug>", "</dump>", "+99:99"])
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.text(max_size=3)
    | st.sampled_from(["0001-01-01", "9999-12-31T23:59-09"]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["login", "text", "id"]), inner, max_size=2)
    ),
)
fuzz = settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])


@fuzz
@given(st.sampled_from(SEEDS), st.lists(st.tuples(st.floats(0, 1), st.integers(0, 6), NOISE), min_size=1, max_size=3))
def test_damaged_text_is_read_or_refused(tmp_path, text, edits):
    for where, length, noise in edits:
        start = int(where * len(text))
        text = text[:start] + noise + text[start + length :]
    with suppress(DumpError):
        assert read(save(tmp_path, text))[0]


@fuzz
@given(st.sampled_from([(item, key) for item in (ISSUE, LINE, BUG) for key in [*item, "closed_at", "labels"]]), VALUES)
def test_a_field_of_any_type_is_read_or_refused(tmp_path, field, value):
    item, key = field
    with suppress(DumpError):
        [row] = read(save(tmp_path, json.dumps(item | {key: value})))[0].values()
        assert read(save(tmp_path, json.dumps(row)))[0] == {row["id"]: row}
