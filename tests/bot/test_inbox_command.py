"""`triagist inbox` lists a live tracker's reports, also after an upgrade."""

import json
import time

from bot.inbox.listing import Filter, Listing
from models.domain.reports import DAY
from tests.doubles.github import GitHubDouble
from tests.harness import Bot, file_storm, synthetic_history


def listed(bot, *options):
    done = bot.command("inbox", "--json", *options)
    assert done.returncode == 0, done.stderr
    return {each["id"]: each for each in json.loads(done.stdout)}


def listing(bot, view=""):
    running = bot.daemon().jobs[0].bot
    return Listing(running.store, running.roster(), Filter(view))


def test_it_prints_the_inbox_in_its_order_and_leaves_out_what_was_hidden(bot, double):
    storm = file_storm(double)
    plain, hidden = double.file("Totals \x1b[31mare\u202e wrong"), double.file("The payroll of Zanzibar")
    assert bot.once()
    double.hide(hidden)

    entries = listed(bot)
    assert (list(entries)[:5], hidden in entries) == ([*storm, plain], False)
    assert entries[storm[0]]["urgent"] == ["storm: 4 reports look like one problem"]
    assert [entries[id]["repeat_of"] for id in storm] == [None, *storm[:1] * 3]
    assert (entries[plain]["turn"], str(plain) in entries[plain]["url"]) == ("new", True)
    assert [id for id in entries if id not in storm[1:]] == [id for id in listing(bot).ids if id != hidden]
    assert listed(bot, "--view", "all").keys() > entries.keys()

    table = bot.command("inbox", "--search", "totals wrong").stdout
    assert table.splitlines()[1].split() == [str(plain), "new", "0", "min", "Totals", "[31mare", "wrong"]
    assert 'There is no view "mine"' in bot.command("inbox", "--view", "mine").stderr


def test_a_question_comes_back_when_it_is_answered_or_overdue(double, tmp_path):
    double.load(synthetic_history(30))
    answered, ignored = double.file("Totals are wrong"), double.file("The print is faint")
    bot = Bot(tmp_path, double, tracker={"actions": ["reply"]})
    assert bot.once()
    for id in (answered, ignored):
        assert bot.invoke("act", id, "--ask", "Which version?") == 0
    assert bot.once()
    assert bot.once()
    assert {answered, ignored} <= set(listing(bot, "reporter").ids) - set(listing(bot).ids)

    double.skew += 15 * DAY
    double.comment(answered, "Version 2.", "rita")
    assert bot.once()
    inbox = listing(bot)
    standings = [(inbox.standing(id).turn, inbox.standing(id).is_overdue) for id in (answered, ignored)]
    assert (standings, {answered, ignored} <= set(inbox.ids)) == ([("replied", False), ("waiting", True)], True)


def test_an_upgraded_database_fetches_threads_and_members_and_does_nothing_twice(bot, double):
    storm = file_storm(double)
    aside, answered = double.file("Totals are wrong"), double.file("The print is faint")
    double.comment(aside, "I see it too.", "otto")
    double.comment(answered, "That is by design.", "maintainer")
    assert bot.once()
    store = bot.store
    store.aside.put(aside, time.time() + DAY)

    def kept():
        tables = "select * from rankings", "select * from second_rankings", "select report, state from actions"
        rows = [list(map(tuple, store.database.rows(sql))) for sql in tables]
        turns = {id: each["turn"] for id, each in listed(bot, "--view", "all").items()}
        return rows, turns, list(map(double.bot_comments, storm)), list(store.aside.all(0)), store.mirror.members()

    before = kept()
    for sql in ("delete from comments", "update people set member = 0", "update trackers set backfill = ''"):
        store.database.write(sql)
    assert bot.once()
    assert bot.once()
    assert (store.state.backfill, kept()) == (None, before)
    assert [each.text for each in store.mirror.comments.on(answered)] == ["That is by design."]
    assert bool(before[-1]) == isinstance(double, GitHubDouble)
