"""An export's word on who is in the team, and on whether a reporter owes information."""

import pytest

from adapters.bugzilla.history import parse_time
from adapters.dumps.dump import Dump
from adapters.dumps.file_reader import Options
from tests.adapters.dumps import CLOSED, FILED, as_json, save

FLAG = {"name": "needinfo", "status": "?", "requestee": "rita@example.org", "creation_date": CLOSED}
BUG = {"id": 7, "summary": "Cold", "creator": "rita@example.org", "creation_time": FILED, "groups": []}
XML = """<bugzilla><bug><bug_id>7</bug_id><creation_ts>2024-02-17 20:10:00 +0000</creation_ts>
<delta_ts>2024-03-20 08:00:00 +0000</delta_ts><short_desc>Cold</short_desc><reporter>rita</reporter>
{}</bug></bugzilla>"""
XML_FLAG = '<flag name="needinfo" id="1" type_id="8" status="?" setter="ann" requestee="rita"/>'


def read_record(folder, text):
    [record] = (record for page in Dump([save(folder, text)], Options()).scan(None) for record in page.records)
    return record


@pytest.mark.parametrize(
    ("text", "is_asked"),
    [
        (as_json(BUG | {"flags": [FLAG]}), True),
        (as_json(BUG | {"flags": [FLAG], "resolution": "FIXED"}), False),
        (as_json(BUG | {"flags": [FLAG | {"requestee": "ann@example.org"}, "odd"]}), False),
        (as_json(BUG | {"status": "NEEDINFO", "last_change_time": CLOSED}), True),
        (XML.format(XML_FLAG), True),
        (XML.format(f"<attachment>{XML_FLAG}</attachment>"), False),
    ],
)
def test_a_bugzilla_export_says_when_the_reporter_was_asked(tmp_path, text, is_asked):
    assert read_record(tmp_path, text).asked_at == (parse_time(CLOSED) if is_asked else None)


def test_a_github_export_names_members(tmp_path):
    roles = {"ann": "COLLABORATOR", "bob": "CONTRIBUTOR", "cat": None}
    comments = [{"author": {"login": who}, "authorAssociation": roles[who], "createdAt": CLOSED} for who in roles]
    issue = {"number": 7, "title": "Cold", "created_at": FILED, "state": "open", "comments": comments}
    issue |= {"user": {"login": "olga"}, "author_association": "OWNER"}
    assert set(read_record(tmp_path, as_json(issue)).members) == {"olga", "ann"}
