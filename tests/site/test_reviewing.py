"""Decisions, from the site and the command line."""

import json
from concurrent.futures import ThreadPoolExecutor

import requests
from werkzeug import Response

from tests.doubles.bugzilla import BugzillaDouble
from tests.harness import CRASH


def test_of_many_reviewers_at_once_one_decides(site):
    form = site.form(site.copy, action="approve")
    with ThreadPoolExecutor(6) as pool:
        statuses = sorted(pool.map(lambda _: requests.post(site.url, form).status_code, range(6)))
    site.run()
    assert requests.post(site.url, form).status_code == 409
    site.run()
    assert statuses == [200] + [409] * 5
    assert len(site.double.bot_comments(site.copy)) == len(site.bot.store.decisions.on(site.copy)) == 1


def test_an_approval_does_not_cover_an_edit_that_the_reviewer_never_saw(site):
    stale = site.form(site.copy, action="approve")
    site.decide(site.copy, action="edit", text="Something else")
    assert "changed since you saw it" in requests.post(site.url, stale).text
    assert site.bot.state(site.copy) == "waiting"


def test_an_edit_that_cannot_be_saved_is_handed_back(site):
    stale = site.form(site.copy, action="edit", text="My careful wording")
    site.decide(site.copy, action="reject")
    assert "My careful wording" in requests.post(site.url, stale).text


def test_changes_can_be_undone_and_the_last_line_cannot_be_dropped(site):
    people = site.bot.store.suggestions.suggestion(site.copy).primary("assignees").shown
    for person in people:
        assert site.decide(site.copy, drop=json.dumps(["assignees", person.key])).ok
    assert "Reject it instead" in site.decide(site.copy, drop=json.dumps(["duplicates", site.original])).text
    site.decide(site.copy, action="revert")
    site.decide(site.copy, action="approve")
    site.run()
    assert site.double.bot_comments(site.copy)[0].count("might take this") == len(people) > 0


def test_an_edited_text_that_quotes_a_report_hidden_since_goes_back_to_review(site):
    site.decide(site.copy, action="edit", text=f"Same as bug {site.original}: {CRASH[0]}")
    site.decide(site.copy, action="approve")
    site.double.hide(site.original)
    site.run()
    assert (site.double.bot_comments(site.copy), site.bot.state(site.copy)) == ([], "waiting")
    assert "Same as bug" not in site.get().text
    assert site.get("report", id=site.original).status_code == 404


def test_a_report_that_is_closed_leaves_the_queue(site):
    site.double.close(site.copy)
    site.run()
    assert f'data-report="{site.copy}"' not in site.get().text


def test_the_command_line_decides_all_or_nothing(site):
    assert "no comment waiting" in site.bot.command("approve", site.copy, 5).stderr
    assert site.bot.state(site.copy) == "waiting"
    assert site.bot.command("approve", site.copy).returncode == 0
    assert site.bot.command("reject", f"#{site.original}", "--reason", "Noise").returncode == 0
    site.run()
    assert [len(site.double.bot_comments(id)) for id in (site.original, site.copy)] == [0, 1]
    assert "(Noise)" in site.get("report", id=site.original).text


def test_the_chat_hears_once_that_comments_wait_and_nothing_of_them(site, monkeypatch):
    with BugzillaDouble() as chat:
        heard = []
        chat.answer = lambda request: heard.append(request.get_json()["text"]) or Response()
        monkeypatch.setenv("HOOK", f"{chat.url}/hook")
        site.bot.configure("review", site={"webhook_env": "HOOK", "url": "http://localhost:9"})
        assert site.bot.once()
        site.double.file(*CRASH)
        assert site.bot.once()
    assert heard == [f"Triagist: 2 comments are waiting for review on {site.bot.store.name}. http://localhost:9"]
