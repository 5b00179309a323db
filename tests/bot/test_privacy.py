"""What is hidden leaves no trace, and no key is written anywhere."""

import re
import sqlite3
import time
from contextlib import closing
from functools import partial

import pytest
import requests

from tests.doubles.base import Fault
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.github import GitHubDouble
from tests.harness import CRASH, Bot, eventually, file_copy, file_for_people, names_someone, synthetic_history

SECRET = ("Zanzibar token forgery", "Forge a zanzibar token by replaying the quixotic nonce twice over.")


@names_someone
def test_a_duplicate_hidden_since_it_was_ranked_is_not_named(held, double):
    jobs, original, copy = held
    double.hide(original)
    assert jobs.execute()
    [comment] = double.bot_comments(copy)
    assert "might take this" in comment
    assert CRASH[0] not in comment
    assert not re.search(rf"\b{original}\b", comment)
    assert jobs.store.mirror.record(original) is None


@names_someone
def test_a_reason_loses_an_example_that_was_hidden(held, double):
    jobs, _, copy = held
    example = jobs.store.suggestions.suggestion(copy).primary("assignees").shown[0].reasons[0].report
    assert example
    double.hide(example)
    assert jobs.execute()
    [comment] = double.bot_comments(copy)
    assert "might take this" in comment
    assert not re.search(rf"\b{example}\b", comment)


def test_a_title_edited_to_remove_a_secret_is_quoted_as_it_reads_now(held, double):
    jobs, original, copy = held
    double.edit(original, title="Redacted")
    assert jobs.execute()
    [comment] = double.bot_comments(copy)
    assert "Redacted" in comment
    assert CRASH[0] not in comment


def test_the_daily_sweep_purges_every_byte(bot, double):
    secret = double.file(*SECRET)
    assert bot.once()
    assert b"quixotic" in bot.stored()
    double.hide(secret)
    bot.store.update(swept_at=0)
    assert bot.once()
    assert b"quixotic" not in bot.stored()
    assert b"anzibar" not in bot.stored()
    again = double.file(*SECRET)
    assert bot.once()
    assert secret not in [each.key for each in bot.store.suggestions.suggestion(again).primary("duplicates").candidates]


def test_forget_purges_at_once_even_under_a_running_daemon_and_for_good(bot, double):
    secret = double.file(*SECRET, reporter="whistleblower")
    jobs = bot.daemon().jobs[0]
    assert jobs.poll()
    people = bot.store.database.value("select count(*) from people")
    assert "is purged" in bot.command("forget", secret).stdout
    assert bot.store.database.value("select count(*) from people") == people - 1
    assert b"quixotic" not in bot.stored()
    double.assign(secret, "dev1")
    similar = double.file("Zanzibar token forgery again")
    assert jobs.poll()
    assert bot.store.mirror.record(secret) is None
    assert secret not in [
        each.key for each in bot.store.suggestions.suggestion(similar).primary("duplicates").candidates
    ]

    bot.command("forget", secret, "--undo")
    double.edit(secret, title="Harmless after all")
    assert jobs.poll()
    assert bot.store.mirror.record(secret).title == "Harmless after all"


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


LEAKY = "Login fails with xyzzyplugh", "Error: could not sign in with the password hunter2quux on the archive server"


@pytest.mark.parametrize("how", ["edited", "private"])
def test_text_that_is_taken_back_leaves_every_file_under_a_running_daemon(double, tmp_path, how):
    if how == "private" and isinstance(double, GitHubDouble):
        pytest.skip("GitHub has no private descriptions")
    double.load(synthetic_history(40))
    bot = Bot(tmp_path, double, base={"site": {"port": 0}}, mode="review")
    ids = [double.file(*LEAKY, reporter=who) for who in ("rita", "ruth", "noor")]
    with bot.running():
        bot.site()
        eventually(lambda: bot.state(ids[2]) == "waiting")
        bot.command("reject", ids[2], "--reason", "It shows hunter2quux")
        bot.command("approve", ids[1])
        eventually(lambda: bot.state(ids[1]) == "posted")
        assert b"hunter2quux" in bot.stored()
        for id in ids:
            double.edit(id, title="Login fails")
            double.edit(id, body="I could not sign in.") if how == "edited" else double.hide_description(id)
        eventually(lambda: not re.search(b"hunter2|xyzzy", bot.stored(), re.IGNORECASE))
        assert "It shows …" in requests.get(f"{bot.site()}report?id={ids[2]}").text
    assert not re.search("hunter2|xyzzy", bot.log())


