"""The whole bot goes on past an issue that GitHub cannot answer for."""

import pytest

from models.domain.events import Commented
from tests.doubles.github import GitHubDouble
from tests.harness import Bot, eventually, file_copy, synthetic_history


@pytest.fixture
def double():
    with GitHubDouble() as running:
        running.load(synthetic_history(60))
        yield running


def list_failures(bot):
    return [failure.report for failure in bot.store.problems.failures()]


def test_single_runs_pass_over_a_broken_issue_and_read_it_later(double, tmp_path):
    bot = Bot(tmp_path, double, base={"embeddings": {"enabled": False}})
    double.fatal_issues, double.largest_query = {20: 200}, 9
    _, copy = file_copy(double)
    for _ in range(2):
        assert bot.once()
        assert (len(bot.store.mirror), len(double.bot_comments(copy))) == (61, 1)
    assert "Report 20 could not be fetched" in bot.command("status").stdout.replace('"', "")

    double.fatal_issues = {}
    assert bot.once()
    assert (len(bot.store.mirror), list_failures(bot)) == (62, [])


def test_the_daemon_passes_over_a_broken_issue_and_reads_it_later(double, tmp_path):
    bot = Bot(tmp_path, double)
    assert bot.once()
    with bot.running():
        with double.lock:
            broken = double.file("Breaks every query")
            double.fatal_issues = {broken: 502}
        _, copy = file_copy(double)
        eventually(lambda: double.bot_comments(copy))
        assert list_failures(bot) == [broken]
        double.fatal_issues = {}
        eventually(lambda: bot.store.mirror.record(broken))
        assert list_failures(bot) == []


def test_an_error_inside_a_timeline_purges_no_comment(double, tmp_path):
    id = double.file("Slow to start")
    double.comment(id, "It takes a minute here.", "rita")
    bot = Bot(tmp_path, double)
    assert bot.once()
    double.timeline_errors[id, 0, None] = "INTERNAL"
    double.label(id, "slow")
    assert bot.once()
    assert any(isinstance(change, Commented) for change in bot.store.events.changes(id))
    assert list_failures(bot) == [id]
