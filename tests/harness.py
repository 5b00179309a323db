"""Running the product as a user does: a configuration file, the command, and generated histories."""

import copy
import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import islice

import pytest
from typer.testing import CliRunner

from adapters.synthetic.stories import stories
from bot.app import App
from bot.cli import app
from bot.config.loading import load_config
from bot.daemon.daemon import ONCE_WAITS_SECONDS, Daemon
from bot.quality.status import status_of
from bot.site.server import site_of

COMMAND = [sys.executable, "-m", "bot"]
QUICK = {
    "assignees": {"model": "recent", "precision": 0.1},
    "duplicates": {"model": "fulltext"},
    "components": {"model": "recent"},
    "labels": {"model": "recent"},
    "comments": {"settle_seconds": 0},
    "review": {"undo_seconds": 0},
    "site": {"port": 0},
}
"""Models that need no fitting, and a target that a short record reaches, for tests that are not about accuracy."""
ACTIONS = {"actions": ["assign", "duplicate", "component", "label", "reply", "close"]}

CRASH = (
    "Quota gauge overflows when the archive is rebalanced",
    "The quota gauge wraps to zero after a rebalance of cold archive shards.",
)
"""Like nothing in a synthetic history, so that filing it twice makes a verbatim copy and nothing else."""
TRACE = "\n".join(f"  at quota.{name}()" for name in ("Gauge.wrap", "Shard.rebalance", "Archive.compact", "Cold.run"))


names_someone = pytest.mark.parametrize("past", ["specialist"], indirect=True)
"""With this, the `bot` fixture names a person on a report whose title mentions a quota, on either tracker."""


def file_storm(double):
    """Four people meet one stack trace."""
    titles = "Crash at night", "Lost my work", "Window vanished", "Quits on Tuesdays"
    return [double.file(title, f"{title}, sadly.\n{TRACE}", f"user{n}", "Grid") for n, title in enumerate(titles)]


def file_copy(double):
    return double.file(*CRASH, component="Grid"), double.file(*CRASH, reporter="ruth", component="Grid")


def file_for_people(double, count, title="Sorting hangs"):
    """Reports that each get a name, being no flood."""
    return [double.file(f"{title} in sheet {n}", reporter=f"user{n}", component="Grid") for n in range(count)]


def synthetic_history(count, seed=1):
    """Rows of a history file, one a day, ending ten days ago."""
    start = datetime.now(UTC).replace(microsecond=0) - timedelta(days=count + 10)
    rows = []
    for story in islice(stories(seed), count):
        filed = start + timedelta(days=story.id)
        closed = filed + timedelta(hours=round(story.delay * 48))
        rows.append(
            {
                **{key: getattr(story, key) for key in ("id", "title", "body", "product", "component", "reporter")},
                "resolution": story.resolution,
                "duplicate_of": story.duplicate_of,
                "labels": [],
                "created_at": stamp(filed),
                "closed_at": stamp(closed) if story.resolution else None,
                "assignee": story.owner,
                "assigned_at": stamp(filed + timedelta(hours=1)) if story.owner else None,
                "fixer": story.owner,
            }
        )
    return rows


def history_with_specialist(count):
    """A newcomer fixed the last 10 reports, all on quotas, so that name is news even without components."""
    rows = synthetic_history(count)
    for row in rows[-10:]:
        row |= {"title": f"Quota of team{row['id']} is misprinted on its cover", "body": "", "component": "Grid"}
        row |= {"resolution": "fixed", "duplicate_of": None, "assignee": "dev13", "fixer": "dev13"}
        filed = datetime.fromisoformat(row["created_at"])
        row |= {"assigned_at": stamp(filed + timedelta(hours=1)), "closed_at": stamp(filed + timedelta(hours=2))}
    return rows


