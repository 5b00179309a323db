"""Decisions that cross each other or a change on the tracker, and undoing them."""

import json
import re
from itertools import count

import pytest

from bot.common.errors import UserError
from tests.doubles.base import Fault
from tests.doubles.bugzilla import BugzillaDouble
from tests.harness import ACTIONS, CRASH, Bot, synthetic_history
from tests.site.visitor import Visitor


@pytest.fixture
def site(double, tmp_path, monkeypatch):
    monkeypatch.setattr("adapters.bugzilla.editor.GAP", 0)
    double.load(synthetic_history(40))
    is_bugzilla = isinstance(double, BugzillaDouble)
    for label in (
        "severity:major",
        "severity:minor",
        *([] if is_bugzilla else ["component: Charts", "component: Sync"]),
    ):
        double.add_label(label)
    for who in ("dev3", "dev4"):
        double.assign(1, who)
    ids = [double.file(*CRASH, reporter=who, component="Grid") for who in ("rita", "ruth")]
    bot = Bot(tmp_path, double, mode="review", tracker=ACTIONS)
    daemon = bot.daemon()
    assert daemon.run_once()
    with bot.serving(daemon) as url:
        yield Visitor(url, bot, double, daemon, *ids)


def states(site):
    return [(each.state, each.note) for each in site.bot.store.actions.decided_on(site.copy)]


def edit(*kind_and_value):
    return json.dumps(kind_and_value)


@pytest.mark.parametrize("is_sent", [False, True])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("assign", "dev3"), ("assign", "dev4")),
        (("label", "severity:major"), ("label", "severity:minor")),
        (("assign", "dev3"), ("duplicate", "1")),
    ],
)
def test_the_second_of_two_triagers_is_told_what_the_first_did(site, first, second, is_sent):
    one, other = site.seen(site.copy), site.seen(site.copy)
    assert site.post(report=one, edit=edit(*first)).ok
    for _ in range(2 * is_sent):
        site.run()
    answer = site.post(report=other, edit=edit(*second))
    site.run()
    assert (answer.status_code, first[1] in answer.json()["problems"][0], len(site.double.edits)) == (409, True, 1)


def test_a_search_does_not_count_as_seeing_the_report_again(site):
    address = re.search(r'data-choices="/([^"]+task=assignees[^"]+)"', site.get("entry", id=site.copy).text)[1]
    site.act(site.copy, edit=edit("assign", "dev3"))
    found = site.get(address.replace("&amp;", "&"), text="dev4").text
    assert site.post(report=site.token_in(found), edit=edit("assign", "dev4")).status_code == 409


def test_a_duplicate_mark_is_withdrawn_if_someone_takes_the_report(site):
    site.act(site.copy, edit=edit("duplicate", site.original))
    site.double.assign(site.copy, "dev4")
    site.run()
    assert (site.double.edits, states(site)) == ([], [("withdrawn", "changed")])


@pytest.mark.parametrize("taker", ["dev4", "team"])
def test_an_assignment_that_any_read_before_the_write_shows_is_not_overwritten(site, taker):
    double, jobs, overwritten = site.double, site.daemon.jobs[0], []
    if taker == "team" and not isinstance(double, BugzillaDouble):
        pytest.skip("GitHub cannot assign a team")
    for place in count():
        id = double.file(f"Sorting hangs in sheet {place}", reporter=f"user{place}", component="Grid")
        assert jobs.poll()
        site.bot.invoke("act", id, "--assign", "dev3")
        double.skew += 1
        requests, edits = [], len(double.edits)

        def interfere(request, id=id, place=place, requests=requests):
            requests.append(double.is_edit(request))
            if len(requests) == place + 1:
                double.assign(id, "grid.bugs@example.org" if taker == "team" else taker)

        double.fault = interfere
        assert jobs.execute()
        double.fault = lambda request: None
        overwritten.append(len(double.edits) > edits)
        if requests[place]:
            break
    assert overwritten == [False] * place + [True]  # Only a change during the write itself cannot be seen.


