"""Only young reports get a comment, by the tracker's clock, whatever this machine's says."""

import pytest

from tests.harness import CRASH, Bot, file_copy

HOUR, DAY = 3600, 86400


def file_at(double, skew):
    """A copy of `CRASH`, filed when the tracker's clock was this far ahead of this machine's."""
    double.skew = skew
    return double.file(*CRASH, reporter=f"user{abs(skew)}")


@pytest.mark.parametrize("wrong_by", [0, -400 * DAY, 400 * DAY])
def test_the_first_run_reaches_back_two_days_and_later_ones_four(double, tmp_path, wrong_by):
    ids = [file_at(double, wrong_by - hours * HOUR) for hours in (100, 50, 46)]
    double.skew = wrong_by
    bot = Bot(tmp_path, double)
    assert bot.once()
    ids += [file_at(double, wrong_by + days * DAY) for days in (1, 25, 27)]
    double.skew = wrong_by + 30 * DAY
    assert bot.once()
    assert [len(double.bot_comments(id)) for id in ids] == [0, 0, 1, 0, 0, 1]
    assert "Too old for a comment" in bot.command("suggest", ids[4]).stdout


def test_an_old_report_that_is_made_public_gets_no_comment(bot, double):
    _, copy = file_copy(double)
    double.hide(copy)
    assert bot.once()
    double.skew = 5 * DAY
    double.reveal(copy)
    assert bot.once()
    assert double.bot_comments(copy) == []


def test_expiry_counts_from_the_filing_even_for_an_approved_comment(bot, double):
    bot.configure("review")
    _, copy = file_copy(double)
    double.skew = 90 * HOUR
    assert bot.once()
    assert bot.command("approve", copy).returncode == 0
    double.skew = 97 * HOUR
    assert bot.once()
    assert (bot.state(copy), double.bot_comments(copy)) == ("expired", [])


def test_the_bot_recovers_from_a_first_run_at_which_the_tracker_s_clock_was_ahead(double, tmp_path):
    bot, double.skew = Bot(tmp_path, double), 300 * DAY
    assert bot.once()
    double.skew = 0
    assert bot.once()
    _, copy = file_copy(double)
    assert bot.once()
    assert len(double.bot_comments(copy)) == 1
