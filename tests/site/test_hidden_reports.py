"""No page, export or command shows a report that was hidden five minutes ago."""

import time

import pytest

from bot.sync.visibility import UNCHECKED
from tests.doubles.base import Fault
from tests.harness import CRASH, eventually

TITLE = "Zanzibar quota gauge overflows when the archive is rebalanced"
PAGES = {
    "": {},
    "list": {},
    "entry": {"id": "copy"},
    "choices": {"id": "copy", "task": "duplicates", "text": "gauge"},
    "compare": {"id": "copy", "other": "original"},
    "text": {"id": "original"},
    "history": {},
    "history.csv": {},
    "report": {"id": "copy"},
    "backlog": {},
    "backlog.csv": {},
}


@pytest.fixture
def site(site):
    """The original has a word of its own in its title, and both a posted comment and a note quote it."""
    site.double.edit(site.original, title=TITLE)
    site.run()
    site.decide(site.copy, action="reject", reason="It only repeats Zanzibar")
    site.bot.invoke("undo", site.copy)
    site.decide(site.copy, action="approve")
    site.run()
    site.bot.invoke("backlog")
    return site


def get(site, path):
    return site.get(path, **{name: getattr(site, value, value) for name, value in PAGES[path].items()}).text


def test_every_page_and_export_drops_a_hidden_report_within_five_minutes(site, monkeypatch):
    assert [path for path in PAGES if "Zanzibar" not in get(site, path)] == []
    site.double.hide(site.original)
    real = time.time
    with monkeypatch.context() as patch:
        patch.setattr("bot.sync.visibility.purge_if_hidden", lambda *_: None)  # Pages must not depend on the purge.
        for number, path in enumerate(PAGES, 1):
            monkeypatch.setattr(time, "time", lambda later=299 * number: real() + later)
            patch.setattr("bot.sync.visibility.BURST", 100)
            assert "Zanzibar" not in get(site, path), path
    monkeypatch.setattr(time, "time", lambda: real() + 9000)
    assert CRASH[0] in site.get().text
    eventually(lambda: site.bot.store.mirror.record(site.original) is None)


@pytest.mark.parametrize("command", [["suggest", "copy"], ["suggest", "original"], ["backlog", "--csv", "-"]], ids=str)
def test_a_command_shows_no_hidden_report(site, command):
    arguments = [getattr(site, each, each) for each in command]
    assert "Zanzibar" in site.bot.command(*arguments).stdout
    site.double.hide(site.original)
    result = site.bot.command(*arguments)
    assert ("Zanzibar" in result.stdout, UNCHECKED in result.stderr) == (False, False)
    assert site.bot.store.mirror.record(site.original) is None


def test_a_replay_of_the_live_tracker_leaves_out_a_hidden_report(site):
    site.double.hide(site.original)
    assert site.bot.command("replay", "--out", "lines.jsonl").returncode == 0
    assert "Zanzibar" not in (site.bot.folder / "lines.jsonl").read_text()


def test_each_says_so_if_the_tracker_cannot_be_asked(site, monkeypatch):
    real = time.time
    site.double.fault = lambda request: Fault("rate-limit", seconds=3000)
    monkeypatch.setattr(time, "time", lambda: real() + 299)
    assert [path for path in PAGES if UNCHECKED not in get(site, path)] == []
    assert UNCHECKED in site.bot.command("suggest", site.copy, "--db", "triagist.db").stderr


def test_working_through_the_inbox_costs_one_batch(site):
    ids = site.listed()
    assert site.get("entry", id=ids[0]).ok
    sent = len(site.double.requests)
    assert all(site.get("entry", id=id).ok for id in ids[:15])
    assert site.double.requests[sent:] == []


def test_an_edit_from_a_page_that_showed_a_report_since_purged_is_refused(site):
    copy = site.double.file(*CRASH, reporter="noor")
    site.run()
    form = site.form(copy, action="edit", text=f"See {TITLE}")
    site.bot.store.purge([site.original])
    assert site.post(**form).status_code == 409
