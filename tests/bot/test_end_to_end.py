"""The command, as a daemon, from the first sync to a moved online MRR."""

import json

import pytest

from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.github import GitHubDouble
from tests.harness import CRASH, Bot, eventually, triagist
from tests.real_bugzilla import RealBugzilla
from tests.shared import history


def status(bot):
    result = bot.command("status", "--json")
    return json.loads(result.stdout)["trackers"][0] if result.returncode == 0 else None


def follow_a_duplicate_and_a_fix(bot, tracker, component, fixer):
    with bot.running() as process:
        before = eventually(lambda: (now := status(bot)) and now["duplicates"]["record"] and now, 300)
        original = tracker.file(*CRASH, component=component)
        copy = tracker.file(*CRASH, reporter="ruth", component=component)
        eventually(lambda: tracker.bot_comments(copy), 120)
        tracker.mark_duplicate(copy, original)
        tracker.fix(original, fixer)
        after = eventually(
            lambda: (now := status(bot))["duplicates"]["live"]["cases"] and now["assignees"]["live"]["cases"] and now,
            120,
        )
        process.terminate()
        assert process.wait(30) == 0
    assert bot.command("run", "--once").returncode == 0

    [comment] = tracker.bot_comments(copy)
    assert f" {original} (open)" in comment
    assert after["duplicates"]["live"] | {"mrr": 1, "accepted": 1} == after["duplicates"]["live"]
    for task in ("assignees", "duplicates"):
        assert after[task]["online"]["cases"] == before[task]["online"]["cases"] + 1
        assert after[task]["online"]["mrr"] != before[task]["online"]["mrr"]
    assert tracker.token not in bot.log()
    return after


@pytest.mark.parametrize(("kind", "name"), [(BugzillaDouble, "qooxdoo"), (GitHubDouble, "golang")])
def test_daemon_on_a_real_history(kind, name, tmp_path):
    rows = history(name, 700)
    with kind() as double:
        double.load(rows)
        bot = Bot(tmp_path, double, base={}, assignees={"shadow": ["dretom"]}, parameters={"dretom": {"topics": 10}})
        fixer = next(row["assignee"] for row in reversed(rows) if row["assignee"])
        after = follow_a_duplicate_and_a_fix(bot, double, rows[-1]["component"], fixer)
        assert after["reports"] == len(rows) + 2
        assert after["assignees"]["shadows"]["dretom"]["mrr"] > 0
        assert not any(double.bot_comments(row["id"]) for row in rows)


def test_daemon_on_a_real_bugzilla(tmp_path):
    server = RealBugzilla()
    server.fix(
        server.file("Printing skips the last page", "The final page of a long report is never printed."), "alice"
    )
    bot = Bot(tmp_path, server, base={}, tracker={"poll_seconds": 2})
    follow_a_duplicate_and_a_fix(bot, server, None, "alice")


def test_demo_shows_both_kinds_of_suggestion_accepted_and_missed(tmp_path):
    result = triagist("demo", "--seconds", 15, "--pace", 0.05, cwd=tmp_path)
    assert result.returncode == 0
    assert "synthetic" in result.stderr
    for task in ("assignees", "duplicates"):
        assert f"suggested {task} accepted" in result.stdout
        assert f"suggested {task} missed" in result.stdout
    assert not list(tmp_path.iterdir())
