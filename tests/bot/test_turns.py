"""Whose turn it is on a report, who the team is, and what each view of the inbox lists."""

from itertools import count

import pytest

from adapters.tracker import Record
from bot.app import App
from bot.config.schema import Config, People
from bot.inbox.listing import Filter, Listing
from bot.inbox.turns import asks_for_information
from bot.store.reports.disclosure import disclosing
from bot.triage.roster import Roster
from bot.triage.team import team_of
from models.domain.events import TRIAGER, Assigned, Attached, Commented, Labelled, Moved, Reopened, Resolved
from models.domain.reports import DAY, HOUR, Person, Report

TODAY = 1000 * DAY
UNFILLED = "### Steps to reproduce\n\n_No response_\n\n### Expected behaviour\n\n_No response_"


def says(by):
    return lambda at, id: Commented(at, id, by, "Some words.")


def labels(by, label="crash", added=True):
    return lambda at, id: Labelled(at, id, label, added, by)


def assigns(by, assignee):
    return lambda at, id: Assigned(at, id, assignee, by)


def moves(by):
    return lambda at, id: Moved(at, id, "Ledgerly", "Grid", by)


def closes(by, fixer=None):
    return lambda at, id: Resolved(at, id, "fixed" if fixer else "other", fixer, by=by)


def reopens(by):
    return lambda at, id: Reopened(at, id, by)


def attaches(by):
    return lambda at, id: Attached(at, id, by, "log.txt")


class Project:
    """A replay's store, whose tracker calls Mia and Max members. Its last report was filed at `TODAY`."""

    def __init__(self, bot):
        self.bot, self.store, self.ids = bot, bot.store, count(1)
        self.roster = Roster(self.store, People(), "more please")
        self.file(closes("mia"), days=0, members=("mia", "max"))

    def file(self, *steps, by="rita", days=5, title="It hangs", body="", id=None, filing=None, **now):
        """Each step comes an hour after the last."""
        id, filed_at = id or next(self.ids), TODAY - days * DAY
        report = Report(id, filed_at, title, body, reporter=by, **filing or {})
        changes = tuple(step(filed_at + HOUR * (n + 1), id) for n, step in enumerate(steps))
        people = tuple(Person(key, key) for key in {by, *(each.by for each in changes)} if key)
        self.store.save([Record(report, changes, title, people=people, **now)])
        return id

    def listing(self, view="", **filter):
        return Listing(self.store, self.roster, Filter(view, **filter))

    def standing(self, id):
        return self.listing().standing(id)

    def team(self, **people):
        return team_of(self.store, Roster(self.store, People(**people))).keys - {"mia", "max"}


@pytest.fixture
def project():
    with App.replaying(Config(), "ledgerly", "markdown") as bot:
        yield Project(bot)


@pytest.mark.parametrize(
    ("steps", "turn"),
    [
        ((), "new"),
        ((says("rita"), says("otto")), "new"),
        ((labels("rita"), moves("rita"), assigns("rita", "rita")), "new"),
        ((labels(None), says("helper[bot]"), labels(None, "needs-info")), "new"),
        ((labels("mia", "needs-triage"),), "new"),
        ((assigns(None, "nobody@example.org"),), "new"),
        ((says("mia"),), "waiting"),
        ((says(TRIAGER),), "waiting"),
        ((says("mia"), labels("mia")), "waiting"),
        ((says("mia"), says("helper[bot]")), "waiting"),
        ((says("mia"), says("rita"), says("max")), "waiting"),
        ((labels("mia", "needs:response"),), "waiting"),
        ((labels("mia", "More please"),), "waiting"),
        ((labels("mia", "needs-info"), labels(None, "needs-info", False)), "waiting"),
        ((assigns("mia", "mia"), labels("mia", "needs-info")), "waiting"),
        ((says("mia"), says("rita")), "replied"),
        ((labels("mia"), says("otto")), "replied"),
        ((says("mia"), attaches("rita")), "replied"),
        ((closes("mia"), reopens("rita")), "replied"),
        ((labels("mia", "needs-info"), says("rita"), labels(TRIAGER, "needs-info", False)), "replied"),
        ((assigns("mia", "max"), assigns("max", None), says("rita")), "replied"),
        ((labels("mia"),), "team"),
        ((moves("mia"),), "team"),
        ((labels("mia", "needs-triage", False),), "team"),
        ((says("mia"), says("rita"), labels("mia")), "team"),
        ((assigns("mia", "max"), says("rita")), "team"),
        ((assigns(None, "dora"),), "team"),
        ((closes("rita"), reopens("mia")), "team"),
    ],
)
def test_the_turn_on_an_outsiders_report(project, steps, turn):
    id = project.file(*steps)
    assert (project.standing(id).turn, id in project.listing().ids) == (turn, turn in ("new", "replied"))
    assert (id in project.listing("reporter").ids) == (turn == "waiting")


