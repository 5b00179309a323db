"""These tests run the daemon, the site and replays with real git clones."""

import json
import shutil
import time
from collections import Counter
from datetime import UTC, datetime

import pytest
import requests

from bot.store.files.database import Database
from models.domain.events import Merged
from models.domain.reports import DAY
from tests.clones import Repository, needs_git
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.github import GitHubDouble
from tests.harness import Bot, cut_off, read_lines, stamp, synthetic_history, triagist, write_history

pytestmark = needs_git

on_github = pytest.mark.parametrize("double", [GitHubDouble], indirect=True)
CLONE = {"clones": ["code"]}
CANARY = "zebrafinch"
LEARNED = {"assignees": {"model": "learned", "precision": 0.1}}


@pytest.fixture
def double(request):
    with getattr(request, "param", BugzillaDouble)() as tracker:
        yield tracker


@pytest.fixture
def repository(tmp_path):
    made = Repository(tmp_path / "code")
    made.commit("Start", at=time.time() - 300 * DAY)
    return made


def days_ago(days):
    return time.time() - days * DAY


def titles(bot):
    return [each.title for each in bot.store.events if isinstance(each, Merged)][1:]


def problems(bot):
    return " ".join(each.message for each in bot.store.problems.all())


def write_quota_commits(repository, author):
    """Return the last hash of eight commits on one subject, among sixty by an author who has no account."""
    for day in range(80, 20, -1):
        repository.commit(f"Tidy part{day}", author="eve@secret.example", at=days_ago(day))
    for day in range(20, 12, -1):
        message = f"Quota gauge: wrap cold shards for {CANARY}"
        hash = repository.commit(message, f"{CANARY}/{day}.c", author=author, at=days_ago(day))
    return hash


def test_a_clone_that_is_added_takes_its_place_in_time_and_leaves_nothing_when_removed(bot, double, repository):
    hash = write_quota_commits(repository, "dev1@example.org")
    bot.configure(tracker=CLONE, **LEARNED)
    assert bot.once()
    id = double.file("Quota gauge wraps cold shards", f"Since {hash[:12]}.", component="Grid")
    assert bot.once()
    times = [each.at for each in bot.store.events]
    assert times == sorted(times)
    assert bot.store.mirror.login_of(bot.store.mirror.merged.get(hash).by) == "dev1@example.org"
    assert hash in repr(bot.store.suggestion(id))
    assert b"eve@" not in bot.stored()

    bot.configure(**LEARNED)
    assert bot.once()
    assert not bot.store.mirror.merged.all()
    assert not any(word.encode() in bot.stored() for word in (CANARY, hash, '"committed '))


def test_a_poll_reads_only_what_is_new_and_rebuilds_nothing(bot, repository):
    bot.configure(tracker=CLONE)
    assert bot.once()
    log_id = bot.store.state.log_id
    repository.commit("Mend the timer")
    assert bot.once()
    assert bot.once()
    assert (titles(bot), bot.store.state.log_id, problems(bot)) == (["Mend the timer"], log_id, "")


def test_a_new_alias_applies_to_commits_that_were_read(bot, repository):
    hash = repository.commit("Mend the timer", author="me@home.example")
    bot.configure(tracker=CLONE)
    assert bot.once()
    assert bot.store.mirror.merged.get(hash).by is None
    bot.configure(tracker=CLONE, people={"aliases": {"me@home.example": "dev1@example.org"}})
    assert bot.once()
    assert bot.store.mirror.merged.get(hash).by == bot.store.mirror.key_of("dev1@example.org")


def test_rewritten_history_is_told_and_its_commits_go(bot, repository):
    repository.commit("Keep this", at=days_ago(2))
    repository.commit(f"Leak {CANARY}", at=days_ago(1))
    bot.configure(tracker=CLONE)
    assert bot.once()
    repository.git("commit", "--amend", "--allow-empty", "--message=Say nothing")
    assert "was rewritten" in bot.command("check").stdout
    assert bot.once()
    assert titles(bot) == ["Keep this", "Say nothing"]
    assert "was rewritten" in " ".join(bot.command("status").stdout.split())
    assert CANARY.encode() not in bot.stored()


