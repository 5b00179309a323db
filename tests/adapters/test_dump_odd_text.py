"""Whatever a reporter types costs no report, and whatever a cell holds is read or refused."""

import json
from contextlib import suppress
from xml.sax.saxutils import escape

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adapters.dumps import source
from adapters.dumps.source import DumpError
from tests.adapters.dumps import BASE, FILED, as_csv, as_json, read, save

PIECES = ["\0", "\x1b", "\\", "\\ud83d", "&#", "9" * 5000, ";", '"', "'", "\n", " " * 500, "[" * 300, "{", "😀", "a"]
HALVES = ["\ud83d", "\ude00"]
seeded = settings(
    max_examples=60, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


def texts(*more):
    return st.lists(st.sampled_from([*PIECES, *more]), max_size=6).map("".join)


def titles(tmp_path, text):
    return [row["title"] for row in read(save(tmp_path, text))[0].values()]


@seeded
@given(texts(*HALVES))
def test_any_text_in_json_is_read(tmp_path, text):
    title = f"<{text}>"
    items = [
        BASE | {"title": title, "body": text, "comments": [{"at": FILED, "body": text}]},
        {"number": 8, "title": title, "body": text, "created_at": FILED},
        {"id": 9, "summary": title, "creation_time": FILED, "comments": [{"text": text}]},
        {"iid": 10, "subject": title, "description": text, "created_on": FILED},
    ]
    assert (
        titles(tmp_path, as_json(*items)) == [title.encode("utf-16", "surrogatepass").decode("utf-16", "replace")] * 4
    )


@seeded
@given(texts())
def test_any_text_in_a_table_or_xml_is_read(tmp_path, text):
    title = f"<{text}>"
    assert titles(tmp_path, as_csv(BASE | {"title": title, "body": text})) == [title]
    assert titles(tmp_path, as_xml(escape(title))) == [title.replace("\0", "").replace("\x1b", "")]


def as_xml(title):
    return f"<bug><bug_id>7</bug_id><creation_ts>{FILED}</creation_ts><short_desc>{title}</short_desc></bug>"


def test_what_json_and_xml_forbid_costs_no_report(tmp_path):
    assert titles(tmp_path, as_json(BASE).replace(" is ", "\0")) == ["Oven\0cold"]
    assert titles(tmp_path, as_xml(f"a&#xD83D;&#56832;&#0;&#{'9' * 5000};&#x1F600;&#0098;")) == ["a😀b"]


def test_xml_goes_on_after_a_comment_of_many_lines(tmp_path):
    remark = "<!--" + "a\n" * 20_000 + "-->"
    assert titles(tmp_path, as_xml(f"a{remark}b") + "\n" + as_xml("c").replace(">7<", ">8<")) == ["ab", "c"]


def test_no_escape_is_cut_where_a_long_line_is(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "HEAD", 200)
    monkeypatch.setattr(source, "CHUNK", 101)
    assert titles(tmp_path, as_json(BASE | {"title": "😀\ud83d," * 200})) == ["😀\ufffd," * 200]


DATE_PIECES = [
    "17",
    "2024",
    "/",
    ".",
    "-",
    " ",
    ":",
    "févr.",
    "lip",
    "Feb",
    "PM",
    "+",
    "GMT",
    "2月",
    "e",
    "²",
    "٣",
    "nan",
]
CELL_PIECES = ["[", "]", "{'login':", "}", "'\\ud83d'", '"a"', ",", "1e999", "b''", "...", "#", "yes", "-", "(" * 300]
HEADINGS = ["id", "created_at", "closed", "assignees", "labels", "status", "resolution", "dupe of", "private", "user"]


@settings(seeded, max_examples=300)
@given(
    st.sampled_from([as_csv, as_json]),
    st.sampled_from(HEADINGS),
    texts(*CELL_PIECES) | st.lists(st.sampled_from([*DATE_PIECES, "9" * 30]), max_size=9).map("".join),
)
def test_any_cell_is_read_or_refused(tmp_path, form, heading, text):
    with suppress(DumpError):
        json.dumps(
            read(save(tmp_path, form(BASE | {"state": "closed", heading: text})))[0], ensure_ascii=False
        ).encode()
