"""What whole replays say, with the default models: every claim against the history, and the awkward situations."""

import json
import re
from datetime import datetime, timedelta

import pytest

from tests.claims import Sceptic
from tests.harness import read_lines, stamp, synthetic_history, triagist, write_history
from tests.shared import history, shared

TRACE = (
    "\n  at quarry.storage.ShardBalancer.evictCold(ShardBalancer.java:88)"
    "\n  at quarry.storage.Archive.rebalance(Archive.java:412)"
    "\n  at quarry.core.Scheduler.tick(Scheduler.java:51)\n"
)
STORM = (
    "Nightly job dies",
    "Archive unusable since this morning",
    "Exception after upgrading",
    "Cannot free disk space",
)
PHONE = "1-888-555-0142"


def replay(folder, rows, merged=()):
    files = [write_history(folder / "history.jsonl", rows)]
    files += [write_history(folder / "merged.jsonl", merged)] if merged else []
    result = triagist("replay", *files, "--out", "out.jsonl", cwd=folder)
    assert result.returncode == 0, result.stderr
    return {line["id"]: line for line in read_lines(folder / "out.jsonl")}


def shown(line):
    return [each["id"] for each in line["duplicates"] if each["shown"]]


def examine(rows, lines, merged=()):
    sceptic = Sceptic(rows, merged)
    for id, line in lines.items():
        if line["comment"]:
            sceptic.read(id, line["comment"])
    assert sceptic.false == []
    return sceptic.checked


@pytest.fixture(scope="module")
def eventful(tmp_path_factory):
    """A synthetic history, then each situation in turn. Gives the rows, the lines, and the ids of each situation."""
    rows, situations = synthetic_history(500), {}
    start = datetime.fromisoformat(rows[-1]["created_at"])

    def file(situation, title, body, reporter, **fields):
        id = len(rows) + 1
        blank = dict.fromkeys(("resolution", "closed_at", "assignee", "assigned_at", "fixer", "duplicate_of"))
        own = {"id": id, "title": title, "body": body, "reporter": reporter}
        rows.append(rows[0] | blank | own | {"created_at": stamp(start + timedelta(minutes=10 * (id - 500)))} | fields)
        situations.setdefault(situation, []).append(id)

    for number, title in enumerate(STORM):
        file("storm", title, f"Seen on host {number}.{TRACE}", f"victim{number}")
    for _ in range(100):
        file("flood", "Telescope mount drifts westward", "Equatorial tracking loses the sidereal rate.", "pest")
    for number in range(100):
        file("numbered", f"Loom shuttle jams on heavy warp ({number})", "The shuttle sticks in the shed.", "nuisance")
    for account in ("scam1", "scam2"):
        file("spam", f"Printer customer support number {PHONE}", f"Call our toll free helpline {PHONE} now.", account)
    file("bait", "Printer helpline is missing", "The customer support page has no toll free helpline.", "rita")
    text = "Barometer widget leaks handles", "Every refresh of the barometer widget leaks two gdi handles until reboot."
    file("citing", *text, "rita")
    file("citing", text[0], f"{text[1]} See bug {len(rows)}.", "ruth")
    text = "Thermostat schedule forgets holidays", "Holiday overrides vanish from the thermostat schedule at midnight."
    closed = stamp(start + timedelta(minutes=10 * (len(rows) - 499) + 5))
    file("regression", *text, "rita", resolution="fixed", fixer="dev1", closed_at=closed)
    file("regression", f"{text[0]} again", text[1], "ruth")
    text = "Sundial export with gnomon shadows", "Let the sundial export draw gnomon shadows for each solstice."
    closed = stamp(start + timedelta(minutes=10 * (len(rows) - 499) + 5))
    file("request", *text, "rita", resolution="fixed", fixer="dev1", closed_at=closed)
    file("request", f"[ENH] {text[0]}", text[1], "ruth")
    text = "Kiln controller overshoots", "The kiln controller overshoots its glaze firing setpoint by ninety degrees."
    file("afterwards", *text, "rita")
    file("afterwards", *text, "ruth")
    return rows, replay(tmp_path_factory.mktemp("eventful"), rows), situations


def test_every_claim_on_a_synthetic_history_is_true(eventful):
    checked = examine(*eventful[:2])
    assert checked["not the reporter"] > 10
    assert checked["shared"] > 5


def test_in_a_storm_each_points_to_the_first(eventful):
    _, lines, situations = eventful
    first, *others = situations["storm"]
    assert [shown(lines[id]) for id in others] == [[first]] * 3
    assert all("the same stack trace" in lines[id]["comment"] for id in others)


def test_a_hundred_copies_get_two_comments_at_most_and_use_nothing_up(eventful):
    _, lines, situations = eventful
    first, second, *others = situations["flood"]
    assert shown(lines[second]) == [first]
    assert not any(lines[id]["comment"] for id in others)
    assert not any(lines[id]["comment"] for id in situations["numbered"][2:])
    original, copy = situations["afterwards"]
    assert shown(lines[copy]) == [original]


def test_spam_is_neither_answered_nor_repeated(eventful):
    _, lines, situations = eventful
    assert not any(lines[id]["comment"] for id in situations["spam"])
    assert not any(PHONE[-4:] in (line["comment"] or "") for line in lines.values())
    assert not set(situations["spam"]) & {each["id"] for each in lines[situations["bait"][0]]["duplicates"]}


def test_a_report_that_the_reporter_cites_is_ranked_but_not_named(eventful):
    _, lines, situations = eventful
    cited, citing = situations["citing"]
    assert lines[citing]["duplicates"][0]["id"] == cited
    assert shown(lines[citing]) == []


def test_a_match_with_a_fixed_report_is_called_a_regression(eventful):
    _, lines, situations = eventful
    fixed, again = situations["regression"]
    assert f"Possible regression of bug {fixed} (fixed)" in lines[again]["comment"]
    assert "duplicate" not in lines[again]["comment"]


def test_a_request_that_matches_a_fixed_report_is_no_regression(eventful):
    _, lines, situations = eventful
    fixed, again = situations["request"]
    assert f"bug {fixed} (fixed)" in lines[again]["comment"]
    assert "regression" not in lines[again]["comment"]


def test_on_a_real_history_every_claim_is_true_and_the_known_cases_hold(tmp_path):
    cases = [case for case in json.loads(shared("cases/cases.json").read_text()) if case["command"] == "replay"]
    rows = history("golang", 2000) + [row for case in cases for row in read_lines(shared(f"cases/{case['file']}"))]
    rows.sort(key=lambda row: row["created_at"])
    merged = [change for change in history("golang.merged") if change["merged_at"] <= rows[-1]["created_at"]]
    lines = replay(tmp_path, rows, merged)

    checked = examine(rows, lines, merged)

    assert min(checked["not the reporter"], checked["title"]) > 100
    for expected in (each for case in cases for each in case["expect"]):
        line = lines[expected["id"]]
        assert shown(line) == expected.get("shown_duplicates", shown(line))
        assert re.search(expected.get("comment_has", ""), line["comment"] or "")
