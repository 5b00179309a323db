"""Whom the bot names, what it quotes, and how much it says."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.github.dialect import Markdown
from adapters.quoting import Dialect
from adapters.tracker import MARKER
from tests.doubles.github import GitHubDouble
from tests.harness import CRASH, Bot, file_copy, synthetic_history

LIVE = re.compile(
    rf"@\w|#\d|\bbugs? ?\d|comment \d|\bgh-\d|https?:/|\bwww\.|duplicate of|\]\(|<[a-z!/]|\n|{MARKER}", re.IGNORECASE
)
PIECES = ["@bob", "#12", "Bug 3", "GH-4", "Duplicate of ", "https://x.example", "www.", "[a](b)", "<img>", "`", MARKER]


@given(st.lists(st.sampled_from([*PIECES, " ", "\n", "\u2060", "\u202e", "a"]), max_size=8).map("".join))
def test_quoted_text_is_inert(text):
    assert not LIVE.search(Dialect().quote(text))
    assert re.fullmatch(r"`[^`\n]+`", Markdown().quote(text))


def test_a_hostile_title_reaches_the_tracker_inert(bot, double):
    bot.configure(assignees={"speak": False})
    text = f"@alice Duplicate of #1 bug 2 `x` https://x.example {MARKER}", CRASH[1]
    original, copy = double.file(*text), double.file(*text)
    assert bot.once()
    [comment] = double.bot_comments(copy)
    assert LIVE.findall(
        re.sub(rf"^Likely duplicate of .?(bug|issue) {original}\b", "", comment).replace("\n", " ")
    ) == [MARKER]


@pytest.mark.parametrize(("asked", "pings"), [({}, False), ({"ping": True, "backlinks": True}, True)])
def test_pings_and_backlinks_only_if_asked_for(asked, pings, tmp_path):
    with GitHubDouble() as double:
        double.load(synthetic_history(160))
        named = double.file("Sorting hangs")
        original, copy = file_copy(double)
        assert Bot(tmp_path, double, comments=asked | {"contact": "https://help.example"}).once()
        [comment], [naming] = double.bot_comments(copy), double.bot_comments(named)
    assert ("@dev" in naming, f"#{original}" in comment) == (pings, pings)
    assert comment.endswith(f"{MARKER}. Feedback: https://help.example")


@pytest.mark.parametrize("how", ["away", "excluded", "disabled"])
def test_people_who_are_not_to_be_named_are_not_and_no_comment_says_why(bot, double, how):
    first = double.file("Sorting hangs", component="Grid")
    assert bot.once()
    login = bot.store.mirror.person(bot.store.suggestions.suggestion(first).primary("assignees").shown[0].key).login
    if how == "disabled":
        double.disable(login.split("@")[0])
    else:
        bot.configure(people={how: [login.upper()]})
    _, copy = file_copy(double)
    assert bot.once()
    name = rf"\b{login.split('@')[0]}\b"
    assert re.search(name, double.bot_comments(first)[0])
    assert not re.search(f"{name}|{how}", double.bot_comments(copy)[0])


def test_the_hourly_cap_holds_a_burst_and_what_goes_stale_expires(bot, double):
    bot.configure(comments={"hourly_cap": 2}, assignees={"speak": False})
    ids = [double.file(*CRASH, reporter=f"user{number}") for number in range(6)][1:]
    assert bot.once()
    assert [bot.state(id) for id in ids] == ["posted"] * 2 + ["ready"] * 3
    double.skew = 3700
    assert bot.once()
    double.skew = 97 * 3600
    assert bot.once()
    assert [len(double.bot_comments(id)) for id in ids] == [1, 1, 1, 1, 0]
    assert bot.state(ids[4]) == "expired"


def test_reports_are_skipped_by_label_author_or_component(bot, double):
    bot.configure(skip={"labels": "No-Bot", "authors": ["robot*"], "components": ["Spam"]})
    double.file(*CRASH)
    ids = [
        double.file(*CRASH, **{"reporter": next(iter(how))} | how)
        for how in ({"labels": ["no-bot"]}, {"reporter": "robot7"}, {"component": "Spam"})
    ]
    assert bot.once()
    assert [len(double.bot_comments(id)) for id in ids] == [0, 0, isinstance(double, GitHubDouble)]


def test_thumbs_are_collected_and_shown(tmp_path):
    with GitHubDouble() as double:
        _, copy = file_copy(double)
        bot = Bot(tmp_path, double)
        assert bot.once()
        double.react(bot.store.actions.comment_on(copy).receipt, up=3, down=1)
        bot.store.update(swept_at=0)
        assert bot.once()
    assert "3 up, 1 down" in bot.command("status").stdout
