"""The same suggestions, however the bot was run: in one go, with stops and kills, or as a replay."""

import json
import random
import shutil
import time
from datetime import datetime

import pytest

from adapters.dumps.dump import Dump
from bot.app import App
from bot.config.schema import Config
from bot.replay.running import fill_store, replay
from bot.triage.loop import Loop
from bot.triage.retraining import ADOPTED_AFTER
from models.domain.events import Revised
from models.domain.reports import Report
from tests.doubles.bugzilla import BugzillaDouble
from tests.harness import Bot, cut_off, read_lines, synthetic_history, write_history
from tests.shared import history


class Kill(BaseException):
    """Nothing catches it."""


def logged(bot, rows):
    """Each report's rankings, as a replay's lines give them."""
    store = bot.store
    lines = []
    for row in rows:
        people, reports = (
            store.suggestions.suggestion(row["id"]).primary(task) for task in ("assignees", "duplicates")
        )
        login = {each.key: store.mirror.person(each.key).login for each in people.candidates}
        lines.append(
            [[login[each.key], each.probability, each in people.shown] for each in people.candidates]
            + [[each.key, each.probability, each in reports.shown] for each in reports.candidates]
        )
    return lines


def live_through(rows, double, bot, chance, monkeypatch):
    """Let the history unfold on the tracker, while the bot is stopped, killed and robbed of its checkpoint."""
    run, kills, end = Loop.run, 0, 40
    while end < len(rows):
        end = min(end + chance.choice([1, 3, 20, 60]), len(rows))
        moment = rows[end - 1]["created_at"] if end < len(rows) else "9"
        double.skew = min(datetime.fromisoformat(rows[end - 1]["created_at"]).timestamp() - time.time(), 0)
        double.load(cut_off(rows, moment))
        mishap, steps = chance.choice(["stop", "kill", "kill", "loss"]), iter(range(chance.randrange(1, 40), -1, -1))

        def fragile(loop, events, through, beat, steps=steps):
            def step(position):
                if not next(steps, 1):
                    raise Kill

            return run(loop, events, through, step)

        for path in bot.folder.glob("*.checkpoint-*") if mishap == "loss" else ():
            path.unlink()
        with monkeypatch.context() as patch:
            patch.setattr("bot.triage.triage.SAVE_AT_END_SECONDS", chance.choice([0, 1000]))
            patch.setattr(Loop, "run", fragile if mishap == "kill" else run)
            try:
                assert bot.once()
            except Kill:
                kills += 1
    assert bot.once()
    return kills


@pytest.mark.parametrize("source", ["synthetic", "qooxdoo"])
def test_stops_and_kills_change_no_suggestion(source, tmp_path, monkeypatch):
    rows = synthetic_history(330) if source == "synthetic" else history(source, 400)
    rows = [row | {"comments": [], "changes": [], "product": "Widget"} for row in rows]
    with BugzillaDouble() as double:
        bot = Bot(tmp_path, double, base={}, mode="dry-run")
        assert live_through(rows, double, bot, random.Random(1), monkeypatch) >= 3
        assert bot.command("replay", "--out", "out.jsonl").returncode == 0
    replayed = [
        [list(each.values()) for each in line["assignees"] + line["duplicates"]]
        for line in read_lines(tmp_path / "out.jsonl")
    ]
    assert bot.status()["assignees"]["last_retrain"]["version"] > 3
    assert [
        id for id, (ours, theirs) in enumerate(zip(logged(bot, rows), replayed, strict=True)) if ours != theirs
    ] == []


def test_a_fit_in_another_process_is_adopted_at_the_same_report_as_one_that_outlived_a_stop(tmp_path, monkeypatch):
    monkeypatch.setattr("bot.triage.retraining.LARGE_FIT", 30)
    rows = [row | {"comments": [], "changes": [], "product": "Widget"} for row in synthetic_history(260)]
    with BugzillaDouble() as double:
        stopped = Bot(tmp_path, double, base={}, mode="dry-run")
        assert live_through(rows, double, stopped, random.Random(1), monkeypatch)
        monkeypatch.setattr("bot.triage.triage.FEWEST_FOR_A_WORKER", 0)
        (tmp_path / "whole").mkdir()
        whole = Bot(tmp_path / "whole", double, base={}, mode="dry-run")
        assert whole.once()
    assert logged(stopped, rows) == logged(whole, rows)
    latest = whole.status()["assignees"]["last_retrain"]
    versions = [whole.store.suggestions.suggestion(row["id"]).primary("assignees").version for row in rows]
    adopted = versions.index(latest["version"])
    assert latest["version"] > 3
    assert sum(row["created_at"][:19] > latest["at"][:19] for row in rows[:adopted]) == ADOPTED_AFTER


def test_a_rebuild_ranks_the_same_after_a_revision_that_erased_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("bot.triage.triage.SAVE_AT_END_SECONDS", 0)
    rows = synthetic_history(70)
    (tmp_path / "kept").mkdir()
    with BugzillaDouble() as double:
        double.load(rows[:60])
        kept = Bot(tmp_path / "kept", double, base={}, mode="dry-run")
        assert kept.once()
        double.change(rows[50]["id"], summary=f"{rows[50]['title']} when printing")
        assert kept.once()
        without_checkpoint = shutil.ignore_patterns("*.checkpoint-*")
        folder = shutil.copytree(kept.folder, tmp_path / "rebuilt", ignore=without_checkpoint)
        rebuilt = Bot(folder, double, base={}, mode="dry-run")
        later = [{"id": double.file(row["title"], row["body"], row["reporter"])} for row in rows[60:]]
        assert kept.once() and rebuilt.once()
    assert any(isinstance(event, Revised) for event in kept.store.events)
    assert logged(kept, later) == logged(rebuilt, later)


def test_asking_the_site_changes_no_suggestion(tmp_path):
    dump, made = write_history(tmp_path / "h.jsonl", synthetic_history(150)), []
    with App.replaying(Config(), "h", "plain") as bot:
        fill_store(bot.store, Dump([dump]))
        replay(bot.triage)
        for _ in range(2):
            made.append(json.dumps(bot.triage.loop.snapshot(), default=repr))
            bot.triage.consult(Report("", time.time() + 1e7, "Sorting hangs", "with merged cells"))
    assert made[0] == made[1]
