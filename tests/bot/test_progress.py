"""Long work tells how far it is, and the time left."""

import logging
import re
import time

import pytest
from typer.testing import CliRunner

from bot.cli import app
from bot.common import progress
from tests.harness import synthetic_history, write_history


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
