"""Modes, outcomes, restarts and retraining, through each tracker's double."""

import threading

import pytest

from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.github import GitHubDouble
from tests.harness import CRASH, Bot, eventually, file_copy, synthetic_history


@pytest.mark.parametrize(("mode", "state"), [("dry-run", None), ("review", "waiting")])
def test_a_change_of_mode_releases_nothing(bot, double, mode, state):
    bot.configure(mode)
    _, copy = file_copy(double)
    assert bot.once()
    assert bot.desk.journal.suggestion(copy).speaks
    bot.configure("post")
    assert bot.once()
    assert (bot.state(copy), double.bot_comments(copy)) == (state, [])


def test_only_open_reports_from_the_last_two_days_are_new(double, tmp_path):
    rows = synthetic_history(3)
    for row in rows:
        row |= {"title": CRASH[0], "body": CRASH[1], "resolution": None, "closed_at": None, "duplicate_of": None}
    double.load(rows)
    recent, closed = file_copy(double)
    double.close(closed)
    assert Bot(tmp_path, double).once()
    assert [len(double.bot_comments(id)) for id in (2, 3, recent, closed)] == [0, 0, 1, 0]


def test_later_changes_revise_an_outcome(bot, double):
    id = double.file("Sorting hangs with merged cells", component="Grid")
    bot.once()
    first = bot.desk.journal.suggestion(id).heard("assignees").shown[0].key
    login = bot.desk.mirror.person(first).login.split("@")[0]

    def after(change, *arguments):
        change(id, *arguments)
        assert bot.once()
        live = bot.status()["assignees"]["live"]
        return live["cases"], live["provisional"], live["mrr"], live["accepted"], live["missed"]

    assert after(double.assign, login) == (1, 1, 1, 1, 0)
    assert after(double.assign, "newcomer") == (1, 1, 0, 0, 1)
    assert after(double.fix, "newcomer") == (1, 0, 0, 0, 1)
    double.reopen(id)
    assert after(double.close) == (0, 0, None, 0, 0)


def test_a_duplicate_suggestion_is_missed_until_the_report_is_marked(bot, double):
    original, copy = file_copy(double)
    bot.once()
    double.close(copy)
    bot.once()
    assert bot.status()["duplicates"]["live"]["missed"] == 1
    double.mark_duplicate(original, copy)
    bot.once()
    assert bot.status()["duplicates"]["live"]["accepted"] == 1


def test_two_trackers_share_a_file_and_nothing_else(tmp_path):
    with BugzillaDouble() as bugzilla, GitHubDouble() as github:
        for double in (bugzilla, github):
            double.load(synthetic_history(5))
        _, copy = file_copy(bugzilla)
        alone = github.file(*CRASH)
        bot = Bot(tmp_path, bugzilla, github)
        assert bot.once()
        assert (len(bugzilla.bot_comments(copy)), github.bot_comments(alone)) == (1, [])
        assert bot.command("status").stdout.count("post mode") == 2


def test_suggest_explains_a_report_that_is_not_yet_mirrored_and_posts_nothing(bot, double):
    original, copy = file_copy(double)
    result = bot.command("suggest", copy)
    assert f"report {original}" in result.stdout, result.stderr
    assert "Automatic suggestion by Triagist" in result.stdout
    assert double.bot_comments(copy) == []
    assert "no report 99999" in bot.command("suggest", 99999).stderr
    bot.once()
    assert len(double.bot_comments(copy)) == 1


def test_polling_goes_on_during_a_retrain_and_the_model_is_swapped_in_after(tmp_path):
    with BugzillaDouble() as double:
        double.load(synthetic_history(170))
        tables = {"training": {"check_hours": 1e-4, "new_share": 0.2}, "parameters": {"dretom": {"topics": 5}}}
        bot = Bot(tmp_path, double, assignees={"model": "dretom"}, **tables)
        daemon, fitting, release = bot.daemon(), threading.Event(), threading.Event()
        worker = daemon.workers[0]
        assert worker.poll()
        training = worker.triage.engine.lanes[0].training
        version = training.version

        def slow_fit(job):
            fitting.set()
            release.wait()
            return daemon.fitter(job)

        worker.triage.retrainer.fit = slow_fit
        thread = threading.Thread(target=daemon.run)
        thread.start()
        try:
            for number in range(40):
                double.fix(double.file(f"Sorting hangs in sheet {number}", component="Grid"), "dev9")
            assert fitting.wait(60)
            _, copy = file_copy(double)
            eventually(lambda: double.bot_comments(copy))
            assert bot.desk.journal.suggestion(copy).heard("assignees").version == training.version == version > 0
            release.set()
            eventually(lambda: training.version > version)
        finally:
            release.set()
            daemon.stop.set()
            thread.join()


def test_a_failed_retrain_keeps_the_old_model_and_says_so(tmp_path):
    def run_out_of_memory(job):
        raise MemoryError("no room")

    with BugzillaDouble() as double:
        double.load(synthetic_history(60))
        bot = Bot(tmp_path, double, base={})
        worker = bot.daemon().workers[0]
        assert worker.poll()
        version = worker.triage.engine.lanes[0].training.version
        for id in [double.file(f"Sorting hangs in sheet {number}", component="Grid") for number in range(10)]:
            double.fix(id, "dev9")
        worker.triage.retrainer.fit = run_out_of_memory
        assert worker.poll()
        assert not worker.retrain()
        id = double.file("Sorting hangs again", component="Grid")
        assert worker.poll()
    assert bot.desk.journal.suggestion(id).heard("assignees").version == version > 0
    assert f"version {version} was kept" in bot.command("status").stdout
