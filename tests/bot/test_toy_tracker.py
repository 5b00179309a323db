"""A tracker that is defined wholly here works with every command, with no change elsewhere."""

import time
from datetime import datetime
from pathlib import Path

import pytest
import requests
from typer.testing import CliRunner

from adapters.kinds import KINDS
from adapters.settings import TrackerSettings
from adapters.setup import Finding, Starter
from adapters.tracker import MARKER, Page, Record, Tracker
from bot.app import App
from bot.cli import app
from bot.config.loading import load_config
from bot.daemon.daemon import Daemon
from bot.site.server import site_of
from models.domain.reports import Report
from tests.harness import CRASH, QUICK, synthetic_history, toml, write_history

STARTER = """
{% macro table() %}
wall = {{ wall|toml }}
{% endmacro %}
{% macro advice() %}
Pin a note to the {{ wall }} wall.
{% endmacro %}
"""


class Pinboard(Tracker):
    def __init__(self):
        self.records, self.comments = {}, {}

    def pin(self, id, at, title, body):
        report = Report(id, at, title, body, reporter=f"user{id}")
        self.records[id] = Record(report, title=title)

    def now(self):
        return time.time()

    def cursor_at(self, time):
        return str(time)

    def scan(self, cursor, lookback=0):
        since = float(cursor or 0) - lookback
        changed = (
            record
            for record in self.records.values()
            if max((change.at for change in record.changes), default=record.report.created_at) >= since
        )
        yield Page(tuple(changed), str(self.now()))

    def fetch(self, ids):
        return {id: self.records[id] for id in self.visible(ids)}

    def visible(self, ids):
        return self.records.keys() & ids

    def find_comment(self, id):
        return str(id) if id in self.comments else None

    def prepare_post(self, id):
        def post(text):
            self.comments[id] = text
            return str(id)

        return post


@pytest.fixture
def board(tmp_path, monkeypatch):
    board = Pinboard()
    (template := tmp_path / "starter.jinja").write_text(STARTER)

    class PinboardSettings(TrackerSettings):
        required = ("wall",)
        wall: str = ""

        @classmethod
        def recognise(cls, options):
            scheme, _, wall = options.address.partition("://")
            return Starter(template, {"wall": wall, "mode": "post"}) if scheme == "pinboard" else None

        def check(self, tracker):
            yield Finding("note", f"The {self.wall} wall holds {len(tracker.records)} notes.")

        def build(self, token):
            return board

        @property
        def address(self):
            return f"pinboard/{self.wall}"

    monkeypatch.setitem(KINDS, "pinboard", PinboardSettings)
    monkeypatch.setattr(Daemon, "stop_on_signals", lambda self, exit_code: None)
    monkeypatch.chdir(tmp_path)
    return board


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_it_is_set_up_seeded_commented_on_and_shown(board, tmp_path):
    history = synthetic_history(100)
    for row in history:
        board.pin(row["id"], datetime.fromisoformat(row["created_at"]).timestamp(), row["title"], row["body"])

    assert "Pin a note to the kitchen wall.\nTo let triagers" in run("init", "pinboard://kitchen")
    path = Path("triagist.toml")
    written = path.read_text().partition("[assignees]")[0]
    assert 'kind = "pinboard"\nwall = "kitchen"\n' in written
    path.write_text(written + toml(QUICK | {"embeddings": {"enabled": False}}))

    assert "ok   pinboard/kitchen can be read" in (checked := run("check"))
    assert "note The kitchen wall holds 100 notes." in checked

    del board.records[50]
    assert "99 of them are public reports of pinboard/kitchen" in run("seed", write_history(tmp_path / "h", history))

    run("run", "--once")
    for id in (101, 102):
        board.pin(id, board.now(), *CRASH)
    run("run", "--once")
    assert MARKER in board.comments[102] and "bug 101" in board.comments[102]

    config = load_config(path)
    with site_of(Daemon(App(config), config.trackers)) as site:
        pages = {page: requests.get(site + page) for page in ("", "history", "quality", "report?id=102")}
    assert all(page.ok and "post mode" in page.text for page in pages.values())
    assert CRASH[0] in pages["report?id=102"].text
