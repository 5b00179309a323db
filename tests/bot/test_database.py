"""Erasing holds up no one, and no two connections write or checkpoint at once."""

import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from filelock import FileLock

from bot.store.files.database import Database
from bot.triage.checkpoints import Checkpoint
from tests.doubles.bugzilla import BugzillaDouble
from tests.harness import ACTIONS, CRASH, Bot, eventually, synthetic_history, triagist

RELEASED = Path(__file__).parents[1] / "releases/0.2.0.sqlite"


@pytest.fixture
def double():
    with BugzillaDouble() as double:
        yield double


@contextmanager
def long_reader(path):
    script = "import sqlite3, sys; c = sqlite3.connect(sys.argv[1]); c.execute('begin'); "
    script += "print(c.execute('select count(*) from reports').fetchone(), flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script, path], stdin=-1, stdout=-1) as reader:
        reader.stdout.readline()
        yield
        reader.communicate(b"\n")


def record_statements(monkeypatch, note):
    connect = sqlite3.connect

    def traced(path, **options):
        (connection := connect(path, **options)).set_trace_callback(lambda sql: note(Path(path), sql.lower()))
        return connection

    monkeypatch.setattr(sqlite3, "connect", traced)


def test_no_write_waits_for_a_long_reader_and_the_erasure_ends_after_it(bot, double, monkeypatch):
    monkeypatch.setattr("bot.store.files.database.WAIT_SECONDS", 10**6)  # A write that waited would never end.
    secret = double.file("Zanzibar token forgery")
    jobs = bot.daemon().jobs[0]
    assert jobs.poll()
    with long_reader(bot.folder / "triagist.db"):
        assert jobs.store.purge([secret])
        double.hide(secret)
        double.file(*CRASH)
        assert jobs.poll() and jobs.finish_erasing()
        assert b"anzibar" in bot.stored()
    assert jobs.finish_erasing()
    assert b"anzibar" not in bot.stored()


def test_a_rewrite_gives_way_to_a_persons_write(bot, monkeypatch):
    monkeypatch.setattr("bot.store.files.database.STEPS_BETWEEN_CHECKS", 10)
    database, begun = bot.store.database, threading.Event()

    def await_the_write(sql):
        if sql == "vacuum":
            begun.set()
            eventually(lambda: not list(bot.folder.glob("*-rewriting")))

    database.connection.set_trace_callback(await_the_write)
    writing = ThreadPoolExecutor(1).submit(lambda: begun.wait() and bot.command("pause"))
    assert not database.rewrite()
    assert (writing.result().returncode, bot.status()["paused"]) == (0, True)
    database.connection.set_trace_callback(None)
    assert database.rewrite()


def test_a_large_file_is_rewritten_outside_polls_and_never_while_a_decision_can_be_undone(bot, double, monkeypatch):
    monkeypatch.setattr("bot.store.erasing.REWRITTEN_AT_ONCE", 0)
    monkeypatch.setattr("bot.store.erasing.BYTES_A_SECONDS_DELAY", 1e15)
    bot.configure("review", ACTIONS)
    id, statements = double.file(*CRASH), []
    assert bot.once()
    record_statements(monkeypatch, lambda path, sql: statements.append(sql))
    bot.invoke("act", id, "--assign", "dev3")
    double.edit(id, body="Never mind.")
    assert bot.once()
    jobs = bot.daemon().jobs[0]
    double.skew += 601
    assert jobs.poll()
    assert "vacuum" not in statements
    assert jobs.finish_erasing()
    assert "vacuum" in statements


def test_every_commit_and_checkpoint_holds_the_lock_that_all_processes_share(double, tmp_path, monkeypatch):
    guarded, unguarded = set(), []

    def note(path, sql):
        if sql.startswith(("commit", "release", "vacuum", "pragma wal_check", "insert", "update", "delete", "replace")):
            try:
                FileLock(f"{path}-writing", blocking=False).acquire().lock.release()
                unguarded.append(sql)
            except TimeoutError:
                guarded.add((path.name, sql.split()[0]))

    record_statements(monkeypatch, note)
    double.load(synthetic_history(4))
    ids = [double.file(*CRASH, reporter=who) for who in ("rita", "ruth")]
    bot = Bot(tmp_path, double, base={"review": {"undo_seconds": 0}}, tracker=ACTIONS)
    assert bot.once()
    assert [bot.invoke(*each) for each in (["act", ids[1], "--assign", "dev3"], ["forget", ids[0]])] == [0, 0]
    assert bot.once()
    assert unguarded == []
    assert guarded >= {(name, verb) for name in ("triagist.db", "triagist.db.cache") for verb in ("commit", "pragma")}


def test_a_database_is_not_upgraded_under_an_older_daemon_but_can_be_backed_up(tmp_path):
    path = Path(shutil.copy(RELEASED, tmp_path / "triagist.db"))
    (tmp_path / "triagist.toml").write_text('[[trackers]]\nkind = "github"\nrepository = "acme/widget"\n')
    with FileLock(f"{path}.lock"):
        refused, backup = triagist("status", "--db", path), triagist("backup", "copy.db", cwd=tmp_path)
    assert (refused.returncode, "Stop the daemon" in refused.stderr, backup.returncode) == (1, True, 0)
    assert path.read_bytes() == RELEASED.read_bytes()
    with closing(Database(tmp_path / "copy.db", upgrade=False)) as copy:
        assert copy.value("select name from _sqlite_migrations order by rowid desc") == "outcomes_in_time"
    assert triagist("status", "--db", path).returncode == 0


def test_trackers_with_long_keys_have_a_checkpoint_each_and_a_stray_one_is_deleted(bot):
    keys = "microsoft/vscode-python", "microsoft/vscode-python-debugger"
    assert len({Checkpoint(bot.config.database, key).path for key in keys}) == 2
    own = set(bot.folder.glob("*.checkpoint-*"))
    (bot.folder / f"triagist.db.checkpoint-{keys[0].encode().hex()[:40]}").write_text("Old text")
    assert bot.once()
    assert set(bot.folder.glob("*.checkpoint-*")) == own != set()
