import copy
import gzip
import json
import re
import subprocess
import sys
import weakref

import pytest
from typer.testing import CliRunner

from bot.cli import app
from bot.quality.summary import quality_of
from bot.terminal.options import open_app
from models.tasks.engine import Engine
from tests.harness import QUICK, cut_off, read_lines, synthetic_history, toml, triagist, write_history
from tests.shared import history, shared

SMALL_TOPICS = toml({"parameters": {"dretom": {"topics": 8, "passes": 1}}})


def replay(folder, rows, *options):
    dump, out = write_history(folder / "history.jsonl", rows), folder / "out.jsonl"
    result = triagist("replay", dump, "--out", out, *options, cwd=folder)
    assert result.returncode == 0, result.stderr
    return read_lines(out), result.stdout


def with_another_future(rows, moment):
    changed = copy.deepcopy(rows)
    for row in changed:
        if (row["closed_at"] or "") >= moment:
            row |= {"resolution": "duplicate", "duplicate_of": rows[0]["id"], "fixer": "stranger"}
        if (row["assigned_at"] or "") >= moment and row["assigned_at"] != row["created_at"]:
            row["assignee"] = "stranger"
        if row["created_at"] > moment:
            row |= {"title": rows[5]["title"], "body": rows[7]["body"]}
    return changed


@pytest.mark.parametrize("options", [(), ("--assignee-model", "dretom")], ids=["default", "dretom"])
def test_the_future_changes_no_earlier_suggestion(options, tmp_path):
    (tmp_path / "triagist.toml").write_text(SMALL_TOPICS)
    rows = synthetic_history(520)
    moment = rows[399]["created_at"]
    rows[398]["closed_at"] = moment
    whole, _ = replay(tmp_path, rows, *options)

    assert replay(tmp_path, cut_off(rows, moment), *options)[0] == whole[:400]
    other, _ = replay(tmp_path, with_another_future(rows, moment), *options)
    assert other[:400] == whole[:400]
    assert other[400:] != whole[400:]
    assert whole[399]["assignees"]
    assert any(line["comment"] for line in whole[:400])


def test_printed_figures_agree_with_the_independent_scorer(tmp_path):
    """So few duplicates are printed as counts, so their ratios are read from the stored status."""
    _, summary = replay(tmp_path, history("qooxdoo", 7500)[-1000:], "--db", "replay.db")
    stored = quality_of(open_app(None, tmp_path / "replay.db").stored()[0].store).status["duplicates"]
    command = [sys.executable, shared("score.py"), tmp_path / "history.jsonl", tmp_path / "out.jsonl"]
    expected = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    people, duplicates = summary.split("Scored on")[1].split("  Duplicates")
    printed = {name: float(value) for name, value in re.findall(r"(?m)^    (\w+) +([\d.]+)", people)}
    assert printed == expected["assignees"]
    few = expected["duplicates"]
    assert re.findall(r"(?m)^    (recall\d+) +(\d+) of (\d+)", duplicates) == [
        (name, str(round(few[name] * few["cases"])), str(few["cases"])) for name in ("recall1", "recall3", "recall10")
    ]
    assert "These are too few cases to judge." in duplicates
    assert not re.search(r"\d\.\d", duplicates.split("too few")[0])
    assert round(stored["rankings"]["mrr"], 3) == few["mrr"]

    comments = expected["comments"]
    [line] = re.findall(r"reports \d+, spoken .*", summary)
    printed = {name: float(value) for name, value in map(str.split, line.split(", "))}
    assert printed == comments["people"] | {"reports": comments["reports"]}
    comments["duplicates"].pop("already_cited")
    assert stored["comments"]["spoken"]
    assert {name: round(stored["comments"][name], 3) for name in comments["duplicates"]} == comments["duplicates"]

    [news] = re.findall(r"busiest person: precision (\S+), lift (\S+), gain (\S+)", summary)
    assert list(map(float, news)) == list(expected["news"].values())
    assert re.search(r"on the last 30%: (\S+)", summary)[1] == f"{expected['assignees']['mrr']:.3f}"


