"""At most one comment a report, and none lost."""

import threading

import pytest

from adapters.tracker import MARKER
from tests.doubles.base import Fault
from tests.doubles.github import GitHubDouble
from tests.harness import CRASH, Bot, eventually, file_copy, names_someone, synthetic_history


class Crash(BaseException):
    """Like a kill: nothing catches it."""


def spoil_posts(double, *faults):
    remaining = list(faults)
    double.fault = lambda request: remaining.pop(0) if remaining and double.is_comment_post(request) else None


@pytest.mark.parametrize("landed", [False, True])
@pytest.mark.parametrize("kind", ["error", "disconnect", "stall"])
def test_a_spoilt_post_ends_in_one_comment(bot, double, kind, landed):
    bot.configure(assignees={"speak": False}, tracker={"timeout_seconds": 0.5})
    _, copy = file_copy(double)
    spoil_posts(double, Fault(kind, landed, seconds=0.7))
    bot.once()
    assert bot.once()
    assert (len(double.bot_comments(copy)), bot.state(copy)) == (1, "posted")


def test_a_crash_around_any_write_ends_in_one_comment(double, tmp_path, monkeypatch):
    monkeypatch.setattr("bot.triage.triage.SAVE_AT_END_SECONDS", 0)
    double.load(synthetic_history(5))
    bot = Bot(tmp_path, double)
    assert bot.once()
    copies, survived = [], False
    while not survived:
        word = "gauge" + "x" * len(copies)
        text = f"{word} overflows", " ".join(f"{word}{letter}" for letter in "bcdfghjk")
        double.file(*text)
        copies.append(double.file(*text))
        survived = run_until_step(bot, len(copies))
        bot.let_unknown_writes_settle()
        assert bot.once()
    assert len(copies) > 12
    assert [len(double.bot_comments(id)) for id in copies] == [1] * len(copies)


def run_until_step(bot, count):
    """Run once, but crash just before or after one of the steps that store or send something."""
    daemon, steps = bot.daemon(), iter(range(1, 1000))
    jobs = daemon.jobs[0]

    def step():
        if next(steps) == count:
            raise Crash

    def fragile(function):
        def call(*arguments, **options):
            step()
            result = function(*arguments, **options)
            step()
            return result

        return call

    store = jobs.store
    for owner, name in [
        *((store.suggestions, "log"), (store.suggestions, "set_handling"), (store.actions, "add")),
        *((store.actions, "change"), (jobs.client, "write"), (jobs.bot.executor, "_confirm")),
    ]:
        setattr(owner, name, fragile(getattr(owner, name)))
    try:
        daemon.run_once()
    except Crash:
        return False
    return True


def hold_back_first_post(double):
    """The server takes the post in, but acts on it only when the returned function is called."""
    held, released = [], threading.Event()

    def hold(request):
        if double.is_comment_post(request) and not held:
            held.append(request)
            return Fault("stall", seconds=0, until=released)
        return None

    def land():
        with double.lock:
            double.answer(held[0])
        released.set()

    double.fault = hold
    return held, land


@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_a_post_that_a_stop_cut_off_is_not_repeated_while_the_server_may_work_on_it(bot, double, stop):
    bot.base = bot.base | {"comments": {}}
    bot.configure(assignees={"speak": False})
    _, copy = file_copy(double)
    held, land = hold_back_first_post(double)
    with bot.running() as daemon:
        eventually(lambda: held)
        getattr(daemon, stop)()
        daemon.wait(10)
    double.skew += 25 * 60
    assert bot.once()
    land()
    assert bot.once()
    assert (len(double.bot_comments(copy)), bot.state(copy)) == (1, "posted")


def test_a_post_that_a_proxy_gave_up_on_is_sent_again_only_after_half_an_hour(bot, double):
    bot.base = bot.base | {"comments": {}}
    bot.configure(assignees={"speak": False})
    _, copy = file_copy(double)
    spoil_posts(double, Fault("error"))
    assert not bot.once()
    bot.let_waits_pass()
    for minutes, comments in ((25, 0), (10, 1)):
        double.skew += 60 * minutes
        assert bot.once()
        assert len(double.bot_comments(copy)) == comments


def test_a_deleted_database_brings_no_second_comment(bot, double):
    _, copy = file_copy(double)
    assert bot.once()
    for path in bot.folder.glob("triagist.db*"):
        path.unlink()
    assert bot.once()
    assert (len(double.bot_comments(copy)), bot.state(copy)) == (1, "posted")


def test_a_transferred_issue_that_has_our_comment_gets_no_other(tmp_path):
    with GitHubDouble() as double:
        bot = Bot(tmp_path, double)
        double.file(*CRASH)
        assert bot.once()
        fresh = double.transfer_in(*CRASH, age=0)
        commented = double.transfer_in(*CRASH, age=0, comments=[(double.login, f"Earlier.\n\n{MARKER}.")])
        assert bot.once()
        assert [len(double.bot_comments(id)) for id in (fresh, commented)] == [1, 1]


def test_a_second_daemon_is_refused_and_sigterm_stops_the_first(bot):
    with bot.running() as first:
        eventually(lambda: "polling every" in bot.log())
        second = bot.command("run", "--once")
        first.terminate()
        assert first.wait(10) == 0
    assert second.returncode == 1
    assert "already running" in second.stderr


def test_a_report_hidden_after_a_lost_reply_holds_up_nothing(bot, double):
    bot.configure(assignees={"speak": False})
    _, copy = file_copy(double)
    double.file(*(text := ("Telescope mount drifts", "Overnight the equatorial mount creeps westward by degrees.")))
    later = double.file(*text)

    def hide_as_it_lands(request):
        if double.is_comment_post(request) and f"/{copy}/" in request.path:
            double.hide(copy)
            return Fault("error")
        return None

    double.fault = hide_as_it_lands
    bot.once()
    assert bot.once()
    assert bot.state(copy) in ("withdrawn", None)
    assert len(double.bot_comments(later)) == 1


@pytest.mark.parametrize("change", ["close", "hide"])
def test_a_report_is_rechecked_just_before_posting(held, double, change):
    jobs, _, copy = held
    getattr(double, change)(copy)
    assert jobs.execute()
    assert double.bot_comments(copy) == []


def test_a_locked_issue_gets_no_comment(tmp_path):
    with GitHubDouble() as double:
        _, copy = file_copy(double)
        jobs = Bot(tmp_path, double).daemon().jobs[0]
        assert jobs.poll()
        double.lock_issue(copy)
        assert jobs.execute()
        assert (double.bot_comments(copy), jobs.store.actions.comment_on(copy).note) == ([], "locked")


@names_someone
def test_people_are_left_out_once_someone_has_the_report_and_states_are_current(held, double):
    jobs, original, copy = held
    assert jobs.store.suggestions.suggestion(copy).primary("assignees").shown
    double.assign(copy, "dev1")
    double.fix(original, "dev2")
    assert jobs.execute()
    [comment] = double.bot_comments(copy)
    assert "(fixed)" in comment
    assert "might take this" not in comment
    assert "knows this area" not in comment