@pytest.mark.parametrize(
    ("steps", "turn", "is_unsorted"),
    [
        ((), "team", True),
        ((says("max"),), "team", True),
        ((says("otto"), says("mia")), "team", True),
        ((lambda at, id: Labelled(at - HOUR, id, "bug", True, "mia"),), "team", True),
        ((labels("mia"),), "team", False),
        ((assigns("mia", "mia"),), "team", False),
        ((says("otto"),), "replied", False),
    ],
)
def test_the_turn_on_a_members_report(project, steps, turn, is_unsorted):
    id = project.file(*steps, by="mia")
    assert (project.standing(id).turn, id in project.listing("team").ids) == (turn, is_unsorted)


def test_a_default_assignee_has_not_taken_a_report(project):
    assert project.standing(project.file(filing={"default_assignee": "mia"})).turn == "new"


def test_the_wait_begins_with_the_first_writing_that_has_no_answer(project):
    new, replied = project.file(says("rita")), project.file(says("mia"), says("rita"), says("otto"))
    assert [project.standing(id).since - TODAY + 5 * DAY for id in (new, replied)] == [0, 2 * HOUR]


def test_only_an_unanswered_request_becomes_overdue(project):
    asking = labels("mia", "needs-info")
    overdue = [project.file(asking, says("mia"), days=15), project.file(days=20, asked_at=TODAY - 15 * DAY)]
    project.file(asking, days=13)
    project.file(says("mia"), days=15)
    project.file(asking, says("rita"), says("mia"), days=15)
    project.file(says("mia"), asking, labels("mia", "needs-info", False), days=15)
    listing = project.listing()
    assert set(listing.ids) == set(overdue)
    assert {(listing.standing(id).turn, listing.standing(id).is_overdue) for id in overdue} == {("waiting", True)}


def test_a_flag_that_is_set_without_any_event_counts_at_once(project):
    id = project.file()
    assert project.standing(id).turn == "new"
    project.file(id=id, asked_at=TODAY)
    assert project.standing(id).turn == "waiting"


@pytest.mark.parametrize("label", ["needs:repro", "status: waiting-for-author", "WaitingForInfo", "info-needed"])
def test_labels_that_ask_for_information(label):
    assert asks_for_information(label, None)


@pytest.mark.parametrize("label", ["needs-review", "needs:design", "has:repro", "info", "needs user docs"])
def test_labels_that_do_not(label):
    assert not asks_for_information(label, None)


def test_reports_without_activity_are_folded_away_until_a_person_writes(project):
    id = project.file(lambda _, id: Commented(TODAY, id, "stale[bot]"), days=91)
    assert (project.listing().ids, project.listing("old").ids) == ([], [id])
    project.file(lambda _, id: Commented(TODAY, id, "otto"), days=91, id=id)
    assert (project.listing().ids, project.listing().counts["old"]) == ([id], 0)


def test_a_decision_counts_before_it_is_sent_and_not_once_undone(project):
    id, triager = project.file(), project.bot.triager("mia")
    triager.act(id, {"reply": "Thanks."})
    assert (project.standing(id).turn, project.listing().ids, project.listing("reporter").ids) == ("waiting", [], [id])
    triager.undo(id)
    assert (project.standing(id).turn, project.listing().ids) == ("new", [id])