def test_a_replay_at_another_target_gives_what_the_forecast_said(tmp_path):
    def replayed(target):
        (tmp_path / "triagist.toml").write_text(toml(QUICK | {"assignees": {"model": "recent", "precision": target}}))
        replay(tmp_path, rows, "--db", f"{target}.db")
        return quality_of(open_app(None, tmp_path / f"{target}.db").stored()[0].store)

    rows = synthetic_history(500)
    foreseen = replayed(0.1).tasks["assignees"].forecast
    there = [each for each in foreseen if each.share][-1]
    found = replayed(there.target).status["assignees"]["comments"]
    assert there.share < foreseen[0].share
    assert (there.share, there.tally.precision, there.tally.lines) == (
        found["share"],
        found["precision"],
        found["lines"],
    )


def test_lines_come_in_filing_order_with_the_ids_as_given(tmp_path):
    text = {"title": "Printer driver crashes on duplex jobs", "body": "Spooler dies whenever both sides are requested."}
    rows = [
        {"id": "B-1", "created_at": "2020-01-03T00:00:00Z", **text},
        {"id": 7, "created_at": "2020-01-02T09:00:00+09:00", **text},
        {"id": "7", "created_at": "2020-01-01T00:00:00Z", "title": "Unrelated"},
    ]
    lines, _ = replay(tmp_path, rows)
    assert [line["id"] for line in lines] == ["7", 7, "B-1"]
    assert [(each["id"], each["shown"]) for each in lines[2]["duplicates"]] == [(7, True)]
    assert lines[2]["comment"] == (
        "Likely duplicate of bug 7 (open): Printer driver crashes on duplex jobs\n"
        "  Has the same text, or nearly; filed 1 day earlier.\n"
        "  If it is the same problem, please add your details there.\n"
        "\n"
        "Automatic suggestion by Triagist."
    )


def test_a_kept_database_answers_suggest_and_status(tmp_path):
    dump = tmp_path / "history.jsonl.gz"
    dump.write_bytes(gzip.compress(write_history(tmp_path / "plain", synthetic_history(80)).read_bytes()))
    assert triagist("replay", dump, "--db", "replay.db", cwd=tmp_path).returncode == 0
    assert "Assignees, by the" in triagist("suggest", 80, "--db", "replay.db", cwd=tmp_path).stdout
    status = triagist("status", "--db", "replay.db", cwd=tmp_path, PYTHONPROFILEIMPORTTIME="1")
    assert "80 reports" in status.stdout
    assert "Too young for settled figures" in status.stdout
    assert ("jinja2" in status.stderr, "numpy" in status.stderr) == (True, False)


def test_replay_of_the_configured_tracker_writes_nothing_to_it(bot, double):
    double.file("Anything at all", "It would get a comment from a daemon in post mode.", component="Grid")
    writes = []
    double.fault = lambda request: writes.append(request) if double.is_comment_post(request) else None
    result = bot.command("replay", "--out", "out.jsonl")
    assert result.returncode == 0, result.stderr
    assert "(dump)" not in result.stdout
    lines = read_lines(bot.folder / "out.jsonl")
    assert len(lines) == 161
    assert lines[-1]["assignees"][0]["login"].startswith("dev")
    assert not writes


def test_the_searches_of_a_ranked_report_are_let_go_at_once(tmp_path, monkeypatch):
    """Each is as long as the tracker, so a whole chunk's would take gigabytes on a large one.

    The models' caches have six places in all, and each may hold another report's.
    """
    ranked, alive, triage = weakref.WeakSet(), [], Engine.triage

    def counting(engine, query):
        ranked.add(query)
        alive.append(len(ranked))
        return triage(engine, query)

    monkeypatch.setattr(Engine, "triage", counting)
    history = write_history(tmp_path / "history.jsonl", synthetic_history(60))
    assert not CliRunner().invoke(app, ["replay", str(history)]).exit_code
    assert (len(alive), max(alive) <= 7) == (60, True)
