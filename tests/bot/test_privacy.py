"""What is hidden leaves no trace, and no key is written anywhere."""

import pytest

from tests.doubles.base import Fault
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.github import GitHubDouble
from tests.harness import CRASH, Bot, file_copy, synthetic_history

SECRET = ("Zanzibar token forgery", "Forge a zanzibar token by replaying the quixotic nonce twice over.")


def test_a_duplicate_hidden_since_it_was_ranked_is_not_named(held, double):
    worker, original, copy = held
    double.hide(original)
    assert worker.deliver()
    [comment] = double.bot_comments(copy)
    assert CRASH[0] not in comment
    assert f" {original}" not in comment
    assert worker.desk.mirror.record(original) is None


def test_a_reason_loses_an_example_that_was_hidden(held, double):
    worker, _, copy = held
    example = worker.desk.journal.suggestion(copy).heard("assignees").shown[0].reasons[0].report
    double.hide(example)
    assert worker.deliver()
    [comment] = double.bot_comments(copy)
    assert "Who might take this" in comment
    assert f" {example}\n" not in comment


def test_a_title_edited_to_remove_a_secret_is_quoted_as_it_reads_now(held, double):
    worker, original, copy = held
    double.edit(original, title="Redacted")
    assert worker.deliver()
    [comment] = double.bot_comments(copy)
    assert "Redacted" in comment
    assert CRASH[0] not in comment


def test_the_daily_sweep_purges_every_byte(bot, double):
    secret = double.file(*SECRET)
    assert bot.once()
    assert b"quixotic" in bot.stored()
    double.hide(secret)
    bot.desk.update(swept_at=0)
    assert bot.once()
    assert b"quixotic" not in bot.stored()
    assert b"anzibar" not in bot.stored()
    again = double.file(*SECRET)
    assert bot.once()
    assert secret not in [each.key for each in bot.desk.journal.suggestion(again).heard("duplicates").candidates]


def test_forget_purges_at_once_even_under_a_running_daemon_and_for_good(bot, double):
    secret = double.file(*SECRET)
    worker = bot.daemon().workers[0]
    assert worker.poll()
    assert "is purged" in bot.command("forget", secret).stdout
    assert b"quixotic" not in bot.stored()
    double.assign(secret, "dev1")
    similar = double.file("Zanzibar token forgery again")
    assert worker.poll()
    assert bot.desk.mirror.record(secret) is None
    assert secret not in [each.key for each in bot.desk.journal.suggestion(similar).heard("duplicates").candidates]

    bot.command("forget", secret, "--undo")
    double.edit(secret, title="Harmless after all")
    assert worker.poll()
    assert bot.desk.mirror.record(secret).title == "Harmless after all"


def test_a_report_made_public_later_gets_its_comment(bot, double):
    _, copy = file_copy(double)
    double.hide(copy)
    double.file("A later report")
    assert bot.once()
    double.reveal(copy)
    assert bot.once()
    assert len(double.bot_comments(copy)) == 1


@pytest.mark.parametrize("kind", [BugzillaDouble, GitHubDouble])
def test_a_private_tracker_works_and_its_key_is_written_nowhere(kind, tmp_path):
    with kind() as double:
        double.requirelogin = double.private = True
        double.load(synthetic_history(5))
        _, copy = file_copy(double)
        bot, faults = Bot(tmp_path, double), [Fault("disconnect")]
        double.fault = lambda request: faults.pop() if faults and double.is_comment_post(request) else None
        result = bot.command("run", "--once", "--verbose")
        assert len(double.bot_comments(copy)) == 1
    assert double.token not in result.stderr + result.stdout + bot.command("status").stdout
    assert double.token.encode() not in bot.stored()