def test_an_action_can_be_undone_after_its_recheck_failed(site):
    site.act(site.copy, edit=edit("assign", "dev3"))
    site.double.fault = lambda request: Fault("error")
    assert not site.daemon.jobs[0].guard(site.daemon.jobs[0].execute)
    site.double.fault = lambda request: None
    assert site.bot.invoke("undo", site.copy) == 0
    site.bot.let_waits_pass()
    site.run()
    assert (site.double.edits, states(site)) == ([], [("undone", None)])


def test_one_command_is_one_decision(site):
    site.bot.invoke("act", site.copy, "--assign", "dev3", "--component", "Charts")
    site.bot.invoke("undo", site.copy)
    site.run()
    assert (site.double.edits, states(site)) == ([], [("undone", None)] * 2)
    site.bot.invoke("act", site.copy, "--assign", "dev3", "--component", "Charts")
    site.double.assign(site.copy, "dev4")
    site.run()
    assert (site.double.edits, states(site)[2:]) == ([], [("withdrawn", "changed")] * 2)


def test_undoing_a_second_choice_leaves_the_first(site):
    page = site.seen(site.copy)
    answers = [site.post(report=page, edit=edit("component", name)).json() for name in ("Charts", "Sync")]
    assert site.post(undo=answers[0]["undo"]).status_code == 409
    assert site.post(undo=answers[1]["undo"]).ok
    site.run()
    site.run()
    record = site.bot.store.mirror.record(site.copy)
    assert (len(site.double.edits), "Charts" in " ".join((record.component, *record.labels))) == (1, True)


def test_the_same_choice_made_again_is_sent_again(site):
    for login in ("dev3", "dev4", "dev3"):
        site.double.skew += 1
        assert site.act(site.copy, edit=edit("assign", login)).ok
        site.run()
        site.run()
    store = site.bot.store
    assert store.mirror.login_of(store.mirror.record(site.copy).holder).startswith("dev3")


def test_an_edit_of_a_comment_is_undone_one_step_at_a_time(site):
    for text in ("First wording", "Second wording"):
        site.decide(site.copy, action="edit", text=text)
    texts = []
    for _ in range(2):
        site.bot.invoke("undo", site.copy)
        comment = site.bot.store.actions.comment_on(site.copy)
        texts.append((comment.text, bool(comment.edited)))
    assert texts == [("First wording", True), (None, False)]


def test_an_earlier_wording_is_purged_with_the_report_that_it_quotes(site):
    for text in (f"Like {site.original}, the quixotic one", "Second wording"):
        site.decide(site.copy, action="edit", text=text)
    site.bot.invoke("forget", site.original)
    assert b"quixotic" not in site.bot.stored()


def test_an_approval_is_undone_with_the_database_alone_however_old_the_comment(site):
    site.bot.configure("review", comments={"expire_hours": 1000})
    site.bot.invoke("approve", site.copy)
    site.bot.store.database.write("update suggestions set filed_at = filed_at - 500 * 3600")
    assert "Undone" in site.bot.command("undo", site.copy, "--db", "triagist.db").stdout
    assert site.bot.once()
    assert (site.bot.state(site.copy), site.double.bot_comments(site.copy)) == ("waiting", [])


def test_the_id_of_a_purged_action_is_never_given_out_again(site):
    store = site.bot.store
    purged = store.actions.comment_on(site.copy).id
    assert purged == store.database.value("select max(id) from actions")
    store.purge([site.copy])
    site.bot.invoke("act", site.original, "--assign", "dev3")
    assert store.actions.get(purged) is None


def test_an_unknown_action_in_the_configuration_is_named(site):
    site.bot.configure("review", {"actions": ["asign"]})
    with pytest.raises(UserError, match=r'"asign", which is no action. Choose from "assign"'):
        site.bot.invoke("status")
