"""A triager's actions, from the command to the tracker."""

import json

import pytest

from bot.common.errors import UserError
from models.domain.events import TRIAGER
from tests.doubles.base import Fault
from tests.doubles.bugzilla import BugzillaDouble
from tests.harness import ACTIONS, CRASH, Bot, synthetic_history


@pytest.fixture
def bot(double, tmp_path):
    double.load(synthetic_history(60))
    for label in ("crash", "component: Charts"):
        double.add_label(label.replace(" ", "") if isinstance(double, BugzillaDouble) else label)
    bot = Bot(tmp_path, double, mode="review", tracker=ACTIONS)
    assert bot.once()
    return bot


@pytest.fixture
def id(bot, double):
    id = double.file(*CRASH, component="Grid")
    assert bot.once()
    return id


def edits(bot, id):
    return [(each.state, each.note) for each in bot.store.actions.decided_on(id)]


def test_each_kind_is_sent_once_logged_by_name_and_learned_as_a_persons(bot, double, id):
    other = double.file("Sorting hangs", component="Grid")
    assert bot.once()
    for arguments in ((id, "--assign", "dev3"), (id, "--component", "charts"), (id, "--label", "Crash")):
        assert bot.invoke("act", *arguments) == 0
    assert bot.invoke("act", other, "--duplicate-of", id) == 0
    assert double.edits == []
    assert bot.once() and bot.once()

    store = bot.store
    record = store.mirror.record(id)
    assert len(double.edits) == 4
    assert store.mirror.login_of(record.holder).startswith("dev3")
    assert "crash" in record.labels
    assert "Charts" in (record.component, *(label.removeprefix("component: ") for label in record.labels))
    assert store.mirror.record(other).resolution.duplicate_of == id
    assert {change.by for change in record.changes} == {TRIAGER}
    assert [each.who for each in store.decisions.on(id)] == [store.actions.decided_on(id)[0].approver] * 3
    assert edits(bot, id) == [("posted", None)] * 3


def test_its_outcome_is_kept_apart_from_what_people_did_unprompted(bot, double, id):
    first = bot.store.suggestions.suggestion(id).primary("assignees").candidates[0].key
    before = bot.status()["assignees"]["online"]["cases"]
    bot.invoke("act", id, "--assign", bot.store.mirror.login_of(first))
    assert bot.once() and bot.once()
    figures = bot.status()["assignees"]
    assert (figures["prompted"]["cases"], figures["prompted"]["mrr"]) == (1, 1)
    assert (figures["online"]["cases"], figures["live"]["cases"], figures["live_comments"]["judged"]) == (before, 0, 0)


def test_only_the_listed_kinds_are_allowed_and_none_by_default(bot, double, id):
    bot.invoke("act", id, "--label", "crash")
    for tracker in ({}, {"actions": ["duplicate"]}):
        bot.configure("review", tracker)
        result = bot.command("act", id, "--assign", "dev3")
        assert (result.returncode, "not allowed" in result.stderr) == (1, True)
    assert bot.once()
    assert (double.edits, edits(bot, id)) == ([], [("withdrawn", "not-allowed")])


def test_nothing_is_sent_while_paused_or_ever_from_a_dry_run(bot, double, id):
    bot.invoke("pause")
    bot.invoke("act", id, "--assign", "dev3")
    assert bot.once()
    bot.configure("dry-run", ACTIONS)
    bot.invoke("resume")
    assert bot.once()
    bot.invoke("act", id, "--label", "crash")
    assert (bot.once(), double.edits) == (True, [])
    bot.configure("review", ACTIONS)
    assert bot.once()
    assert [state for state, _ in edits(bot, id)] == ["posted", "noted"]
    assert len(double.edits) == 1


@pytest.mark.parametrize("landed", [False, True])
def test_a_lost_reply_ends_in_one_edit_and_a_reversal_stands(bot, double, id, landed):
    faults = [Fault("disconnect", landed)]
    double.fault = lambda request: faults.pop() if faults and double.is_edit(request) else None
    bot.invoke("act", id, "--label", "crash")
    bot.once()
    assert bot.once()
    double.label(id, "crash", present=False)
    assert bot.once()
    assert (len(double.edits), edits(bot, id)) == (1, [("posted", None)])


