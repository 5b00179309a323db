"""A database of each release opens whole. Its reports are synthetic."""

import json
import re
import shutil
import sqlite3
import time
from contextlib import closing
from itertools import product
from pathlib import Path

import pytest

from bot.actions.comments.review import Review
from bot.actions.fields import DISMISSED_FINDING
from bot.backlog.findings import current_findings
from bot.config.schema import Site
from bot.site.app import create_app
from bot.store.files.migrations import MIGRATIONS
from bot.terminal.options import open_app
from bot.web.view import Section, View
from models.domain.events import Commented
from tests.doubles.bugzilla import BugzillaDouble
from tests.harness import CRASH, Bot, triagist

FOLDER = Path(__file__).parents[1] / "releases"
RELEASES = sorted(FOLDER.glob("*.sqlite"))
CHANGING = {"precision"}


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_a_released_database_opens_whole(release, tmp_path):
    path = Path(shutil.copy(release, tmp_path))
    [status] = json.loads(triagist("status", "--db", path, "--json").stdout)["trackers"]
    [bot] = open_app(None, path).stored()
    store, site = bot.store, create_app(View(Site(), [Section(bot)])).test_client()

    assert (status["reports"], status["duplicates"]["live"]["accepted"]) == (16, 1)
    assert [store.actions.comment_on(id).state for id in (14, 15, 16)] == ["posted", "rejected", "waiting"]
    assert store.mirror.record(14).changes[-1].duplicate_of == 13
    assert all(store.suggestions.suggestion(id) for id in store.mirror.ids())
    assert CRASH[0] in site.get("/").text
    assert "rejected by reviewer (Not needed)" in site.get("/report?id=15").text


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_a_release_keeps_its_pause_its_decisions_and_its_waiting_comment(release, tmp_path):
    path, decisions = Path(shutil.copy(release, tmp_path)), "select report, at, who, note from decisions order by rowid"
    with closing(sqlite3.connect(path)) as old, old:
        old.execute("update trackers set paused = 1")
        before = old.execute(decisions).fetchall()
    [bot] = open_app(None, path).stored()

    assert bot.store.state.paused
    assert list(map(tuple, bot.store.database.rows(decisions))) == before != []
    Review(bot.triager("ann"), 16).approve()
    assert bot.store.actions.comment_on(16).state == "ready"


@pytest.fixture
def bot_0_3_0(tmp_path):
    """This bot was paused before its last decision, which assigns report 13, could be sent."""
    [bot] = open_app(None, Path(shutil.copy(FOLDER / "0.3.0.sqlite", tmp_path))).stored()
    return bot


def test_the_replies_and_the_close_of_0_3_0_are_kept(bot_0_3_0):
    store = bot_0_3_0.store
    site = create_app(View(Site(), [Section(bot_0_3_0)])).test_client()
    assert [(each.kind, each.state) for each in store.actions.decided_on(6)] == [
        ("reply", "posted"),
        ("close", "posted"),
    ]
    assert not store.mirror.record(6).is_open
    assert "Thank you. We can reproduce this." in site.get("/entry?id=13").text


def test_a_decision_that_0_3_0_had_not_sent_still_waits_and_can_be_undone(bot_0_3_0):
    store = bot_0_3_0.store
    assert store.state.paused
    assert [(each.report, each.kind) for each in store.actions.in_state("ready")] == [(13, "assign")]
    assert bot_0_3_0.triager("ann").undo(13).description == "assign to dev3@example.org"
    assert store.actions.in_state("ready") == []


def test_a_finding_that_was_dismissed_in_0_3_0_returns_only_when_that_is_undone(bot_0_3_0):
    store, roster = bot_0_3_0.store, bot_0_3_0.roster()
    change = store.mirror.merged.all()[-1]
    assert (change.title, change.paths) == ("Widen the quota gauge", ("quota/gauge.py",))
    assert {(each.report, each.change) for each in store.fixes.on_open_reports(0)} == {(15, change.id), (16, change.id)}
    assert current_findings(store, roster, 13) == {}

    [dismissal] = store.decisions.with_verb(DISMISSED_FINDING)
    bot_0_3_0.triager("ann").undo(13, dismissal.id)
    assert [(each.kind, each.change) for each in current_findings(store, roster, 13)[13]] == [("named", change.id)]


def test_what_triagers_did_in_0_2_0_is_kept(tmp_path):
    [bot] = open_app(None, Path(shutil.copy(FOLDER / "0.2.0.sqlite", tmp_path))).stored()
    store = bot.store
    assert [(each.kind, each.state) for each in store.actions.decided_on(13)] == [("label", "posted")]
    assert [each.login for each in store.team.absences()] == ["dev2@example.org"]
    assert [(each.login, each.name) for each in store.team.ownerships()] == [("dev3@example.org", "Charts")]
    assert list(store.aside.all(0)) == [15]
    assert store.second_looks.rankings.suggestion(13).primary("assignees").candidates
    assert store.backlog.guesses()


