"""A large tracker's inbox opens on its latest reports, and its first sync ends as if it had read everything first."""

import itertools
import json
import threading
import time
from unittest.mock import patch

import pytest

from bot.common.errors import Stopped
from bot.site.app import create_app
from bot.sync import latest
from bot.sync.backfill import backfill
from bot.sync.mirroring import stored_pages
from bot.web.view import Section, View
from models.domain.reports import DAY
from tests.clones import Repository, needs_git
from tests.doubles.base import Fault
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.github import GitHubDouble
from tests.harness import ACTIONS, CRASH, QUICK, Bot, eventually, file_copy, read_lines, synthetic_history

SIZE = 330
COMPARED = (
    "select report, at, kind, actor, data, position from events order by position",
    "select id, created_at, title, component, labels, filed, body from reports order by id",
    "select key, login, name, assignable, member from people order by key",
    "select ranked_from, standing, judged_through, log_length, is_provisional, backfill from trackers",
    "select report, text from actions where decision is null order by report",
)
RECORD = "suggestions rankings outcomes second_looks second_rankings storms retrains change_rankings change_guesses"

on_github = pytest.mark.parametrize("double", [GitHubDouble], indirect=True)
on_bugzilla = pytest.mark.parametrize("double", [BugzillaDouble], indirect=True)


@pytest.fixture(autouse=True)
def small_first_batch(monkeypatch):
    """The first batch is one page in each order."""
    monkeypatch.setattr(latest, "WANTED", {"filed": 20, "active": 1})


@pytest.fixture
def tracker(double):
    """Reports are filed in pairs within one second, so that the order of reading would show in the log."""
    rows = synthetic_history(SIZE)
    for first, second in zip(rows[::2], rows[1::2], strict=True):
        second["created_at"] = first["created_at"]
    rows[4] |= {"title": CRASH[0], "body": CRASH[1], "resolution": "other", "closed_at": rows[9]["created_at"]}
    double.load(rows)
    return double


def bot_in(folder, double, **tables):
    folder.mkdir(exist_ok=True)
    return Bot(folder, double, **tables)


def read_whole(folder, double, monkeypatch, **tables):
    with monkeypatch.context() as patched:
        patched.setattr(latest, "WANTED", {"filed": 100 * SIZE})
        bot = bot_in(folder / "whole", double, **tables)
        assert bot.once()
    return bot


def state_of(bot):
    database = bot.store.database
    state = {sql: list(map(tuple, database.rows(sql))) for sql in COMPARED}
    for table in RECORD.split():
        state[table] = sorted((tuple(row)[1:] for row in database.rows(f"select * from {table}")), key=repr)
    return state


def assert_same(bot, other):
    ours, theirs = state_of(bot), state_of(other)
    for name in ours:
        assert ours[name] == theirs[name], name


def polled(bot):
    jobs = bot.daemon().jobs[0]
    assert jobs.poll()
    return jobs


def page_of(jobs, path="/"):
    site = create_app(View(jobs.bot.config.site, [Section(jobs.bot, jobs.is_stalled)])).test_client()
    return " ".join(site.get(path).text.split())


def test_it_ends_as_a_sync_that_read_everything_first(tracker, tmp_path, monkeypatch):
    """The models are the default ones. The bot stops after each page, and the tracker changes meanwhile."""
    tables = {"base": {name: QUICK[name] for name in ("comments", "site")}, "mode": "review"}
    tables["duplicates"] = {"share": 0.5}  # The synthetic history has so many duplicates that it spends the default.
    is_github = isinstance(tracker, GitHubDouble)
    copy, bot = tracker.file(*CRASH, "ruth", "Grid"), bot_in(tmp_path, tracker, **tables)
    if is_github:
        tracker.merge("Fix the sorting of charts", "Fixes #7", "dev3", "a" * 40)
    jobs = polled(bot)
    assert jobs.store.suggestion(copy) and not jobs.store.mirror.record(5)
    tracker.comment(copy, "It also happens with warm shards, after the compaction.", "ruth")

    originals = {row["duplicate_of"] for row in synthetic_history(SIZE)}  # A link to one outlasts its hiding.
    for old in (12, 150, 220):
        hidden = next(id for id in range(old + 1, SIZE) if id not in originals)
        next(stored_pages(jobs.client, is_backfill=True))
        tracker.comment(old, "Still here in the new version", "rita")
        tracker.file(f"Sorting hangs in sheet {old}", component="Grid")
        tracker.hide(hidden)
        jobs = polled(bot)
        jobs.store.purge([hidden])
    assert len(jobs.triage.loop.engine.table) < 200 < len(jobs.store.mirror)
    assert bot.state(copy) is None

    assert bot.once()
    assert bot.state(copy) == "waiting"
    assert bot.store.suggestion(copy).primary("duplicates").candidates[0].key == 5
    assert_same(bot, read_whole(tmp_path, tracker, monkeypatch, **tables))


