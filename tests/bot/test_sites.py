"""What holds on every kind of tracker, and the command on sites that differ from stock Bugzilla."""

import time

import pytest

from adapters.tracker import Malformed
from models.domain.reports import DAY
from tests.doubles.bugzilla import BugzillaDouble
from tests.harness import Bot, file_copy, synthetic_history, triagist


def connect(double, folder):
    tracker = Bot(folder, double).config.trackers[0].build(double.token)
    tracker.connect()
    return tracker


@pytest.mark.parametrize("jump", [-DAY, DAY])
def test_a_trackers_time_is_its_own_and_is_asked_for_again_after_a_jump(double, tmp_path, monkeypatch, jump):
    double.skew = 400 * DAY
    id, real = double.file("Crash"), time.time
    tracker = connect(double, tmp_path)
    [page] = tracker.scan(None)
    double.requests.clear()
    assert page.records[0].report.id == id
    assert tracker.now() == pytest.approx(page.records[0].report.created_at, abs=600)
    assert double.requests == []

    monkeypatch.setattr(time, "time", lambda: real() + jump)
    double.skew -= jump
    assert [tracker.now(), tracker.now()] == pytest.approx([real() + 400 * DAY] * 2, abs=600)
    assert len(double.requests) == 1


def test_odd_data_costs_one_report_at_most(double, tmp_path):
    odd = "\0 \ud800 " + "9" * 5000
    ids = [double.file(odd, odd, labels=[odd]), double.file("Broken"), double.file("Copy")]
    double.mark_duplicate(ids[2], 10**30)
    if isinstance(double, BugzillaDouble):
        for login in ("\ud800", "\0", "x" * 100_000, "ann"):
            double.assign(ids[0], login)
        double.bugs[ids[1]].overrides = {"creation_time": 10**400}
    else:
        double.overrides[ids[1]] = {"created_at": 10**400}
    tracker = connect(double, tmp_path)
    [page] = tracker.scan(None)
    assert ([record.report.id for record in page.records], page.unreadable) == (ids[::2], (ids[1],))
    page.records[0].report.body.encode()
    assert page.records[1].changes[-1].duplicate_of is None
    with pytest.raises(Malformed) as caught:
        tracker.fetch(ids)
    assert caught.value.ids == (ids[1],)
    assert tracker.visible([10**30, "9" * 5000, ids[1]]) == {ids[1]}


def test_an_anonymous_tracker_needs_no_secret(double, tmp_path, monkeypatch):
    id, settings = double.file("Crash"), Bot(tmp_path, double).config.trackers[0]
    monkeypatch.delenv(settings.token_env)
    tracker = settings.build(None)
    tracker.connect()
    assert tracker.visible([id]) == {id}


@pytest.mark.parametrize("variant", [{"rewrite": False, "path": "/ooo/bugs"}, {"redhat": True}])
def test_init_check_and_run_reach_the_site(variant, tmp_path):
    with BugzillaDouble(**variant) as site:
        site.load(synthetic_history(30))
        assert triagist("init", site.url, "--login", site.login, cwd=tmp_path).returncode == 0
        path = tmp_path / "triagist.toml"
        path.write_text(
            path.read_text().replace('mode = "review"', 'mode = "post"') + "[embeddings]\nenabled = false\n"
        )
        _, copy = file_copy(site)
        for command in (["check"], ["run", "--once"]):
            result = triagist(*command, cwd=tmp_path, BUGZILLA_API_KEY=site.token)
            assert result.returncode == 0, result
        assert len(site.bot_comments(copy)) == 1


def test_naming_a_resolution_mends_the_mirror(tmp_path):
    with BugzillaDouble() as site:
        site.skew = -30 * DAY
        site.resolve(id := site.file("Crash"), "SHIPPED", "ann")
        site.skew = 0
        bot = Bot(tmp_path, site)
        for resolutions, read in (({}, "other"), ({"SHIPPED": "Fixed"}, "fixed")):
            bot.configure(tracker={"resolutions": resolutions})
            assert bot.once()
            assert bot.store.mirror.record(id).changes[-1].resolution == read