def test_urgent_reports_are_first_and_junk_last(project):
    form = project.file(days=1, body=UNFILLED)
    spam = project.file(days=2, title="Regression? Call our support number 1-844-555-0142")
    later, earlier = project.file(days=3), project.file(days=4)
    regression, security = project.file(days=5, body="It worked in 2.1."), project.file(days=6, title="XSS in names")
    listing = project.listing()
    assert (listing.ids, listing.junk) == ([regression, security, later, earlier, form, spam], [form, spam])
    assert [listing.standing(id).junk for id in listing.junk] == ["unfilled form", "spam"]
    assert listing.standing(regression).urgent == ('regression: the description says "worked in 2.1"',)
    assert listing.standing(security).urgent == ('security: the title says "XSS"',)


@pytest.mark.parametrize(
    "text",
    [
        {"title": "Add a regression test for sorting"},
        {"title": "Logistic regression gives no chart"},
        {"title": "System.Security.Policy is missing"},
        {"body": "I do not think that this is a regression."},
        {"body": "### Is this a regression?\n\nNo\n\n- [x] This is not a security issue"},
        {"body": "<!-- Report a security issue by mail. -->\nThe sum is used to work out the tax."},
    ],
)
def test_words_that_do_not_make_a_report_urgent(project, text):
    assert project.standing(project.file(**text)).urgent == ()


def test_a_form_is_filled_once_its_reporter_adds_to_it(project):
    assert project.standing(project.file(says("rita"), body=UNFILLED)).junk == ""


def test_a_search_covers_all_open_reports_and_puts_the_best_match_first(project):
    in_title = project.file(labels("mia"), title="Écran: 100% blank", days=200)
    in_body = project.file(body="The écran is blank, as in 2.", by="otto")
    project.file(closes("mia"), title="Écran blank")

    def found(text, view=""):
        return project.listing(view, search=text).ids

    assert found("blank ÉCRAN") == [in_title, in_body]
    assert (found("0%"), found("@otto"), found(f"bug {in_title}")) == ([in_title], [in_body], [in_title])
    assert (found(str(in_title)), found("blank", "old")) == ([in_title, in_body], [])


def test_a_hidden_report_has_no_standing(project):
    id = project.file(title="A regression")
    with disclosing({id}):
        assert project.standing(id) is None
    assert project.standing(id).urgent
    project.store.purge([id])
    assert (project.standing(id), project.listing("all").ids) == (None, [])


def test_the_team_is_learned_from_work_on_other_peoples_reports(project):
    for days in range(1, 9):
        project.file(says("anna"), says("metoo"), days=days)
    for days in (1, 2):
        project.file(moves("sven"), closes("cleo"), days=days)
        project.file(closes(None, fixer="fred"), days=days)
        project.file(labels("rita"), closes("rita"), labels("helper[bot]"), days=days)
    for days in range(1, 6):
        project.file(says("metoo"), days=days)
    project.file(closes("once", fixer="once"))
    project.file(moves("visitor"), labels("visitor"))
    assert project.team() == {"anna", "sven", "cleo", "fred"}


def test_a_mass_edit_counts_once(project):
    for _ in range(20):
        project.file(assigns("vandal", "victim"))
    assert project.team() == set()


def test_where_no_closer_is_named_it_is_whoever_commented_then(project):
    for days in (1, 2):
        project.file(says("cleo"), lambda at, id: Resolved(at - HOUR, id, "other"), says("otto"), days=days)
    assert project.team() == {"cleo"}


def test_turns_follow_the_team_as_it_is_learned_and_purged(project):
    id = project.file(says("sven"))
    assert project.standing(id).turn == "new"
    evidence = [project.file(moves("sven"), days=days) for days in (1, 2)]
    assert project.standing(id).turn == "waiting"
    project.store.purge(evidence[:1])
    assert project.standing(id).turn == "new"


def test_the_configuration_corrects_the_team(project):
    project.file(says("ann@example.org"), says("bob@example.org"), says("ann-at-home"), moves("sven"), days=1)
    project.file(moves("sven-old"), days=2)
    assert project.team() == set()
    assert project.team(aliases={"sven-old": "sven"}) == {"sven", "sven-old"}
    assert project.team(aliases={"sven-old": "sven"}, outsiders=["SVEN-OLD"]) == set()
    people = {"team": ["*@example.org"], "outsiders": ["bob@*"], "aliases": {"ann-at-home": "ann@example.org"}}
    assert project.team(**people) == {"ann@example.org", "ann-at-home"}
    assert not team_of(project.store, Roster(project.store, People(outsiders=["@mia"]))).is_member("mia")