def test_a_clones_trouble_stops_nothing_else(bot, double, repository, caplog):
    repository.commit("Older", at=days_ago(2))
    repository.commit("Newer", at=days_ago(1))
    shallow = repository.clone("shallow", "--depth=1")
    (bot.folder / "plain").mkdir()
    bot.configure(tracker={"clones": ["missing", "plain", "shallow"]})
    id = double.file("Sorting hangs", component="Grid")
    assert bot.once()
    checked = bot.command("check")
    for text in (caplog.text, problems(bot), checked.stdout):
        assert all(each in text for each in ("missing does not exist", "plain is no git", "shallow is shallow"))
    assert checked.returncode == 1
    assert bot.store.suggestion(id)

    repository.git("-C", shallow, "fetch", "--unshallow")
    bot.configure(tracker={"clones": "shallow"})
    assert bot.once()
    assert (titles(bot), problems(bot)) == (["Older", "Newer"], "")

    shutil.rmtree(shallow)
    assert bot.once()
    assert titles(bot) == ["Older", "Newer"]


@pytest.mark.parametrize("clones", [["https://me:hunter2@git.example/a.git"], [""], [{"path": "a", "branch": "--all"}]])
def test_a_clone_that_is_no_folder_is_refused(double, tmp_path, clones):
    result = Bot(tmp_path, double, tracker={"clones": clones}).command("check")
    assert result.returncode
    assert "clones[1]" in result.stderr
    assert "hunter2" not in result.stderr


@on_github
@pytest.mark.parametrize("first", ["commits", "pull requests"])
@pytest.mark.parametrize("tells_commits", [True, False])
def test_a_pull_request_and_its_commits_count_once(bot, double, repository, first, tells_commits):
    number = max(double.issues) + 1
    repository.commit("Pushed directly", at=time.time() - 600)
    squashed = repository.commit(f"Squash (#{number})", at=time.time() - 500)
    repository.branch("work")
    inner = repository.commit("One step", at=time.time() - 400)
    merged = repository.merge("work", f"Merge pull request #{number + 1} from a/work\n\nMerge", at=time.time() - 300)
    pulls = {"Squash": squashed, "Merge": merged}
    if tells_commits:
        at = time.time() - 200
        pulls["Rebase"] = [repository.commit(f"Rebased {n}", at=at, written_at=at - DAY) for n in (1, 2)][-1]
    bot.configure(tracker=CLONE)
    assert first != "commits" or bot.once()
    for title, hash in pulls.items():
        double.merge(title, commit=hash if tells_commits else None)
    assert bot.once()
    assert titles(bot) == ["Pushed directly", *pulls]
    assert [each.title for each in bot.store.clones.pulls_with([inner[:7]])] == ["Merge"]
    triage = bot.daemon().jobs[0].triage
    triage.catch_up()
    assert len(triage.loop.engine.corpus.merges) == 2 + len(pulls)


def test_the_inbox_shows_a_clone_and_nothing_public_does(bot, double, repository, past):
    [(owner, _)] = Counter(row["fixer"] for row in past if row["component"] == "Grid" and row["fixer"]).most_common(1)
    hash = write_quota_commits(repository, f"{owner}@example.org")
    revert = repository.commit(f"Back out the wrap\n\nThis reverts commit {hash}.", at=days_ago(3))
    bot.configure(tracker=CLONE, **LEARNED)
    assert bot.once()
    title, body = "Quota gauge: cold shards wrap", f"{hash} is the first bad commit."
    id = double.file(title, body, component="Grid")
    daemon = bot.daemon()
    assert daemon.run_once()
    with bot.serving(daemon) as url:
        page = " ".join(requests.get(f"{url}entry", {"id": id}).text.split())
        answer = requests.get(f"{url}api/suggest", {"title": title, "body": body, "component": "Grid"})
    assert f"wrote commit {hash[:10]}, which this report names" in page
    assert all(each in page for each in (f"shards for {CANARY}", "reverted", f"commit {revert[:10]}"))
    assert answer.json()["assignees"][0]["login"] == f"{owner}@example.org"
    [comment] = double.bot_comments(id)
    assert owner in comment
    public = answer.text + comment
    assert not any(each in public for each in (CANARY, hash[:7], "wrote", "commit", "merged", "eve@"))