def test_meanwhile_triagers_act_and_the_bot_posts_nothing(tracker, tmp_path):
    original, copy = file_copy(tracker)
    tracker.reopen(30)
    bot = bot_in(tmp_path, tracker, tracker=ACTIONS)
    jobs = polled(bot)
    assert {30, original, copy} <= set(jobs.store.mirror.ids()) and len(jobs.store.mirror) < SIZE / 2
    assert "fetching the tracker's history: 0% done" in page_of(jobs).replace("&#39;", "'")
    assert "once it has learned from the whole history" in page_of(jobs, f"/?id={copy}")
    assert all("has not been fetched yet" in page_of(jobs, path) for path in ("/entry?id=5", "/?id=5"))
    assert "still fetching the history" in bot.command("act", copy, "--duplicate-of", 5).stderr

    assert bot.invoke("act", original, "--assign", "dev3") == 0
    assert jobs.execute()
    assert [each.state for each in jobs.store.actions.decided_on(original)] == ["posted"]
    assert tracker.bot_comments(copy) == []

    with patch.object(jobs.client, "give_way", side_effect=[None, Stopped]):  # It stops after two pages.
        jobs.guard(jobs.backfill)
    progress = bot.status()["history"]
    assert progress["stage"] == "fetching" and 0.4 < progress["share"] < 0.7
    assert jobs.store.state.backfill_due_at
    jobs.store.update(backfill_due_at=jobs.store.clock() + 600)
    assert "% done, about 10 min left. Until" in " ".join(bot.command("status").stdout.split())

    backfill(jobs.client, ranking=jobs.triage.working)
    later = tracker.file("Charts flicker", component="Charts")
    assert jobs.poll() and jobs.execute()
    assert bot.status()["history"]["stage"] == "learning"
    assert jobs.triage.consult(jobs.store.mirror.report(later)) and tracker.bot_comments(copy) == []

    assert jobs.backfill() and jobs.poll() and jobs.execute() and bot.once()
    assert (bot.status()["history"], len(tracker.bot_comments(copy))) == (None, 1)
    assert jobs.store.database.column("select distinct report from outcomes where prompted") == [original]
    assert [each.state for each in jobs.store.actions.decided_on(original)] == ["posted"]


@pytest.mark.parametrize("method", ["rank_latest", "end_backfill", "end_scan", "end"])
@on_bugzilla
def test_a_crash_after_any_step_loses_nothing(tracker, tmp_path, monkeypatch, method):
    _, copy = file_copy(tracker)
    bot = bot_in(tmp_path, tracker, mode="review")
    jobs = bot.daemon().jobs[0] if method == "rank_latest" else polled(bot)
    owner = jobs.store.provisional if method == "end" else jobs.store
    step = getattr(owner, method)

    def crash(*arguments):
        if method != "end":
            step(*arguments)
        if method != "end_scan" or jobs.store.state.is_learning_again:
            raise KeyboardInterrupt

    monkeypatch.setattr(owner, method, crash)
    with pytest.raises(KeyboardInterrupt):
        jobs.poll() and jobs.backfill()
    assert bot.state(copy) is None
    assert bot.once()
    assert_same(bot, read_whole(tmp_path, tracker, monkeypatch, mode="review"))


def test_the_daemon_finishes_through_kills_and_errors(double, tmp_path):
    """This runs the command, with the real size of the first batch."""
    double.load(synthetic_history(900))
    _, copy = file_copy(double)
    bot, requests = bot_in(tmp_path, double), itertools.count(1)
    double.delay = 0.02
    with bot.running():
        eventually(lambda: "comes next" in bot.log() and bot.store.state.backfill)
    assert bot.store.state.is_provisional and double.bot_comments(copy) == []
    double.fault = lambda request: Fault("error") if next(requests) % 23 == 0 and request.method == "GET" else None
    with bot.running():
        eventually(lambda: double.bot_comments(copy), 120)
    assert (len(bot.store.mirror), len(double.bot_comments(copy))) == (902, 1)


@on_bugzilla
def test_a_page_that_hangs_holds_up_no_check_of_what_is_public(tracker, tmp_path):
    jobs, is_asked, release = polled(bot_in(tmp_path, tracker)), threading.Event(), threading.Event()

    def hang(request):
        if request.path.endswith("/bug/1/history") and not is_asked.is_set():
            is_asked.set()
            return Fault("stall", seconds=0, until=release)
        return None

    tracker.fault = hang
    (thread := threading.Thread(target=jobs.backfill)).start()
    try:
        assert is_asked.wait(60)
        tracker.hide(SIZE)
        assert jobs.bot.visibility.find_hidden([SIZE - 1, SIZE], 0) == {SIZE}
    finally:
        release.set()
        thread.join()


