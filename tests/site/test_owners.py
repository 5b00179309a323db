"""Declared owners and absences apply wherever people are suggested, at once, and on both kinds of tracker."""

import csv
import html
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
import requests
from typer.testing import CliRunner

from bot.cli import app
from bot.site.server import site_of
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.github import GitHubDouble
from tests.harness import ACTIONS, CRASH, Bot, synthetic_history
from tests.site.visitor import Visitor

DEFAULTS = {"site": {"port": 0}, "review": {"undo_seconds": 0}, "comments": {"settle_seconds": 0}}
OWNS = "is the declared owner of"


class Project(Visitor):
    """Dora is a newcomer. The team gives her a component on Bugzilla, and a label on GitHub."""

    @property
    def is_bugzilla(self):
        return isinstance(self.double, BugzillaDouble)

    def login(self, name):
        return f"{name}@example.org" if self.is_bugzilla else name

    def file(self, title, body="", reporter="ruth"):
        place = {"component": "Grid"} if self.is_bugzilla else {"labels": ["Grid"]}
        return self.double.file(title, body, reporter=reporter, **place)

    def say(self, action, name="dora", **fields):
        kind = "component" if self.is_bugzilla else "label"
        return self.post("people", action=action, login=self.login(name), kind=kind, name="Grid", **fields)

    def named(self, id):
        """Return the people of the comment that the entry shows."""
        shown = re.findall(r'<pre class="comment">(.*?)</pre>', self.get("entry", id=id).text, re.S)
        return people_in("".join(shown))

    def suggested(self, id):
        """Return the people that each place lists for a report in Grid."""
        text = {"title": "Sorting hangs", "component" if self.is_bugzilla else "labels": "Grid"}
        entry = html.unescape(self.get("entry", id=id).text)
        command = self.output("suggest", id)
        return {
            "entry": people_in(" ".join(re.findall(r'name="edit" value="\["assign", ?"([^"]+)', entry))),
            "try": people_in(self.post("try", **text).text.partition('<ol class="ranking">')[2]),
            "api": people_in(" ".join(each["login"] for each in self.get("api/suggest", **text).json()["assignees"])),
            "command": people_in(command.partition("Assignees, by")[2]),
        }

    def output(self, *arguments):
        return CliRunner().invoke(app, [*map(str, arguments), "-c", str(self.bot.path)], catch_exceptions=False).output

    def findings(self):
        rows = csv.DictReader(self.get("backlog.csv").content.decode("utf-8-sig").splitlines())
        return {int(row["report"]): row for row in rows}


def people_in(text):
    return list(dict.fromkeys(re.findall(r"\b(dora|dev\d+)\b", text)))


@pytest.fixture(params=[BugzillaDouble, GitHubDouble])
def project(request, tmp_path):
    """The default models, in review mode, with a comment that names someone waiting on `original`."""
    with request.param() as double:
        double.load(synthetic_history(200))
        for name in ("dora", "dev100", "dev101", "stranger"):
            (double.user if isinstance(double, BugzillaDouble) else double.account)(name)
        double.disable("stranger")
        bot = Bot(tmp_path, double, base=DEFAULTS, mode="review", tracker=ACTIONS, assignees={"precision": 0})
        project = Project("", bot, double, bot.daemon(), 0, 0)
        project.original = project.file("Sorting hangs", "Sorting a column of the grid never ends.")
        project.run()
        with site_of(project.daemon) as url:
            yield replace(project, url=url)


def test_an_owner_comes_first_everywhere_and_leaves_no_trace(project):
    id = project.original
    before, named, page = project.suggested(id), project.named(id), project.form(id, action="approve")
    assert named and project.say("own").ok
    assert {people[0] for people in project.suggested(id).values()} == {"dora"}
    assert project.named(id) == ["dora", *named]
    assert requests.post(project.url, page).status_code == 409  # The reviewer had not seen Dora's line.

    later = project.file("Filtering hangs", "Filtering a column of the grid never ends.", "rita")
    project.run()
    assert project.bot.invoke("backlog") == 0
    assert project.suggested(later)["entry"][0] == "dora"
    assert "dora" not in [each.key for each in project.bot.store.suggestion(later).primary("assignees").candidates]
    finding = project.findings()[id]
    assert (finding["suggested"], finding["chance"], OWNS in finding["reason"]) == (project.login("dora"), "", True)
    assert "(declared)" in project.get("backlog").text and "(declared)" in project.output("backlog")

    assert project.say("disown").ok
    assert project.named(id) == named
    assert "dora" not in str([project.suggested(id), project.suggested(later), project.findings()])
    assert project.suggested(id)["command"] == before["command"]


def test_the_people_page_lists_the_first_guess_of_every_entry(project, monkeypatch):
    monkeypatch.setattr("bot.people.members.RECENT_REPORTS", 0)
    monkeypatch.setattr("bot.people.members.BUSIEST", 0)
    for _ in range(3):
        first = project.suggested(project.original)["entry"][0]
        assert first in people_in(project.get("people").text)
        assert project.say("gone", first).ok