@on_github
def test_a_pull_request_that_the_reporter_adds_is_shown_and_is_a_reason(bot, double):
    number = double.merge("Rework the <b>gauge</b>", login="dev1", commit="9f31c0aa77" * 4)
    double.merge("Unrelated", login="dev2")
    bot.configure(**LEARNED)
    id = double.file("Quota gauge wraps", f"#{number + 1}  0x00007f in gauge_wrap () at gauge.c:12", reporter="rita")
    double.comment(id, "I bisected it to 9f31c0aa779f.", "rita")
    daemon = bot.daemon()
    assert daemon.run_once()
    with bot.serving(daemon) as url:
        page = requests.get(f"{url}entry", {"id": id}).text
        answer = requests.get(f"{url}api/suggest", {"title": "Quota gauge wraps", "body": f"Since #{number}."}).json()
    assert all(each in page for each in (f'/pull/{number}"', "Rework the &lt;b&gt;gauge", "by dev1"))
    assert "Unrelated" not in page
    assert {"login": "dev1", "reason": f"wrote #{number}, which this report names"} in [
        {key: each[key] for key in ("login", "reason")} for each in answer["assignees"]
    ]


def replay(folder, *inputs):
    result = triagist("replay", *inputs, "--out", "out.jsonl", "--db", "out.db", "--report", "out.html", cwd=folder)
    assert result.returncode == 0, result.stderr
    return result


def merged_in(path):
    return [json.loads(each) for each in Database(path).column("select data from events where kind = 'merged'")]


def test_a_replay_takes_a_clone_and_sees_no_future(repository, tmp_path):
    rows = synthetic_history(150)
    hash = write_quota_commits(repository, "7+dev1@users.noreply.github.com")
    rows[-1] |= {"title": "Quota gauge: cold shards wrap", "body": f"Since {hash}.", "reporter": "newcomer"}
    write_history(tmp_path / "all.jsonl", rows)
    (tmp_path / "triagist.toml").write_text(
        '[assignees]\nprecision = 0.1\n[people]\naliases = {"eve@secret.example" = "newcomer"}\n', encoding="utf-8"
    )
    replay(tmp_path, "all.jsonl", repository.clone("bare", "--bare"))
    lines = read_lines(tmp_path / "out.jsonl")
    assert "dev1" in [each["login"] for each in lines[-1]["assignees"][:3]]
    written = "".join((tmp_path / name).read_text(encoding="utf-8") for name in ("out.jsonl", "out.html"))
    assert not any(each in written for each in (CANARY, hash[:7], " wrote ", "eve@"))

    moment = stamp(datetime.fromtimestamp(days_ago(30.5), UTC))
    write_history(tmp_path / "cut.jsonl", cut_off(rows, moment))
    repository.git("reset", "--hard", repository.git("rev-list", "-1", f"--before={moment}", "HEAD"))
    replay(tmp_path, "cut.jsonl", "code")
    cut = read_lines(tmp_path / "out.jsonl")
    assert cut == lines[: len(cut)]


def test_beside_a_file_of_merged_changes_a_commit_counts_once(repository, tmp_path):
    at = days_ago(20)
    hash = repository.commit("Another title", at=at)
    repository.commit("Only in the clone", at=at + 9000)
    write_history(tmp_path / "history.jsonl", synthetic_history(20))
    row = {"id": 900, "merged_at": stamp(datetime.fromtimestamp(at, UTC)), "title": "Mend", "commit": hash}
    write_history(tmp_path / "merged.jsonl", [row])
    replay(tmp_path, "history.jsonl", "code", "merged.jsonl")
    found = {each[0]: each[-1] for each in merged_in(tmp_path / "out.db")}
    assert found == {"Mend": False, "Start": True, "Only in the clone": True}
    refused = triagist("convert", "history.jsonl", "code", "--out", "x.jsonl", cwd=tmp_path)
    assert refused.returncode
    assert "code is a git clone" in refused.stderr


def test_a_replay_of_the_tracker_keeps_a_clones_commits_private(bot, repository):
    bot.configure(tracker=CLONE)
    replay(bot.folder)
    assert [(each[0], each[-1]) for each in merged_in(bot.folder / "out.db")] == [("Start", True)]
