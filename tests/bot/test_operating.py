"""Setting the bot up, and running it for a long time."""

import json
import re
import shutil
import tomllib

import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from bot.actions.kinds import permissions
from bot.config.loading import load_config
from tests.doubles.base import Fault
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.github import GitHubDouble
from tests.harness import (
    CRASH,
    Bot,
    eventually,
    file_copy,
    file_for_people,
    names_someone,
    synthetic_history,
    triagist,
)


def test_init_then_check_then_run(double, tmp_path):
    double.load(synthetic_history(3))
    _, copy = file_copy(double)
    url = f"{double.url}/acme/widget/issues" if isinstance(double, GitHubDouble) else f"{double.url}/show_bug.cgi?id=1"
    keys = {"GITHUB_TOKEN": double.token, "BUGZILLA_API_KEY": double.token}

    results = [triagist(*each, cwd=tmp_path, **keys) for each in (["init", url, "--login", double.login], ["check"])]
    results.append(triagist("run", "--once", cwd=tmp_path, **keys))

    assert [each.returncode for each in results] == [0, 0, 0], results
    assert re.findall(r"`triagist (\w+)`", results[0].stdout) == ["check", "replay", "run"]
    assert f"report {copy} is waiting for review" in results[2].stderr
    assert "already exists" in triagist("init", url, cwd=tmp_path).stderr


@pytest.mark.parametrize(
    "url", ["https://github.com/acme/widget/issues/3", "git@github.com:acme/widget.git", "acme/widget"]
)
def test_init_knows_github_by_its_address(url, tmp_path):
    assert triagist("init", url, cwd=tmp_path).returncode == 0
    [tracker] = load_config(tmp_path / "triagist.toml").trackers
    assert (tracker.kind, tracker.url, tracker.repository, tracker.mode) == ("github", None, "acme/widget", "review")


def test_init_shows_how_to_allow_actions(tmp_path):
    path = tmp_path / "triagist.toml"
    assert "uncomment the `actions` line" in triagist("init", "acme/widget", cwd=tmp_path).stdout
    for key in ("actions", "needs_info_label", "triagers"):
        path.write_text(path.read_text().replace(f"# {key} = ", f"{key} = "))
    [tracker] = load_config(path).trackers
    assert (list(tracker.actions), list(tracker.triagers)) == (permissions(), ["ann"])


def test_init_asks_which_of_many_products_and_without_a_login_makes_a_dry_run(tmp_path):
    with BugzillaDouble() as double:
        for number in range(12):
            double.file("A bug", product=f'The "{number}" \\ product')
        assert "--product" in triagist("init", double.url, cwd=tmp_path).stderr
        assert triagist("init", double.url, "--product", 'the "3" \\ PRODUCT', cwd=tmp_path).returncode == 0
        assert triagist("run", "--once", cwd=tmp_path).returncode == 0
    [tracker] = tomllib.loads((tmp_path / "triagist.toml").read_text())["trackers"]
    assert (tracker["products"], tracker["mode"]) == (['The "3" \\ product'], "dry-run")


def test_check_finds_each_mistake_and_says_what_to_do(double, tmp_path):
    bot = Bot(tmp_path, double)
    place = {"repository": "acme/other"} if isinstance(double, GitHubDouble) else {"products": ["Gadget"]}
    for wrong, advice in [
        ({"url": f"{double.url}/elsewhere"}, "url"),
        ({"login": "someone"}, "login"),
        (place, "Check"),
    ]:
        bot.configure(tracker=wrong)
        result = bot.command("check")
        [failure] = [line for line in result.stdout.splitlines() if line.startswith("FAIL")]
        assert (result.returncode, advice in failure) == (1, True), failure
    bot.configure()
    double.scopes = "gist"
    assert "FAIL" in bot.command("check", TRIAGIST_TEST_KEY_0="wrong").stdout
    assert ("scope" in bot.command("check").stdout) == isinstance(double, GitHubDouble)
    assert not list(tmp_path.glob("*.db"))


def test_check_tries_the_comment_template(double, tmp_path):
    bot = Bot(tmp_path, double, comments={"template": "own.txt"})
    for body, code in (("{{ each.record.title|quote }}", 0), ("{{ each.record.nonsense() }}", 1)):
        (tmp_path / "own.txt").write_text(f"{{% for each in duplicates %}}{body}{{% endfor %}}")
        assert bot.invoke("check") == code


