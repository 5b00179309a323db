"""What a person decided outlives a new name, a new address, other products and a restore."""

import shutil

import pytest

from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.github import GitHubDouble
from tests.harness import CRASH, Bot, file_copy, synthetic_history
from tests.real_bugzilla import Relay

OTHER = ("Telescope mount drifts", "Overnight the equatorial mount creeps westward by degrees.")


def decide(bot, double):
    """Reject one comment, forget one report and pause. Returns the rejected and the forgotten report."""
    bot.configure("review", assignees={"speak": False})
    _, copy = file_copy(double)
    forgotten = double.file("Zanzibar token forgery")
    assert bot.once()
    assert [bot.command(*each).returncode for each in (["reject", copy], ["forget", forgotten], ["pause"])] == [0] * 3
    double.assign(forgotten, "dev1")
    return copy, forgotten


def assert_nothing_lost(bot, double, copy):
    fresh = double.file(*CRASH, reporter="noor")
    assert bot.once()
    assert (bot.status()["paused"], bot.state(copy), bot.state(fresh)) == (True, "rejected", "ready")
    assert b"anzibar" not in bot.stored()
    bot.command("resume")
    assert bot.once()
    assert [len(double.bot_comments(id)) for id in (copy, fresh)] == [0, 1]


@pytest.mark.parametrize("change", ["name", "spelling"])
def test_a_new_name_or_spelling_loses_nothing(bot, double, change):
    copy, _ = decide(bot, double)
    spelt = {"url": double.url.replace("127.0.0.1", "LocalHost") + "/"}
    spelt |= {"repository": "Acme/Widget"} if isinstance(double, GitHubDouble) else {"url": spelt["url"] + "index.cgi"}
    bot.configure(tracker={"name": "renamed"} | (spelt if change == "spelling" else {}), assignees={"speak": False})
    assert "renamed (" in bot.command("status").stdout
    assert_nothing_lost(bot, double, copy)


def test_a_tracker_is_known_by_its_reports_at_a_wholly_new_address(bot, double):
    copy, _ = decide(bot, double)
    if isinstance(double, GitHubDouble):
        double.rename_repository("newco/gizmo")
        bot.configure(assignees={"speak": False})
        assert_nothing_lost(bot, double, copy)
    else:
        with Relay(double.url) as moved:
            bot.configure(tracker={"url": moved.url, "name": "moved"}, assignees={"speak": False})
            assert_nothing_lost(bot, double, copy)


def test_another_tracker_under_the_old_name_starts_afresh(double, tmp_path):
    double.load(synthetic_history(20))
    assert Bot(tmp_path, double, tracker={"name": "ours"}).once()
    with type(double)() as other:
        other.load(synthetic_history(8, seed=2))
        bot = Bot(tmp_path, other, tracker={"name": "ours"})
        assert bot.once()
        assert bot.status()["reports"] == 8


def test_adding_removing_and_splitting_products_loses_nothing(tmp_path):
    with BugzillaDouble() as double:
        double.file("A first bug", product="Gadget")
        double.file("Another", product="Widget")
        bot = Bot(tmp_path, double)
        copy, _ = decide(bot, double)
        for products in (["Widget"], ["Gadget"], ["Widget", "Gadget"]):
            bot.configure(tracker={"products": products})
            assert bot.once()
        double.load([{**row, "id": 50, "product": "Gadget"} for row in synthetic_history(1)])
        double.file("The latest", product="Widget")
        bot.trackers = double, double
        bot.configure(each=[{"name": name, "products": [name]} for name in ("Widget", "Gadget")][::-1])
        assert bot.once()
        assert bot.command("status").stdout.count("Posting is paused") == 2
        bot.command("resume")
        assert bot.once()
        assert double.bot_comments(copy) == []
        assert b"anzibar" not in bot.stored()


def test_a_bot_that_starts_from_a_backup_holds_that_stretch_for_review(bot, double):
    bot.configure("review", assignees={"speak": False})
    assert bot.command("backup", "copy.db").returncode == 0
    _, rejected = file_copy(double)
    double.file(*OTHER)
    posted = double.file(*OTHER, reporter="ruth")
    assert bot.once()
    bot.command("reject", rejected)
    bot.command("approve", posted)
    assert bot.once()
    for path in bot.folder.glob("triagist.db*"):
        path.unlink()
    shutil.copy(bot.folder / "copy.db", bot.folder / "triagist.db")

    bot.configure("post", assignees={"speak": False})
    assert "This database is a backup" in bot.command("run", "--once").stderr
    assert "This database is a backup" in bot.command("status").stdout
    bot.command("resume")
    double.skew = 10
    later = double.file(*CRASH, reporter="noor")
    assert bot.once()
    assert [bot.state(id) for id in (rejected, posted, later)] == ["waiting", "posted", "posted"]
    assert [len(double.bot_comments(id)) for id in (rejected, posted, later)] == [0, 1, 1]


def test_an_approved_comment_outlives_its_product_s_absence(tmp_path):
    with BugzillaDouble() as double:
        double.file("A first bug", product="Gadget")
        double.file("Another", product="Widget")
        _, copy = file_copy(double)
        bot = Bot(tmp_path, double, mode="review")
        assert bot.once()
        bot.command("approve", copy)
        for products, comments in ((["Gadget"], 0), (["Gadget", "Widget"], 1)):
            bot.configure("review", tracker={"products": products})
            assert bot.once()
            assert len(double.bot_comments(copy)) == comments