def test_an_owner_leads_a_comment_that_is_made_anyway_but_starts_none(project):
    project.say("own")
    project.bot.configure(mode="post", tracker=ACTIONS, assignees={"precision": 0.99})
    original = project.file(*CRASH)
    copy, own, taken = (project.file(*CRASH, reporter=name) for name in ("rita", "dora", "rose"))
    project.double.assign(taken, "dev1")
    assert project.bot.once()
    assert project.double.bot_comments(original) == []
    assert [people_in(*project.double.bot_comments(id)) for id in (copy, own, taken)] == [["dora"], [], []]


def test_someone_away_appears_nowhere_and_an_empty_comment_does_not_wait(project):
    id, back = project.original, f"{datetime.now(UTC) + timedelta(days=3):%Y-%m-%d}"
    named = project.named(id)
    project.say("own")
    for name in named:
        assert project.say("away", name, until=back).ok
    assert project.named(id) == ["dora"]
    assert not {name for people in project.suggested(id).values() for name in people} & {*named}
    assert named[0] not in project.get("choices", id=id, task="assignees", text="dev").text
    project.say("back", named[0])
    assert project.named(id) == ["dora", named[0]]
    project.say("gone", named[0])
    project.say("gone")
    assert project.bot.state(id) == "withdrawn"
    assert "dora" not in str(project.suggested(id))


def test_an_approved_comment_that_gains_an_owner_is_reviewed_again_and_posted_as_shown(project):
    id = project.original
    project.decide(id, action="approve")
    project.say("own")
    assert project.bot.state(id) == "waiting"
    named = project.named(id)
    project.decide(id, action="approve")
    project.run()
    assert people_in(*project.double.bot_comments(id)) == named


def test_an_edited_comment_that_names_someone_away_is_reviewed_again(project):
    id = project.original
    [first, *_] = project.named(id)
    project.say("own")
    project.decide(id, action="edit", text=f"Ask dora or {first}.")
    project.decide(id, action="approve")
    project.say("gone", first)
    project.run()
    assert (project.bot.state(id), project.double.bot_comments(id)) == ("waiting", [])
    assert "check the edited text" in project.get("entry", id=id).text


def test_the_tracker_tells_a_newcomer_from_a_misspelling(project):
    assert project.say("own", "dev100").ok and project.say("gone", "dev101").ok
    assert project.bot.invoke("act", project.original, "--assign", project.login("dev100")) == 0
    refusal = html.unescape(project.say("gone", "dev1x").text)
    assert f'has no account "{project.login("dev1x")}". Did you mean' in refusal
    [problem] = project.act(project.original, kind="assign", value=project.login("nosuch")).json()["problems"]
    assert problem.endswith(f'has no account "{project.login("nosuch")}".')
    assert "cannot be assigned" in project.say("own", "stranger").text
    choices = project.get("choices", id=project.original, task="assignees", text="ev12").text
    assert "data-sure" not in choices and "The tracker may know that login" in choices


def test_a_tracker_that_cannot_be_asked_is_said_to_be_so(project):
    project.double.revoke()
    assert "cannot be asked about that login just now" in project.say("own").text
    assert project.say("gone", "dev1").ok
    assert project.act(project.original, kind="assign", value=project.login("dora")).ok


def test_a_young_tracker_is_offered_the_component_that_a_title_names(tmp_path):
    filed = {
        "UI": ["The toolbar overlaps the menu", "Dark theme has unreadable buttons", "The dialog opens off screen"],
        "Export": ["CSV loses its header row", "PDF pages are blank"],
        "Sync": ["Changes are lost when offline", "Conflicts appear twice"],
    }
    with BugzillaDouble() as double:
        for component, titles in filed.items():
            for number, title in enumerate(titles):
                double.file(title, f"{title}, every time.", f"user{number}", component)
        double.skew += 600
        double.set_default("Printing", "nobody")
        ids = [double.file(title, "It shows an error.", "ruth", "UI") for title in ("XLSX export fails", "No printing")]
        daemon = (bot := Bot(tmp_path, double, base=DEFAULTS, mode="review", tracker=ACTIONS)).daemon()
        assert daemon.run_once()
        with site_of(daemon) as url:
            pages = [requests.get(f"{url}entry", {"id": id}).text for id in ids]
    first = bot.store.suggestion(ids[0]).primary("components").candidates[0]
    assert first.key.endswith(":: Export") and 0.02 < first.probability < 0.5
    for page, name in zip(pages, ("Export", "Printing"), strict=True):
        unfolded = page.partition("<h3>Where it may belong")[2].partition("</ol>")[0]
        assert f":: {name}" in unfolded and f"the title says {name.lower()}" in unfolded