def test_a_finding_that_0_2_0_drew_from_a_declaration_is_dropped(tmp_path):
    path = Path(shutil.copy(FOLDER / "0.2.0.sqlite", tmp_path))
    with closing(sqlite3.connect(path)) as old, old:
        old.execute("update backlog set finding = 'owner', task = 'assignees', key = 'dora', chance = 0.9")
        old.execute("""update backlog_rankings set candidates = '[["dora",0.9,0.9,[["declared",0,0]]]]'""")
    [bot] = open_app(None, path).stored()
    assert bot.store.backlog.guesses() == []


def test_a_decision_that_0_2_0_had_not_sent_can_be_undone(tmp_path):
    path = Path(shutil.copy(FOLDER / "0.2.0.sqlite", tmp_path))
    with closing(sqlite3.connect(path)) as old, old:
        old.execute("update actions set state = 'ready', attempts = 0 where kind = 'label'")
    [bot] = open_app(None, path).stored()
    undone = bot.triager("ann").undo(13)
    assert (undone.description.startswith("add the label "), list(undone.decision.seen.values())) == (True, [0])
    assert [each.state for each in bot.store.actions.decided_on(13)] == ["undone"]


def differences(before, after):
    """Where the status no longer says what it said, apart from what depends on the moment or has a new meaning."""
    if not isinstance(before, dict):
        return [] if after == (pytest.approx(before) if isinstance(before, float) else before) else [(before, after)]
    return [(key, each) for key in before.keys() - CHANGING for each in differences(before[key], after[key])]


@pytest.fixture
def upgraded(tmp_path):
    """A paused bot of release 0.1.0 and its tracker, at the time when that release last ran."""
    then = json.loads((FOLDER / "0.1.0-bugzilla.json").read_text())
    shutil.copy(FOLDER / "0.1.0-bugzilla.sqlite3", tmp_path / "triagist.db")
    with BugzillaDouble() as double:
        double.skew = then["made_at"] - time.time()
        double.load(then["rows"])
        double.comment(42, then["posted"][0], double.login)
        double.mark_duplicate(42, 41)
        yield Bot(tmp_path, double, base={}, tracker={"name": "ledgerly"}), double, then["status"]


def test_check_leaves_an_old_database_as_it_is(upgraded):
    bot, _, _ = upgraded
    bot.configure("post", {"name": "ledgerly"}, skip={"components": ["Removed"]}, embeddings={"enabled": False})
    before = (bot.folder / "triagist.db").read_bytes()
    result = bot.command("check")
    assert (result.returncode, "`triagist run` upgrades it" in result.stdout) == (0, True), result.stdout
    assert (bot.folder / "triagist.db").read_bytes() == before
    bot.status()
    assert '"Removed" matches no component' in bot.command("check").stdout


def test_an_old_comment_is_counted_by_its_names(upgraded):
    bot, _, _ = upgraded
    database = bot.store.database
    database.write(
        "update outcomes set spoke = 1, lines = 3, hit = 1, right_lines = 1 where task = 'assignees' and not shadow"
    )
    assert bot.status()["assignees"]["online"]["precision"] == pytest.approx(1 / 3)


def test_a_live_bot_of_the_last_release_carries_on(upgraded):
    bot, double, before = upgraded
    with closing(sqlite3.connect(bot.folder / "triagist.db")) as old:
        rankings = old.execute("select count(*) from rankings").fetchone()[0]
    assert differences(before, bot.status()) == []

    double.skew -= 86400
    double.comment(7, "Perhaps the same as bug 3", "dev2")
    double.skew += 86400
    bot.configure(tracker={"name": "renamed"})
    assert bot.once()
    after = bot.status()
    assert (after["paused"], after["reports"], after["outbox"]) == (True, before["reports"], before["outbox"])
    for task, figure in product(("assignees", "duplicates"), ("mrr", "cases")):
        assert after[task]["online"][figure] == pytest.approx(before[task]["online"][figure])
    assert bot.store.database.value("select count(*) from rankings where task != 'components'") == rankings
    assert [each.links for each in bot.store.events if isinstance(each, Commented) and each.id == 7] == [(3,)]
    assert not re.search(b"hunter2|anzibar", bot.stored())

    bot.command("resume")
    fresh = double.file(*CRASH, reporter="noor")
    assert bot.once()
    assert [len(double.bot_comments(id)) for id in (42, 43, 44, fresh)] == [1, 0, 0, 1]
    assert bot.store.decisions.on(43)[0].note == "Not needed"


def test_an_interrupted_migration_loses_nothing(upgraded, monkeypatch):
    bot, _, before = upgraded
    last, step = list(MIGRATIONS.items())[-1]

    def killed(db):
        step(db)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setitem(MIGRATIONS, last, killed)
        bot.status()
    assert differences(before, bot.status()) == []


def test_the_command_tells_the_version_that_the_changelog_names_last():
    latest = re.search(r"^## (\d\S+)", (FOLDER.parents[1] / "CHANGELOG.md").read_text(encoding="utf-8"), re.M)[1]
    assert triagist("--version").stdout == f"triagist {latest}\n"
    assert (FOLDER / f"{latest}.sqlite").exists()