@on_github
def test_no_page_of_the_history_comes_between_an_actions_check_and_its_write(tracker, tmp_path, monkeypatch):
    monkeypatch.setattr("bot.sync.backfill.LONGEST_PAUSE", 0)
    id = tracker.file(*CRASH)
    jobs = polled(bot := bot_in(tmp_path, tracker, tracker=ACTIONS))
    assert bot.invoke("act", id, "--reply", "Thank you") == 0
    tracker.delay, start = 0.05, len(tracker.requests)
    (thread := threading.Thread(target=backfill, args=[jobs.client])).start()
    eventually(lambda: any("/issues?" in path for _, path in tracker.requests[start:]))
    assert jobs.execute()
    thread.join()
    paths = [path for _, path in tracker.requests[start:]]
    about = [index for index, path in enumerate(paths) if f"/issues/{id}" in path]
    pages = [index for index, path in enumerate(paths) if "/issues?" in path]
    assert len(tracker.thread(id)) == 1
    assert [index for index in pages if about[0] < index < about[-1]] == []
    assert pages[-1] > about[-1]


@on_github
def test_the_history_leaves_a_reserve_of_the_quota(tracker, tmp_path):
    original, copy = file_copy(tracker)
    bot = bot_in(tmp_path, tracker, tracker=ACTIONS)
    polled(bot)
    tracker.quota, tracker.quota_reset, tracker.spent["graphql"] = 100, int(tracker.clock()) + 3000, 77
    assert not bot.once()
    assert "kept for polls and actions" in bot.status()["error"]
    assert 80 < tracker.spent["graphql"] < 85 and bot.store.state.backfill

    assert bot.invoke("act", original, "--reply", "Thank you") == 0
    assert not bot.once()
    assert (len(tracker.thread(original)), tracker.bot_comments(copy)) == (1, [])

    tracker.quota_reset = 0
    assert bot.once()
    assert (bot.status()["error"], len(tracker.bot_comments(copy))) == (None, 1)


@on_github
def test_pull_requests_cannot_prolong_the_first_batch(double, tmp_path):
    double.load(synthetic_history(30))
    for _ in range(4000):
        double.open_pull_request()
    new = double.file(*CRASH)
    jobs = polled(bot_in(tmp_path, double))
    assert jobs.store.suggestion(new)
    assert sum("direction=desc" in path for _, path in double.requests) <= sum(latest.MOST_PAGES.values())


@on_bugzilla
def test_an_older_releases_unfinished_first_sync_is_finished(tracker, tmp_path, monkeypatch):
    """Such a database has a cursor, reports without comments or positions, and a backfill that its upgrade set."""
    tracker.comment(7, "That is by design.", "dev2")
    bot = bot_in(tmp_path, tracker)
    jobs = bot.daemon().jobs[0]
    list(itertools.islice(stored_pages(jobs.client), 2))
    jobs.store.database.write("delete from comments")
    jobs.store.update(backfill="")
    assert len(polled(bot).triage.loop.engine.table) < 200
    assert bot.once()
    assert [each.text for each in bot.store.mirror.comments.on(7)] == ["That is by design."]
    assert_same(bot, read_whole(tmp_path, tracker, monkeypatch))


@needs_git
@on_bugzilla
def test_clones_are_read_when_the_history_is_complete(tracker, tmp_path, monkeypatch):
    clone = Repository(tmp_path / "clone")
    clone.commit("Fix bug 20", "grid.py", author="dev3@example.org", at=time.time() - 200 * DAY)
    tables = {"tracker": {"clones": [str(clone.path)]}}
    bot = bot_in(tmp_path, tracker, **tables)
    assert not polled(bot).store.mirror.merged.all()
    assert bot.once()
    assert bot.store.mirror.merged.all()
    assert_same(bot, read_whole(tmp_path, tracker, monkeypatch, **tables))


def test_a_replay_answers_from_the_latest_reports_and_then_from_all(double, tmp_path):
    double.load(synthetic_history(560))
    bot = bot_in(tmp_path, double)
    result = bot.command("replay", "--out", "out.jsonl")
    first, _, full = " ".join(result.stdout.split()).partition("and then the full answer")
    assert first.startswith("A first answer, from only the latest 300 reports"), result.stderr
    assert "the owner was among its first three guesses for" in first
    assert "went through 560 past reports" in full
    assert [line["id"] for line in read_lines(tmp_path / "out.jsonl")] == list(range(1, 561))
    assert json.loads(bot.command("status", "--json").stdout)["trackers"][0]["history"] is None