def test_a_kill_after_the_write_sends_nothing_again_though_someone_has_reversed_it(bot, double, id):
    bot.invoke("act", id, "--assign", "dev3")
    jobs = bot.daemon().jobs[0]
    jobs.bot.executor._confirm = lambda *_: (_ for _ in ()).throw(KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        jobs.poll() and jobs.execute()
    double.skew += 2
    double.assign(id, "dev4")
    assert bot.once()
    assert (len(double.edits), edits(bot, id)) == (1, [("posted", None)])


def test_what_someone_did_meanwhile_is_not_overwritten_and_the_triager_is_told(bot, double, id):
    others = [double.file(title, component="Grid") for title in ("Sorting hangs", "Pasting drops a row")]
    assert bot.once()
    bot.invoke("act", id, "--assign", "dev3")
    bot.invoke("act", others[0], "--duplicate-of", others[1])
    bot.invoke("act", others[1], "--label", "crash")
    double.assign(id, "dev4")
    double.hide(others[1])
    assert bot.once()
    told = bot.command("status").stdout
    assert double.edits == []
    assert all(text in told for text in ("nothing was overwritten", "original was hidden", "its report was hidden"))
    assert str(others[1]) not in json.dumps(bot.status()["unmade_actions"])


def test_a_refusal_brings_the_report_back_with_its_reason(bot, double, id):
    other = double.file("Sorting hangs", component="Grid")
    assert bot.once()
    double.disable("stranger")
    bot.invoke("act", id, "--assign", "stranger")
    assert bot.once()
    [refused] = bot.status()["unmade_actions"]
    assert (refused["note"], "stranger" in refused["reason"]) == ("refused", True)
    bot.invoke("act", id, "--duplicate-of", other)
    double.mark_duplicate(other, id)
    assert bot.once()
    assert (double.edits, edits(bot, id)[-1]) == ([], ("withdrawn", "loop"))
    with pytest.raises(UserError, match="would make a loop"):
        bot.invoke("act", id, "--duplicate-of", other)


def test_a_loop_through_unsent_marks_is_refused_at_once(bot, double, id):
    second, third = (double.file(title, component="Grid") for title in ("Sorting hangs", "Filters vanish"))
    assert bot.once()
    bot.invoke("act", id, "--duplicate-of", second)
    bot.invoke("act", second, "--duplicate-of", third)
    with pytest.raises(UserError, match="would make a loop"):
        bot.invoke("act", third, "--duplicate-of", id)
    bot.invoke("undo", second)
    assert bot.invoke("act", third, "--duplicate-of", id) == 0


def test_a_decision_can_be_undone_until_it_is_sent_and_a_single_run_waits_for_that(bot, double, id):
    bot.configure("review", ACTIONS, review={"undo_seconds": 2})
    bot.invoke("act", id, "--assign", "dev3")
    jobs = bot.daemon().jobs[0]
    assert jobs.poll() and jobs.execute()
    assert bot.invoke("undo", id) == 0
    bot.invoke("act", id, "--assign", "dev4")
    assert bot.once()
    assert [state for state, _ in edits(bot, id)] == ["undone", "posted"]
    assert "unassign the report" in bot.command("undo", id).stderr


def test_a_rejection_can_be_undone_until_the_comment_would_expire(bot, double, id):
    copy = double.file(*CRASH, reporter="ruth", component="Grid")
    assert bot.once()
    bot.invoke("reject", copy)
    assert (bot.invoke("undo", copy), bot.state(copy)) == (0, "waiting")
    bot.invoke("reject", copy)
    bot.configure("review", comments={"expire_hours": 1e-9})
    with pytest.raises(UserError, match="would have expired"):
        bot.invoke("undo", copy)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--label", "crsh"], 'Did you mean "crash"'),
        (["--duplicate-of", "99999"], "no report 99999"),
        (["--assign", " "], "Give a name"),
        ([], "Say what to do"),
    ],
)
def test_a_slip_is_refused_at_once(bot, id, arguments, message):
    with pytest.raises(UserError, match=message):
        bot.invoke("act", id, *arguments)
    assert edits(bot, id) == []


def test_a_second_choice_replaces_ones_own_but_not_a_colleagues(bot, id, monkeypatch):
    bot.invoke("act", id, "--assign", "dev3")
    bot.invoke("act", id, "--assign", "dev4")
    monkeypatch.setenv("LOGNAME", "colleague")
    with pytest.raises(UserError, match="has just decided"):
        bot.invoke("act", id, "--assign", "dev5")
    assert [state for state, _ in edits(bot, id)] == ["undone", "ready"]


def test_an_action_in_a_backup_is_not_sent_after_a_restore(bot, double, id):
    bot.invoke("act", id, "--assign", "dev3")
    bot.invoke("backup", bot.folder / "copy")
    for file in bot.folder.glob("triagist.db*"):
        file.unlink()
    (bot.folder / "copy").rename(bot.folder / "triagist.db")
    assert bot.once()
    assert (double.edits, edits(bot, id)) == ([], [("withdrawn", "restored")])


def test_check_tests_the_permission_of_each_kind(bot, double):
    assert bot.command("check").stdout.count("nothing shows that the action") == len(ACTIONS["actions"])
    double.forbid_editing()
    result = bot.command("check")
    assert (result.returncode, result.stdout.count("would fail")) == (1, 5)  # Replying needs no role.
