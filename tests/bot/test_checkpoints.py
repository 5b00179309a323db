"""A start restores the models, and a checkpoint that is amiss is rebuilt."""

import numpy as np
import pytest
import requests

from bot.triage.checkpoints import Checkpoint
from models.state.arrays import Column
from models.tasks.engine import Engine
from models.text.words import term
from tests.doubles.bugzilla import BugzillaDouble
from tests.harness import CRASH, Bot, eventually, synthetic_history, triagist, write_history

SECRET = ("Zanzibar token forgery", "Forge a zanzibar token by replaying the quixotic nonce twice over.")


@pytest.fixture
def started(tmp_path, monkeypatch):
    """A bot with the default models, most of whose arrays have files of their own; and the events that it observes."""
    monkeypatch.setattr("bot.triage.checkpoints.LARGE_BYTES", 2000)
    monkeypatch.setattr("bot.triage.triage.SAVE_AT_END_SECONDS", 0)
    observed, observe = [], Engine.observe
    with BugzillaDouble() as double:
        double.load(synthetic_history(80))
        double.file(*CRASH)
        bot = Bot(tmp_path, double, base={"site": {"port": 0}})
        assert bot.once()
        monkeypatch.setattr(Engine, "observe", lambda *arguments: observed.append(1) or observe(*arguments))
        yield bot, double, observed


def test_a_start_observes_only_what_is_new(started):
    bot, double, observed = started
    copy = double.file(*CRASH, reporter="ruth")
    assert bot.once()
    assert (len(observed), len(double.bot_comments(copy))) == (1, 1)


@pytest.mark.parametrize("mishap", ["missing", "cut", "one cut", "garbled", "outdated"])
def test_a_checkpoint_that_is_amiss_is_rebuilt(started, mishap):
    bot, double, observed = started
    main, *large = sorted(bot.folder.glob("*.checkpoint-*"))
    if mishap == "missing":
        large[0].unlink()
    elif mishap == "outdated":
        bot.configure(assignees={"shadow": ["dretom"]})
    for path in {"cut": [main, bot.folder / "triagist.db.cache"], "one cut": large[-1:]}.get(mishap, ()):
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    if mishap == "garbled":
        main.write_bytes(main.read_bytes().replace(b'"position"', b'"posit1on"'))
    copy = double.file(*CRASH, reporter="ruth")
    assert bot.once()
    assert (len(observed), len(double.bot_comments(copy))) == (len(bot.store.events), 1)
    observed.clear()
    assert (bot.once(), observed) == (True, [])


@pytest.mark.parametrize("how", ["hidden", "edited", "forgotten", "forgotten while running"])
def test_what_is_purged_leaves_the_checkpoint(started, how, monkeypatch):
    bot, double, _ = started
    monkeypatch.setattr("bot.triage.triage.SAVE_AT_END_SECONDS", 0)
    bot.configure(assignees={"shadow": ["dretom"]})
    secret, jobs = double.file(*SECRET), bot.daemon().jobs[0]
    assert jobs.poll()
    vector = jobs.triage.loop.engine.corpus.vectors.snapshot()["_vectors"].buffer[-1].tobytes()
    traces = [b"quixotic", np.int32(term("quixot")).tobytes(), *([vector] if vector else [])]
    assert all(trace in bot.stored() for trace in traces)
    monkeypatch.setattr("bot.triage.triage.SAVE_AT_END_SECONDS", 1000)
    if how == "forgotten while running":
        with bot.running():
            bot.site()
            assert bot.command("forget", secret).stdout == f"Report {secret} is purged and will stay out.\n"
    elif how == "forgotten":
        bot.command("forget", secret)
    else:
        double.hide(secret) if how == "hidden" else double.edit(secret, body="Nothing to see.")
        bot.store.update(swept_at=0)
        assert bot.once()
    assert [trace for trace in traces if trace in bot.stored()] == []


def test_a_large_column_is_added_to_in_place_and_replaced_when_it_changes(tmp_path, monkeypatch):
    monkeypatch.setattr("bot.triage.checkpoints.LARGE_BYTES", 100)
    checkpoint, column, files = Checkpoint(tmp_path / "a.db", "t"), Column(np.int32), []
    column.extend(np.arange(100))
    for position, value in ((99, 99), (100, 100), (0, 7)):
        column.put(position, value)
        checkpoint.save("s", {"column": column.snapshot()})
        files.append(sorted(tmp_path.iterdir()))
        column = Column(np.int32)
        column.restore(Checkpoint(tmp_path / "a.db", "t").load("s")["column"])
    assert column.values.tolist() == [7, *range(1, 101)]
    assert (files[0] == files[1] != files[2], len(files[2])) == (True, 2)


def test_the_site_of_a_replay_starts_from_its_checkpoint(tmp_path):
    dump = write_history(tmp_path / "h.jsonl", rows := synthetic_history(60))
    for _ in range(2):
        assert triagist("replay", dump, "--db", "r.db", cwd=tmp_path).returncode == 0
    [checkpoint] = tmp_path.glob("r.db.checkpoint-*")
    saved, bot = checkpoint.stat().st_mtime_ns, Bot(tmp_path)
    with bot.running("review", "--db", "r.db", "--port", "0"):
        answer = eventually(lambda: requests.post(f"{bot.site()}api/suggest", json=rows[-1]))
    assert answer.json()["duplicates"][0]["title"] == rows[-1]["title"]
    assert (checkpoint.stat().st_mtime_ns, "rebuilt" in bot.log()) == (saved, False)
