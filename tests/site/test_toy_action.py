"""A kind of action that is defined wholly here goes from the inbox through undo to the tracker."""

import pytest
from playwright.sync_api import expect

from adapters.tracker import Edit
from bot.actions.fields import label_field
from bot.actions.kinds import KINDS
from bot.actions.triager_kind import Request, TriagerKind
from bot.common.errors import UserError
from tests.doubles.bugzilla import BugzillaDouble
from tests.harness import CRASH, Bot
from tests.site.visitor import Visitor


class Rate(TriagerKind):
    name, option, metavar, help = "rate", "--stars", "COUNT", "Give it one to three stars"
    description, reversal = "give it {} stars", "take the stars away"

    def resolve(self, context, record, typed):
        if typed not in ("1", "2", "3"):
            raise UserError("Give one to three stars.")
        return [Request(self, int(typed))]

    def field(self, value):
        return label_field("stars")

    def edit(self, action):
        return Edit("label", action.report, f"stars:{action.arguments}")

    def is_effect(self, change, value, login_of):
        return change.label == f"stars:{value}"

    def check(self, tracker):
        tracker.check_editing("label")


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setitem(KINDS, "rate", Rate())
    with BugzillaDouble() as double:
        for stars in "123":
            double.add_label(f"stars:{stars}")
        id, bot = double.file(*CRASH), Bot(tmp_path, double, mode="review", tracker={"actions": ["rate"]})
        daemon = bot.daemon()
        assert daemon.run_once()
        with bot.serving(daemon) as url:
            yield Visitor(url, bot, double, daemon, id, id)


def test_it_goes_from_the_inbox_through_undo_to_the_tracker(site, page):
    page.goto(site.url)
    for stars in "12":
        page.get_by_label("Give it one to three stars").fill(stars)
        page.keyboard.press("Enter")
        expect(page.locator(".log")).to_contain_text(f"give it {stars} stars")
    page.keyboard.press("z")
    expect(page.get_by_role("status")).to_contain_text("Undone")
    site.run()
    site.double.comment(site.copy, "Thank you")
    site.run()
    record = site.bot.store.mirror.record(site.copy)
    assert ([each for each in record.labels if "stars" in each], record.report.added) == (["stars:1"], "Thank you")
    assert "To reverse it, take the stars away." in site.get("entry", id=site.copy).text


def test_it_has_an_option_is_checked_and_is_withdrawn_like_any_other(site):
    assert (site.bot.invoke("check"), site.bot.invoke("act", site.copy, "--stars", "3")) == (0, 0)
    site.double.label(site.copy, "stars:1")
    site.run()
    [returned] = site.bot.status()["unmade_actions"]
    assert (site.double.edits, returned["description"], returned["note"]) == ([], "give it 3 stars", "changed")
