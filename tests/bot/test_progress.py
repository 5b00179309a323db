"""Long work tells how far it is, and the time left."""

import logging
import os
import re
import signal
import subprocess
import time
from functools import partial

import pytest
from typer.testing import CliRunner

from bot.cli import app
from bot.common import progress
from tests.harness import COMMAND, synthetic_history, write_history


@pytest.fixture
def told(monkeypatch, caplog):
    """Every update is logged."""
    monkeypatch.setattr(progress, "LOG_FIRST", 0)
    monkeypatch.setattr(progress, "LOG_EVERY", 0)
    caplog.set_level(logging.INFO, progress.log.name)
    return lambda start: [int(share) for share in re.findall(rf"{start}.*\((\d+)%, about \d+ s left\)", caplog.text)]


def test_a_conversion_tells_its_reading_and_its_writing(tmp_path, told):
    rows = synthetic_history(800)
    files = [write_history(tmp_path / name, part) for name, part in (("a.jsonl", rows[:400]), ("b.jsonl", rows[400:]))]
    assert not CliRunner().invoke(app, ["convert", *map(str, files), "--out", str(tmp_path / "out.jsonl")]).exit_code
    for shares in (told("Reading a.jsonl"), told("Writing out.jsonl")):
        assert shares == sorted(shares)
        assert (shares[0] < 50, shares[-1]) == (True, 100)


def test_an_estimate_that_is_overrun_never_claims_to_be_done(monkeypatch, told):
    monkeypatch.setattr(progress, "TICK", 0.01)
    with progress.estimated("Upgrading", 0.001):
        while len(told("Upgrading")) < 3:
            time.sleep(0.01)
    assert set(told("Upgrading")) == {91}


def test_a_short_replay_tells_its_progress_report_by_report(tmp_path, told):
    history = write_history(tmp_path / "few.jsonl", synthetic_history(20))
    assert not CliRunner().invoke(app, ["replay", str(history)]).exit_code
    shares = told("Learning from")
    assert (len(set(shares)) >= 20, shares[-1]) == (True, 100)


def test_an_evaluation_that_is_interrupted_ends_quietly_with_its_workers(tmp_path):
    history = write_history(tmp_path / "long.jsonl", synthetic_history(3000))
    command = [*COMMAND, "evaluate", history, "--csv", tmp_path / "figures.csv"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background job inherits that it is ignored
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, start_new_session=True, preexec_fn=heed
    ) as process:
        next(line for line in process.stderr if re.search("Evaluating.*left", line))
        os.killpg(process.pid, signal.SIGINT)
        rest = process.stderr.read()  # ends once no worker holds the pipe
    assert (process.returncode, "Traceback" in rest) == (130, False)
    assert list(tmp_path.iterdir()) == [history]


def test_no_time_is_told_from_the_first_moments(monkeypatch, caplog):
    monkeypatch.setattr(progress, "LOG_FIRST", 0)
    monkeypatch.setattr(progress, "_can_draw_bar", lambda: False)
    caplog.set_level(logging.INFO, progress.log.name)
    with progress.progress("Counting") as update:
        for count in (1, 2, 500, 600):
            update(count, count / 1000)
    assert [each.partition(", about")[0] for each in caplog.messages] == [
        "Counting: 1 reports",
        "Counting: 500 reports (50%",
    ]