def cut_off(rows, moment):
    """The history as it would have been exported at that moment."""
    kept = copy.deepcopy([row for row in rows if row["created_at"] <= moment])
    for row in kept:
        if (row["assigned_at"] or row["closed_at"] or "9") > moment:
            row |= {"assignee": None, "assigned_at": None}
        if (row["closed_at"] or "9") > moment:
            row |= {"resolution": None, "closed_at": None, "fixer": None, "duplicate_of": None}
        for key in ("comments", "changes"):
            row[key] = [each for each in row.get(key, []) if each["at"] <= moment]
    return kept


def stamp(time):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ")


def write_history(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def triagist(*arguments, cwd=None, **environment):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True, timeout=900)


def toml(tables, trackers=()):
    def value(item):
        if isinstance(item, dict):
            return "{" + ", ".join(f"{json.dumps(key)} = {value(inner)}" for key, inner in item.items()) + "}"
        return f"[{', '.join(map(value, item))}]" if isinstance(item, list) else json.dumps(item)

    sections = [(f"[{name}]", table) for name, table in tables.items()] + [("[[trackers]]", each) for each in trackers]
    return "".join(
        f"{head}\n" + "".join(f"{key} = {value(item)}\n" for key, item in table.items()) for head, table in sections
    )


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not come about"
        time.sleep(0.05)
    return result


class Bot:
    """A configured bot in a folder. `once` runs it in this process, as a fresh daemon each time."""

    def __init__(self, folder, *trackers, base=QUICK, **tables):
        self.folder, self.trackers, self.base = folder, trackers, base
        self.path = folder / "triagist.toml"
        self.configure(**tables)

    def configure(self, mode="post", tracker=None, each=None, **tables):
        """`tracker` has keys for every [[trackers]] table, and `each` for one each."""
        entries = []
        for number, double in enumerate(self.trackers):
            os.environ[f"TRIAGIST_TEST_KEY_{number}"] = double.token
            own = {"token_env": f"TRIAGIST_TEST_KEY_{number}", "mode": mode, "poll_seconds": 0.2}
            entries.append(double.settings() | own | (tracker or {}) | (each[number] if each else {}))
        merged = {name: self.base.get(name, {}) | tables.get(name, {}) for name in {**self.base, **tables}}
        self.path.write_text(toml(merged, entries), encoding="utf-8")

    @property
    def config(self):
        return load_config(self.path)

    @property
    def store(self):
        return App(self.config).stored()[0].store

    def daemon(self):
        return Daemon(App(self.config, patience=ONCE_WAITS_SECONDS), self.config.trackers)

    def once(self):
        return self.daemon().run_once()

    def serving(self, daemon):
        return site_of(daemon)

    def let_waits_pass(self):
        if (waits := App(self.config).waits).path.exists():
            waits.write("update holds set since = since - seconds")

    def let_unknown_writes_settle(self):
        self.store.database.write("update actions set not_before = 0 where state = 'sending'")

    def restart_waits(self):
        """So that no wait ends because the test is slow."""
        App(self.config).waits.write("update holds set since = ?", time.time())

    def invoke(self, *arguments):
        """The exit code of a command, run in this process."""
        return CliRunner().invoke(app, [*map(str, arguments), "-c", str(self.path)], catch_exceptions=False).exit_code

    def status(self):
        return status_of(self.store)

    def state(self, id):
        action = self.store.actions.comment_on(id)
        return action and action.state

    def command(self, *arguments, **environment):
        return triagist(*arguments, cwd=self.folder, **environment)

    def stored(self):
        """Every byte that the bot has written. Closing the files in this process would drop SQLite's locks."""
        return subprocess.run(["cat", *self.folder.glob("triagist.db*")], capture_output=True).stdout

    def log(self):
        return (self.folder / "log").read_text(encoding="utf-8")

    def site(self):
        """The address at which the running command serves the site."""
        return eventually(lambda: re.findall(r"site is at (http\S+/)", self.log()))[-1]

    @contextmanager
    def running(self, *arguments):
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen([*COMMAND, *(arguments or ["run"])], cwd=self.folder, stderr=log, stdout=log)
        try:
            yield process
        finally:
            process.kill()
            process.wait()
