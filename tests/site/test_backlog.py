"""These tests check the backlog's findings, and what a triager does with them, on a live tracker."""

import csv
import html
import re
from datetime import UTC, datetime, timedelta

import pytest
import requests
from playwright.sync_api import expect

from adapters.tracker import SIGNATURE
from bot.store.rankings.backlog import Guess
from models.domain.rankings import Suggestion
from tests.doubles.github import GitHubDouble
from tests.harness import ACTIONS, CRASH, Bot, eventually, stamp, synthetic_history
from tests.site.visitor import Visitor

on_github = pytest.mark.parametrize("double", [GitHubDouble], indirect=True)
IGNORED = 41
"""A member asked on this report long ago."""


class Backlog(Visitor):
    def findings(self):
        eventually(lambda: "Seeking duplicates" not in self.get("backlog").text)
        rows = csv.DictReader(self.get("backlog.csv").content.decode("utf-8-sig").splitlines())
        return {int(row["report"]): row for row in rows if row["finding"] != "owner"}

    def finding(self, id):
        row = self.findings().get(id)
        return row and (row["finding"], row["suggested"])

    def later(self, deed, *arguments):
        self.double.skew += 2
        result = getattr(self.double, deed)(*arguments)
        self.run()
        return result

    def press(self, id, key):
        """Send the form that the key would, as the entry has it."""
        forms = re.findall(r"<form .*?</form>", self.get("backlog/entry", id=id).text, re.DOTALL)
        form = next(each for each in forms if f'data-key="{key}"' in each)
        fields = [(name, html.unescape(value)) for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', form)]
        address = self.url + html.unescape(re.search(r'action="/([^"]*)"', form)[1])
        response = requests.post(address, fields, headers={"Accept": "application/json"})
        assert response.ok, response.text
        return response.json()

    def replies(self, id):
        return [text.partition(SIGNATURE)[0] for _, text in self.double.thread(id) if SIGNATURE in text]


@pytest.fixture
def site(double, tmp_path, monkeypatch):
    """The open report `original` is like nothing else. `dev1` is a member of the team."""
    monkeypatch.setattr("adapters.bugzilla.editor.GAP", 0)
    rows = synthetic_history(40)
    asked = {"at": stamp(datetime.now(UTC) - timedelta(days=45)), "author": "dev1", "body": "Could you attach a log?"}
    rows.insert(0, {**rows[0], "id": IGNORED, "title": "Harp tuner hums", "body": "", "comments": [asked]})
    rows[0] |= dict.fromkeys(("resolution", "closed_at", "assignee", "assigned_at", "fixer", "duplicate_of"))
    double.load(rows)
    id = double.file(*CRASH, component="Grid")
    quiet = {task: {"speak": False} for task in ("assignees", "duplicates")}
    bot = Bot(tmp_path, double, mode="review", tracker=ACTIONS, people={"team": ["dev1*"]}, **quiet)
    daemon = bot.daemon()
    assert daemon.run_once()
    with bot.serving(daemon) as url:
        yield Backlog(url, bot, double, daemon, id, 0)


def test_a_members_word_is_a_finding_until_it_is_denied_or_deleted(site):
    id = site.original
    site.later("comment", id, "Fixed in master.", "rosa")
    assert site.finding(id) is None
    said = site.later("comment", id, "Thanks. This was fixed in 9f31c0aa77.", "dev1")
    assert "This was fixed in 9f31c0aa77." in site.findings()[id]["reason"]
    denial = site.later("comment", id, "It still happens here.", "rita")
    assert site.finding(id) is None
    site.double.delete_comment(id, denial)
    site.later("edit", id, "The quota gauge overflows")
    assert site.finding(id) == ("said", "")
    site.double.delete_comment(id, said)
    site.later("edit", id, "Quota gauge overflows")
    assert site.finding(id) is None


def test_a_stated_duplicate_follows_its_original(site):
    id, other = site.original, site.later("file", "Meter shows nought", "It reads nought.")
    site.later("comment", id, f"Duplicate of bug {other}.", "dev1")
    assert site.finding(id) == ("duplicate", str(other))
    site.later("fix", other, "dev1")
    assert site.finding(id) == ("fixed", str(other))
    site.later("reopen", other)
    assert site.finding(id) == ("duplicate", str(other))
    site.later("close", other)
    assert site.finding(id) is None


def test_an_unanswered_question_is_closed_by_one_key_and_goes_with_an_answer(site):
    assert site.finding(IGNORED) == ("unanswered", "")
    undo = site.press(IGNORED, "g")["undo"]
    assert site.finding(IGNORED) is None
    assert site.post(undo=undo).ok
    assert site.finding(IGNORED) == ("unanswered", "")
    site.later("comment", IGNORED, "Here it is.", "rita")
    assert site.finding(IGNORED) is None


@on_github
def test_a_change_that_names_a_report_is_a_finding_while_it_is_not_reverted(site):
    id = site.original
    site.later("merge", "Tidy the manual", f"Fixes other/oven#{id}")
    assert site.finding(id) is None
    change = site.later("merge", "Widen a counter", f"See #{id}.")
    assert site.finding(id) == ("named", f"#{change}")
    revert = site.later("merge", 'Revert "Widen a counter"')
    assert site.finding(id) is None
    site.later("merge", "Try the wider counter again", f"Reverts #{revert}")
    assert site.finding(id) == ("named", f"#{change}")


@on_github
def test_a_change_that_reads_like_an_open_report_is_offered_and_can_be_dismissed(site):
    id, change = site.original, site.later("merge", f"Fix: {CRASH[0]}", CRASH[1])
    assert site.finding(id) == ("change", f"#{change}")
    assert "Both have the words" in site.get("backlog/entry", id=id).text
    site.press(id, "n")
    assert site.finding(id) is None


def test_a_person_who_is_guessed_for_most_reports_is_no_finding(site):
    ids = [site.double.file(f"Lantern {name} gutters", "", name) for name in "abcdefg"]
    site.run()
    site.findings()
    store = site.bot.store

    def owned(keys):
        with store.database.transaction():
            for id, key in zip(ids, keys, strict=True):
                store.backlog.save(Suggestion(id, ()), store.now(), [Guess(id, "assignees", key, 0.9)])
        return set(ids) & set(site.listed("backlog", kind="owner"))

    assert (owned("aaabbcc"), owned("aaaaaab")) == (set(ids), {ids[-1]})


@on_github
def test_one_key_closes_with_a_reply_that_names_the_change(site):
    id, change = site.original, site.later("merge", "Widen a counter @everyone", f"See #{site.original}.")
    site.press(id, "g")
    site.run()
    [reply] = site.replies(id)
    assert f"fixed by #{change}," in reply and "everyone" not in reply
    assert site.double.issues[id].reason == "completed"


@on_github
def test_a_report_leaves_the_list_while_its_reporter_tries_again(site):
    id, change = site.original, site.later("merge", "Widen a counter", f"See #{site.original}.")
    site.press(id, "G")
    assert site.finding(id) is None
    site.run()
    assert f"#{change}. Could you try again" in site.replies(id)[0]
    assert site.finding(id) is None
    site.later("comment", id, "Yes, the gauge is right now.", "rita")
    assert site.finding(id) == ("named", f"#{change}")


@on_github
def test_a_dismissal_reaches_the_models_and_so_does_its_undoing(site):
    id, change = site.original, site.later("merge", "Widen a counter", f"See #{site.original}.")

    def told():
        site.run()
        return [(each.id, each.change, each.undone) for each in site.bot.store.events if hasattr(each, "undone")]

    undo = site.press(id, "n")["undo"]
    assert (site.finding(id), told()) == (None, [(id, str(change), False)])
    assert site.post(undo=undo).ok
    assert (site.finding(id), told()[-1]) == (("named", f"#{change}"), (id, str(change), True))


@on_github
def test_the_keys_work_in_a_browser_and_a_finding_leaves_the_screen_with_its_evidence(site, page):
    id = site.original
    site.later("merge", "Widen a <b>counter</b>", f"Closes #{id}.")
    page.goto(f"{site.url}backlog")
    expect(page.locator(".finding")).to_contain_text("Widen a <b>counter</b>")
    page.keyboard.type("G")
    expect(page.get_by_role("status")).to_contain_text("ask for information")
    page.keyboard.type("z")
    expect(page.locator(".finding")).to_contain_text("Widen a <b>counter</b>")
    site.later("merge", 'Revert "Widen a <b>counter</b>"')
    expect(page.locator(".finding")).to_have_count(0, timeout=20_000)
