"""The bot does not get itself banned, however it is started."""

import os
import re
import time
from datetime import UTC, datetime
from itertools import pairwise

import pytest
import requests

from tests.doubles.base import Fault
from tests.doubles.bugzilla import BugzillaDouble
from tests.harness import Bot, eventually, file_copy, synthetic_history


def wait_left(bot):
    until = re.findall(r"waiting until (\S+ \S+) UTC", bot.status()["error"])[-1]
    return datetime.fromisoformat(until).replace(tzinfo=UTC).timestamp() - time.time()


def refuse_posts(double):
    """The key is refused for writing alone, so that reads go on succeeding. Returns the posts."""
    posts = []

    def note(request):
        double.revoke(posting := double.is_comment_post(request))
        posts.extend([request.path] * posting)

    double.fault = note
    return posts


def test_a_refused_post_waits_ever_longer_across_runs_and_is_not_lost(bot, double):
    _, copy = file_copy(double)
    posts, waits = refuse_posts(double), []
    for tries in (1, 2, 3, 4):
        assert not bot.once()
        assert not bot.once()
        assert len(posts) == tries
        waits.append(wait_left(bot))
        bot.let_waits_pass()
    assert waits[0] + waits[1] > 60
    assert all(later > 1.5 * earlier for earlier, later in pairwise(waits))
    double.fault = lambda request: double.revoke(False)
    assert bot.once()
    assert (len(double.bot_comments(copy)), bot.status()["error"]) == (1, None)


def test_status_health_and_the_site_say_what_to_mend(bot, double):
    bot.configure(assignees={"speak": False})
    posts = refuse_posts(double)
    with bot.running():
        site = bot.site()
        file_copy(double)
        eventually(lambda: requests.get(f"{site}healthz").status_code == 503)
        polled = len(double.requests)
        eventually(lambda: len(double.requests) > polled + 20)
        health, page = (requests.get(site + path).text for path in ("healthz", ""))
        assert len(posts) == 1
    assert "key or token" in health
    assert double.url not in health
    for text in (page, bot.command("status").stdout):
        assert re.search("Make a new key|put a valid one in", text)
    assert bot.log().count("The bot is waiting until") == 1


def test_a_bad_key_is_sent_once_by_many_commands_and_a_new_key_is_tried_at_once(bot, double):
    _, copy = file_copy(double)
    os.environ["TRIAGIST_TEST_KEY_0"] = "a-revoked-key"
    assert not bot.once()
    sent = len(double.requests)
    for arguments in (["run", "--once"], ["check"], ["suggest", copy]):
        result = bot.command(*arguments)
        assert (result.returncode, "waiting until" in result.stderr + result.stdout) == (1, True), arguments
        bot.restart_waits()
    assert len(double.requests) == sent
    os.environ["TRIAGIST_TEST_KEY_0"] = double.token
    assert bot.once()
    assert len(double.bot_comments(copy)) == 1


def test_check_does_not_repeat_a_bad_key_even_before_there_is_a_database(tmp_path):
    with BugzillaDouble(mozilla=True) as double:
        bot = Bot(tmp_path, double, embeddings={"enabled": False})
        double.revoke()
        assert [bot.invoke("check") for _ in range(6)] == [1] * 6
        assert (double.blocked, list(tmp_path.glob("*.db"))) == (False, [])


def test_a_daemon_that_starts_with_a_revoked_key_stays_up_to_say_so(bot, double):
    double.revoke()
    with bot.running():
        eventually(lambda: "key or token" in requests.get(f"{bot.site()}healthz").text)


def test_trackers_on_one_site_share_their_waits(tmp_path):
    with BugzillaDouble(mozilla=True) as double:
        for number in range(6):
            double.file("A bug", product=f"P{number}")
        bot = Bot(tmp_path, *[double] * 6, each=[{"name": f"t{n}", "products": [f"P{n}"]} for n in range(6)])
        double.revoke()
        assert not bot.once()
        assert not double.blocked
        assert len(double.requests) <= 2


def test_a_block_is_left_alone_for_over_an_hour(tmp_path):
    with BugzillaDouble(mozilla=True) as double:
        double.load(synthetic_history(3))
        bot = Bot(tmp_path, double)
        assert bot.once()
        double.fault = lambda request: Fault("rate-limit")
        double.requests.clear()
        assert not bot.once()
        assert [bot.command(*each).returncode for each in (["run", "--once"], ["resume"], ["check"])] == [1, 0, 1]
        assert len(double.requests) == 1
        assert wait_left(bot) > 3600


@pytest.mark.parametrize("jump", [-30 * 86400, 0])
def test_a_wait_ends_even_if_the_clock_is_set_back(bot, double, monkeypatch, jump):
    double.revoke()
    assert not bot.once()
    double.revoke(False)
    real = time.time
    for later, works in ((0, False), (30, True)):
        monkeypatch.setattr(time, "time", lambda later=later: real() + jump + later)
        double.skew = -jump - later
        assert bot.once() == works


def test_nothing_is_asked_while_a_wait_could_not_be_stored(bot, double, caplog):
    _, copy = file_copy(double)
    posts = refuse_posts(double)
    assert not bot.once()
    bot.let_waits_pass()
    (waits := bot.config.database.with_name("triagist.db.waits")).chmod(0o400)
    user, asked = os.getuid(), []
    double.fault = asked.append
    os.setreuid(user or 65534, -1)  # root may write anything
    try:
        assert not bot.once()
    finally:
        os.setreuid(user, -1)
    assert (asked, len(posts)) == ([], 1)
    assert f"{waits} cannot be written" in caplog.text
    assert "Traceback" not in caplog.text
    waits.chmod(0o600)
    double.revoke(False)
    assert bot.once()
    assert len(double.bot_comments(copy)) == 1
