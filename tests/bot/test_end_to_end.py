"""The command, as a daemon, from the first sync to a moved online MRR."""

import json

import pytest

from tests.doubles.base import Fault
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.github import GitHubDouble
from tests.harness import CRASH, Bot, eventually, synthetic_history, triagist
from tests.real_bugzilla import RealBugzilla, Relay
from tests.shared import history


def status(bot):
    result = bot.command("status", "--json")
    return json.loads(result.stdout)["trackers"][0] if result.returncode == 0 else None


def follow_a_duplicate_and_a_fix(bot, tracker, component, fixer):
    with bot.running() as process:
        eventually(lambda: (now := status(bot)) and now["duplicates"]["record"] and not now["history"], 300)
        before = status(bot)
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
        bot = Bot(
            tmp_path,
            double,
            base={"site": {"port": 0}},
            assignees={"shadow": ["dretom"]},
            parameters={"dretom": {"topics": 10}},
        )
        fixer = next(row["assignee"] for row in reversed(rows) if row["assignee"])
        after = follow_a_duplicate_and_a_fix(bot, double, rows[-1]["component"], fixer)
        assert after["reports"] == len(rows) + 2
        assert after["assignees"]["shadows"]["dretom"]["mrr"] > 0
        assert not any(double.bot_comments(row["id"]) for row in rows)


def test_daemon_on_a_real_bugzilla(tmp_path):
    """REST cannot backdate, so the past here is recent enough to count as live, and only differences are telling."""
    server = RealBugzilla()
    past = [server.file(row["title"], row["body"]) for row in synthetic_history(100)]  # the fewest that train dretom
    server.fix_all(past[:30], "bob")
    server.fix_all(past[30:], "alice")
    models = {"assignees": {"model": "dretom"}, "parameters": {"dretom": {"topics": 5}}}
    bot = Bot(tmp_path, server, base=models, tracker={"poll_seconds": 2}, training={"check_hours": 0.002})

    def cases(now):
        return [now[task]["online"]["cases"] for task in ("assignees", "duplicates")]

    with bot.running() as process:
        before = eventually(
            lambda: (now := status(bot)) and cases(now)[0] == len(past) and now,
            300,
        )
        original = server.file(*CRASH)
        copy = server.file(*CRASH, reporter="ruth")
        eventually(lambda: server.bot_comments(copy), 120)
        server.mark_duplicate(copy, original)
        server.fix(original, "alice")
        after = eventually(lambda: cases(now := status(bot)) == [len(past) + 1, 1] and now, 120)
        process.terminate()
        assert process.wait(30) == 0
    assert bot.command("run", "--once").returncode == 0

    assert (before["reports"], after["assignees"]["last_retrain"]["result"]) == (len(past), "adopted")
    [comment] = server.bot_comments(copy)
    assert f" {original} (open)" in comment
    assert status(bot)["outbox"]["posted"] == 1
    assert after["assignees"]["online"]["mrr"] > before["assignees"]["online"]["mrr"]
    assert (before["duplicates"]["online"]["mrr"], after["duplicates"]["online"]["mrr"]) == (None, 1)
    assert after["duplicates"]["live"]["accepted"] == 1
    assert server.token not in bot.log()


def test_lost_replies_a_restricted_bug_and_a_capped_search_on_a_real_bugzilla(tmp_path):
    server = RealBugzilla()
    ids = [server.file(f"Filler {number}") for number in range(26)]
    if server.count_one_search() == len(ids):
        pytest.skip("the site's max_search_results is above 25")
    secret = "Zanzibar token forgery", "Forge a zanzibar token by replaying the quixotic nonce twice over."
    hidden, original = server.file(*secret), server.file(*CRASH)
    with Relay(server.url) as relay:
        bot = Bot(tmp_path, server, tracker={"url": relay.url})
        assert bot.once()
        assert bot.status()["reports"] == len(ids) + 2
        server.hide(hidden)
        exposing, copies = server.file(*secret), [server.file(*CRASH, reporter) for reporter in ("ruth", "sam")]
        faults = [Fault("error"), Fault("disconnect", landed=True)]
        relay.fault = lambda request: faults.pop() if faults and relay.is_comment_post(request) else None
        bot.once()
        assert bot.once()
    assert not faults
    assert [[f"bug {original} " in text for text in server.bot_comments(id)] for id in copies] == [[True], [True]]
    assert (server.bot_comments(exposing), bot.store.mirror.record(hidden)) == ([], None)


def test_demo_shows_both_kinds_of_suggestion_accepted_and_missed(tmp_path):
    result = triagist("demo", "--seconds", 20, "--pace", 0.05, "--port", 0, cwd=tmp_path)
    assert result.returncode == 0
    assert "synthetic" in result.stderr
    address = result.stderr.split("The site is at ")[1].strip()
    assert f"See it at {address}?id=" in result.stdout
    assert "Bug " not in result.stdout
    for task in ("assignees", "duplicates"):
        assert f"suggested {task} accepted" in result.stdout
        assert f"suggested {task} missed" in result.stdout
    assert not list(tmp_path.iterdir())
