"""Whose account an action is written with, who counts as having made it, and the flag that a question sets."""

import pytest

from adapters.tracker import MARKER
from bot.actions.triager import local_user
from models.domain.events import TRIAGER, Commented
from tests.doubles.bugzilla import BugzillaDouble
from tests.harness import Bot, synthetic_history

ALLOWED = {"actions": ["assign", "label", "reply", "close"]}


def start(double, folder, **tracker):
    double.load(synthetic_history(5))
    double.add_label("crash")
    id, bot = double.file("Sorting hangs"), Bot(folder, double, mode="review", tracker=ALLOWED | tracker)
    assert bot.once()
    return bot, id


def read_everything_again(bot):
    bot.store.update(backfill="")
    assert bot.once()


def test_an_account_that_looks_like_a_persons_gets_no_credit_for_triagers_actions(double, tmp_path, monkeypatch):
    login, token = double.give_token("helper")
    monkeypatch.setenv("HELPER_TOKEN", token)
    bot, id = start(double, tmp_path, login=login, token_env="HELPER_TOKEN")
    assert bot.invoke("act", id, "--assign", "dev3", "--label", "crash", "--close", "fixed") == 0
    assert all(bot.once() for _ in range(3))
    bot.store.database.write("update actions set effect_at = null, effect_by = null, earlier_changes = 0")  # as 0.2.0's
    read_everything_again(bot)

    record = bot.store.mirror.record(id)
    assert ([change.by for change in record.changes], record.resolution.fixer) == ([TRIAGER] * 3, None)
    assert login not in [person.login for person in bot.store.mirror.recent_owners(100)]


def test_a_triager_with_a_token_writes_unsigned_under_their_own_name(double, tmp_path, monkeypatch):
    login, token = double.give_token("ann")
    monkeypatch.setenv("ANN_TOKEN", token)
    bot, id = start(double, tmp_path, triagers={local_user(): {"token_env": "ANN_TOKEN", "login": login}})
    assert bot.invoke("act", id, "--reply", "Thanks") == 0
    assert bot.once() and bot.once()
    assert double.thread(id) == [(login, "Thanks")]


@pytest.fixture
def site():
    with BugzillaDouble() as site:
        site.add_flag_type()
        yield site


def test_an_automatic_comment_in_the_second_of_an_action_stays_the_bots(site, tmp_path):
    bot, id = start(site, tmp_path)
    assert bot.invoke("act", id, "--label", "crash") == 0
    assert bot.once()
    site.comment(id, f"{MARKER}.", site.login, at=site.bugs[id].history[-1][0])
    read_everything_again(bot)
    assert not any(isinstance(change, Commented) for change in bot.store.mirror.record(id).changes)


def test_the_needinfo_flag_comes_off_when_the_reporter_answers(site, tmp_path):
    bot, id = start(site, tmp_path)
    assert bot.invoke("act", id, "--ask", "Which version?") == 0
    assert bot.once()
    site.comment(id, "Me too", "olga")
    assert bot.once() and bot.once()
    assert [flag["requestee"] for flag in site.bugs[id].flags] == ["rita@example.org"]

    site.comment(id, "Version 2", "rita")
    assert bot.once() and bot.once()
    actions = bot.store.actions
    assert [(each.kind, each.state) for each in actions.decided_on(id)] == [("ask", "posted"), ("unask", "posted")]
    assert (site.bugs[id].flags, actions.pending(bot.store.state)) == ([], [])