def test_pause_stops_posting_at_once_and_resume_loses_nothing(bot, held, double):
    jobs, _, copy = held
    assert bot.command("pause").returncode == 0
    assert jobs.execute()
    assert double.bot_comments(copy) == []
    assert bot.command("resume").returncode == 0
    assert jobs.execute()
    assert len(double.bot_comments(copy)) == 1


@names_someone
def test_it_falls_back_to_review_when_its_comments_keep_missing(bot, double):
    ids = file_for_people(double, 36, "Quota prints twice")
    assert bot.once()
    bot.configure(assignees={"precision": 0.3})
    for number, id in enumerate(ids):
        double.fix(id, f"stranger{number}")
    _, copy = file_copy(double)
    assert bot.once()
    assert (bot.state(copy), double.bot_comments(copy)) == ("waiting", [])
    assert "Fallen back to review: at most 0 of 20 lines in a row on assignees" in bot.command("status").stdout

    bot.command("resume")
    later = double.file(*CRASH)
    assert bot.once()
    assert (bot.state(copy), bot.state(later)) == ("waiting", "posted")


def test_a_backup_made_while_it_runs_is_a_working_database(bot, double):
    _, copy = file_copy(double)
    with bot.running():
        eventually(lambda: bot.state(copy) == "posted")
        assert bot.command("backup", "copy.db").returncode == 0
        assert "own files" in bot.command("backup", "triagist.db").stderr
        assert bot.command("backup", "triagist.toml").returncode == 1
    for path in bot.folder.glob("triagist.db*"):
        path.unlink()
    shutil.move(bot.folder / "copy.db", bot.folder / "triagist.db")
    assert bot.state(copy) == "posted"
    assert bot.once()


def test_health_fails_when_polling_stalls_and_metrics_hold_the_online_mrr(bot, double):
    bot.configure(tracker={"timeout_seconds": 1})
    with bot.running():
        site = bot.site()
        eventually(lambda: requests.get(f"{site}healthz").ok)
        families = text_string_to_metric_families(requests.get(f"{site}metrics").text)
        samples = {(each.name, each.labels.get("task")): each.value for family in families for each in family.samples}
        double.fault = lambda request: Fault("error")
        eventually(lambda: requests.get(f"{site}healthz").status_code == 503)
        double.fault = lambda request: None
        eventually(lambda: requests.get(f"{site}healthz").ok)
    assert samples["triagist_online_mrr", "assignees"] == bot.status()["assignees"]["online"]["mrr"] > 0
    assert samples["triagist_reports", None] == 160


def test_a_rate_limit_is_waited_out_visibly_and_a_signal_ends_the_wait(bot, double):
    with bot.running("run", "--json-logs") as process:
        eventually(lambda: "polling every" in bot.log())
        double.fault = lambda request: Fault("rate-limit", seconds=3000)
        eventually(lambda: "Rate limited" in (bot.status()["error"] or ""))
        process.terminate()
        assert process.wait(10) == 0
    lines = [json.loads(line) for line in bot.log().splitlines()]
    assert any(line["level"] == "warning" and "waiting" in line["message"] for line in lines)
    assert lines[-1]["message"] == "Stopped"


def test_a_failing_tracker_stops_no_other(tmp_path):
    with BugzillaDouble() as broken, GitHubDouble() as working:
        broken.fault = lambda request: Fault("error")
        _, copy = file_copy(working)
        assert not Bot(tmp_path, broken, working).once()
        assert len(working.bot_comments(copy)) == 1


def test_nothing_filed_during_a_long_outage_is_missed(double, tmp_path):
    rows = synthetic_history(40)
    for row in rows:
        row |= {"title": CRASH[0], "body": CRASH[1], "assignee": None, "assigned_at": None, "fixer": None}
        row |= {"resolution": None, "closed_at": None, "duplicate_of": None, "reporter": f"user{row['id']}"}
    double.load(rows[:1])
    bot, double.skew = Bot(tmp_path, double, duplicates={"share": 1}, comments={"expire_hours": 2000}), -45 * 86400
    assert bot.once()
    double.skew = 0
    double.load(rows[10:])
    assert bot.once()
    assert [len(double.bot_comments(row["id"])) for row in rows[10:]] == [1] * 30


def test_what_syncing_costs(double, tmp_path):
    double.load(synthetic_history(600))
    jobs = Bot(tmp_path, double, mode="review").daemon().jobs[0]
    assert jobs.poll()
    assert len(double.requests) <= 600 / 10
    double.requests.clear()
    assert all(job() for job in (jobs.poll, jobs.execute, jobs.sweep_if_due))
    assert len(double.requests) <= 3
