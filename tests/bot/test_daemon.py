"""Modes, outcomes, restarts and retraining, through each tracker's double."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from bot.triage.fitter import Fitter
from models.domain.reports import DAY
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.github import GitHubDouble
from tests.harness import CRASH, Bot, file_copy, file_for_people, synthetic_history


@pytest.mark.parametrize(("mode", "state"), [("dry-run", None), ("review", "waiting")])
def test_a_change_of_mode_releases_nothing(bot, double, mode, state):
    bot.configure(mode)
    _, copy = file_copy(double)
    assert bot.once()
    assert bot.store.suggestions.suggestion(copy).speaks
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
    ranking = bot.store.suggestions.suggestion(id).primary("assignees")
    first, reciprocal = ranking.shown[0].key, 1 / (ranking.candidates.index(ranking.shown[0]) + 1)
    login = bot.store.mirror.person(first).login.split("@")[0]

    def after(change, *arguments):
        double.skew += 2
        change(id, *arguments)
        assert bot.once()
        live = bot.status()["assignees"]["live"]
        return live["cases"], live["provisional"], live["mrr"], live["accepted"], live["missed"]

    assert after(double.assign, login) == (1, 1, reciprocal, 1, 0)
    assert after(double.assign, "newcomer") == (1, 1, 0, 1, 0)  # the first did take it up
    assert after(double.fix, "newcomer") == (1, 0, 0, 1, 0)
    double.reopen(id)
    assert after(double.close) == (0, 0, None, 1, 0)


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


def test_the_site_answers_during_a_slow_fit_and_the_next_report_gets_the_new_model(tmp_path, monkeypatch):
    with BugzillaDouble() as double:
        double.load(synthetic_history(170))
        tables = {"training": {"new_share": 0.2}, "parameters": {"dretom": {"topics": 5}}}
        bot = Bot(tmp_path, double, assignees={"model": "dretom"}, **tables)
        daemon, fitting, release, fit = bot.daemon(), threading.Event(), threading.Event(), Fitter.run_slow
        fixed = file_for_people(double, 40)
        for id in fixed:
            double.fix(id, "dev9")
        assert daemon.run_once()

        def slow_fit(fitter, job):
            fitting.set()
            release.wait()
            return fit(fitter, job)

        monkeypatch.setattr(Fitter, "run_slow", slow_fit)
        double.skew = DAY
        _, copy = file_copy(double)
        with bot.serving(daemon) as site, ThreadPoolExecutor() as pool:
            ran = pool.submit(daemon.run_once)
            try:
                assert fitting.wait(60)
                assert requests.get(f"{site}api/suggest", {"title": "Sorting hangs"}).json()["assignees"]
            finally:
                release.set()
            assert ran.result()
    before, after = (bot.store.suggestions.suggestion(id).primary("assignees").version for id in (fixed[-1], copy))
    assert after == before + 1 > 1


def test_a_failed_retrain_keeps_the_old_model_and_says_so(tmp_path, monkeypatch):
    def run_out_of_memory(*_):
        raise MemoryError("no room")

    with BugzillaDouble() as double:
        double.load(synthetic_history(60))
        bot = Bot(tmp_path, double, base={})
        for id in file_for_people(double, 10):
            double.fix(id, "dev9")
        assert bot.once()
        version = bot.status()["assignees"]["last_retrain"]["version"]
        monkeypatch.setattr("models.learning.network.fit", run_out_of_memory)
        double.skew = DAY
        id = double.file("Sorting hangs again", component="Grid")
        assert bot.once()
    assert bot.store.suggestions.suggestion(id).primary("assignees").version == version > 0
    assert f"version {version} was kept" in bot.command("status").stdout