def test_forget_empties_the_cache_with_no_daemon_running(double, tmp_path):
    double.load(synthetic_history(20))
    secret, bot = double.file(*SECRET), Bot(tmp_path, double, base={})

    def cached():
        with closing(sqlite3.connect(tmp_path / "triagist.db.cache")) as cache:
            tables = [name for (name,) in cache.execute("select name from sqlite_master where sql like '%report,%'")]
            return sum(
                len(cache.execute(f"select 1 from {each} where report = ?", [secret]).fetchall()) for each in tables
            )

    assert bot.once()
    assert cached()
    bot.command("forget", secret)
    assert not cached()


@pytest.mark.parametrize("command", ["run", "review"])
def test_the_api_never_gives_a_report_that_is_hidden(bot, double, command):
    secret, public = double.file(*SECRET), double.file(*CRASH)
    assert bot.once()
    bot.configure(tracker={"poll_seconds": 600})

    def ask(text):
        return requests.post(f"{bot.site()}api/suggest", json={"title": text[0], "body": text[1]})

    with bot.running(command):
        eventually(lambda: ask(CRASH).ok)
        double.hide(secret)
        answer = ask(SECRET)
        assert answer.ok
        assert "anzibar" not in answer.text
        assert secret not in [each["id"] for each in answer.json()["duplicates"]]
        eventually(lambda: b"quixotic" not in bot.stored())
        assert ask(CRASH).json()["duplicates"][0]["id"] == public
        sent = len(double.requests)
        assert all(ask(CRASH).ok for _ in range(30))
        assert len(double.requests) - sent <= 2


def test_the_api_checks_again_within_a_minute_and_gives_nothing_unchecked(bot, double, monkeypatch):
    double.file(*SECRET)
    daemon, real = bot.daemon(), time.time
    assert daemon.run_once()
    with bot.serving(daemon) as site:
        ask = partial(requests.get, f"{site}api/suggest", {"title": SECRET[0], "body": SECRET[1]})
        assert SECRET[0] in ask().text
        double.fault = lambda request: Fault("rate-limit", seconds=600)
        monkeypatch.setattr(time, "time", lambda: real() + 59)
        assert (ask().status_code, "anzibar" in ask().text) == (503, False)


def test_the_reports_of_a_removed_product_are_still_purged_and_its_new_ones_left_out(tmp_path):
    with BugzillaDouble() as double:
        double.file("Another", product="Widget")
        secret, bot = double.file(*SECRET, product="Gadget"), Bot(tmp_path, double)
        assert bot.once()
        bot.configure(tracker={"products": ["Widget"]})
        double.skew = 60
        double.hide_description(secret)
        double.file("Filed since", product="Gadget")
        assert bot.once()
    assert (b"quixotic" in bot.stored(), bot.status()["reports"]) == (False, 2)


@pytest.mark.parametrize("how", ["forget", "edit"])
@names_someone
def test_a_note_on_another_report_loses_what_it_quotes(bot, double, how):
    bot.configure("review")
    secret = double.file(CRASH[0], f"{CRASH[1]} The staging password is hunter2quux, as the wiki says.")
    copy = double.file(*CRASH, reporter="ruth", component="Grid")
    others = file_for_people(double, 3, "Quota prints twice")
    assert bot.once()
    notes = {
        copy: "The other one has: staging password",
        others[0]: "See hunter2quux",
        others[1]: "It reads 'as the wiki says'",
        others[2]: "Not needed on a sheet",
    }
    for id, note in notes.items():
        assert bot.invoke("reject", id, "--reason", note) == 0
    bot.invoke("forget", secret) if how == "forget" else double.edit(secret, body=CRASH[1])
    assert bot.once()
    assert not re.search(b"hunter2quux|staging|wiki", bot.stored())
    assert bot.store.decisions.on(copy)[0].note == "The other one has: … …"
    assert bot.store.decisions.on(others[2])[0].note == notes[others[2]]


def test_a_sweep_comes_after_posting_and_goes_on_where_it_stopped(bot, double, monkeypatch):
    monkeypatch.setattr("bot.sync.sweeping.BATCH", 40)
    monkeypatch.setattr("bot.sync.sweeping.BATCHES_A_STEP", 2)
    _, copy = file_copy(double)
    for id in (3, 150):
        double.hide(id)
    bot.store.update(swept_at=0)
    asked, jobs = [], (daemon := bot.daemon()).jobs[0]
    visible = jobs.client.tracker.visible
    jobs.client.tracker.visible = lambda ids: asked.append((len(ids), bot.state(copy))) or visible(ids)
    stored = []
    for _ in range(4):
        assert daemon.run_once()
        stored.append([id for id in (3, 150) if bot.store.mirror.record(id)])
    assert asked == [(40, "posted")] * 4 + [(2, "posted")]
    assert (stored[:2], bot.store.state.swept_at > 0) == ([[150], []], True)
