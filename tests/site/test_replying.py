"""Threads, similar reports, and replying, asking and closing, over HTTP and on both trackers."""

import html
import json
import re

import pytest

from adapters.tracker import SIGNATURE
from bot.actions.triager import local_user
from tests.doubles.base import Fault
from tests.harness import ACTIONS, CRASH, Bot, synthetic_history
from tests.site.visitor import Visitor

TRACKER = ACTIONS | {"needs_info_label": "needinfo"}
REPLIES = {"docs": {"title": "In the manual", "text": "Please see the manual.", "label": "docs", "close": "invalid"}}
FORM = "### What happened\n\nIt stops.\n\n### Steps to reproduce\n\n_No response_\n"


@pytest.fixture
def site(double, tmp_path, monkeypatch):
    """No comment of the bot waits. The report `copy` is new, and like the older `original`."""
    monkeypatch.setattr("adapters.bugzilla.editor.GAP", 0)
    double.load(synthetic_history(40))
    for label in ("needinfo", "docs"):
        double.add_label(label)
    ids = [double.file(*CRASH, reporter=who, component="Grid") for who in ("rita", "ruth")]
    quiet = {task: {"speak": False} for task in ("assignees", "duplicates")}
    bot = Bot(tmp_path, double, mode="review", tracker=TRACKER, people={"team": ["dev1*"]}, replies=REPLIES, **quiet)
    daemon = bot.daemon()
    assert daemon.run_once()
    with bot.serving(daemon) as url:
        yield Visitor(url, bot, double, daemon, *ids)


def send(site, text="", then="", id=None, **more):
    return site.act(id or site.copy, action="send", reply=text, then=then, **more)


def said(site, id=None):
    return [text.partition(SIGNATURE)[0].strip() for _, text in site.double.thread(id or site.copy)]


def write(site, id, text, login):
    site.double.skew += 2
    comment = site.double.comment(id, text, login)
    site.run()
    return comment


def settle(site):
    for _ in range(4):
        site.bot.let_waits_pass()
        site.bot.let_unknown_writes_settle()
        site.daemon.run_once()


def test_a_reply_is_signed_joins_the_thread_and_leaves_the_turn_with_the_reporter(site):
    assert send(site, "Which version?").ok
    assert "about to be sent" in site.get("entry", id=site.copy).text
    site.run()
    assert site.double.thread(site.copy)[-1][1].replace("`", "").endswith(f"{SIGNATURE} {local_user()}")
    page = site.get("entry", id=site.copy).text
    assert (page.count('class="post team"'), "about to be sent" in page) == (1, False)
    assert (site.copy in site.listed(), site.copy in site.listed(view="reporter")) == (False, True)
    write(site, site.copy, "It is 4.2", "ruth")
    assert site.copy in site.listed()


@pytest.mark.parametrize("landed", [False, True])
@pytest.mark.parametrize("text", ["It is *meant* so.\r\nSorry.  ", "👍"])
def test_a_reply_and_its_close_go_out_once_whatever_answer_is_lost(site, landed, text):
    double, lost = site.double, Fault("disconnect", landed)
    faults = [lost, lost] if landed else [lost, None, lost]
    double.fault = lambda it: faults.pop(0) if faults and (double.is_comment_post(it) or double.is_edit(it)) else None
    assert send(site, text, "not-planned").ok
    settle(site)
    assert said(site) == [text.replace("\r", "").strip()]
    assert [each.state for each in site.bot.store.actions.decided_on(site.copy)] == ["posted", "posted"]
    assert site.bot.store.mirror.record(site.copy).resolution.resolution == "other"


def test_a_strangers_comment_that_starts_alike_is_not_taken_for_a_lost_reply(site):
    def lose(request):
        if site.double.is_comment_post(request) or site.double.is_edit(request):
            site.double.fault = lambda request: None
            site.double.comment(site.copy, "Thanks, but it still fails.", "ruth")
            return Fault("error")
        return None

    site.double.fault = lose
    send(site, "Thanks")
    settle(site)
    assert (said(site), site.listed()[0]) == (["Thanks, but it still fails."], site.copy)
    assert 'data-insert="Thanks"' in site.get("entry", id=site.copy).text


def test_a_close_and_its_reply_are_undone_as_one(site):
    assert site.post(undo=send(site, "No.", "invalid").json()["undo"]).ok
    site.run()
    assert (said(site), site.copy in site.listed()) == ([], True)


def test_a_reply_is_not_sent_twice_nor_past_a_comment_that_its_writer_has_not_seen(site):
    stale = site.seen(site.copy)
    write(site, site.copy, "Never mind, it was my fault.", "ruth")
    assert site.post(report=stale, action="send", reply="Which version?").status_code == 409
    assert [send(site, "Good to hear.").status_code for _ in range(2)] == [200, 400]
    site.run()
    assert said(site)[1:] == ["Good to hear."]


def test_asking_names_the_empty_parts_and_its_label_comes_off_when_the_reporter_answers(site):
    id = site.double.file("It stops", FORM, "sam", "Grid")
    site.run()
    assert send(site, "Could you say more?", "ask", id, empty="on").ok
    settle(site)
    assert said(site, id) == ['Could you say more?\n\nThese parts of the form were left empty: "Steps to reproduce".']
    write(site, id, "Me too", "ruth")
    assert "needinfo" in site.bot.store.mirror.record(id).labels
    write(site, id, "Press F9 twice.", "sam")
    settle(site)
    assert ("needinfo" in site.bot.store.mirror.record(id).labels, id in site.listed()) == (False, True)


def test_saved_replies_can_label_and_close_and_none_goes_out_with_a_blank(site):
    page = html.unescape(site.get(id=site.copy, saved="docs").text)
    assert all(each in page for each in (">Please see the manual.</textarea>", '"invalid" checked', "Belongs upstream"))
    refused = send(site, "Thanks for the report. This is fixed in {version}.", "fixed")
    assert refused.json()["problems"] == ["Fill in {version} first."]
    assert send(site, "Use f'{version}' there.", "invalid", also=json.dumps(["label", "docs"])).ok
    settle(site)
    record = site.bot.store.mirror.record(site.copy)
    assert (record.is_open, "docs" in record.labels, len(said(site))) == (False, True, 1)


def test_a_report_that_needs_no_answer_comes_back_when_someone_writes(site):
    site.act(site.copy, action="dismiss")
    site.run()
    assert site.copy not in site.listed()
    write(site, site.copy, "Any news?", "ruth")
    assert site.copy in site.listed()


def quotation(site):
    return html.unescape(re.search(r'data-insert="([^"]*)" data-key="q"', site.get("entry", id=site.copy).text)[1])


def test_a_match_shows_the_teams_closing_answer_to_quote_without_notifying_anyone(site):
    write(site, site.original, "@rita Set the shard count to 3.", "dev1")
    site.double.close(site.original)
    write(site, site.original, "Thanks!", "rita")
    assert "closed, no known fix" in site.get("entry", id=site.copy).text
    assert re.fullmatch(rf"The answer on \D+{site.original} was:\n\n> @\u2060?rita Set .* 3.\n\n", quotation(site))
    assert ("@rita" in quotation(site)) == (site.bot.store.state.markup == "plain")


@pytest.mark.parametrize("how", ["mark", "comment"])
def test_a_match_that_was_closed_unfixed_leads_to_the_report_that_took_its_place(site, how):
    successor = site.double.file("Rework the storage layer", reporter="dev1")
    if how == "mark":
        site.double.mark_duplicate(site.original, successor)
    else:
        site.double.comment(site.original, f"We track this in issue #{successor}.", "dev1")
        site.double.close(site.original)
    site.run()
    page = site.get("entry", id=site.copy).text
    assert f'data-key="4" aria-keyshortcuts="4" aria-label="mark as a duplicate of {successor}"' in page
    assert str(successor) in quotation(site)


def test_a_reply_that_quotes_a_report_which_was_hidden_since_is_not_sent(site):
    write(site, site.original, "The xylocarpous password leaks through the gauge.", "dev1")
    assert send(site, quotation(site)).ok
    site.double.hide(site.original)
    settle(site)
    assert (said(site), site.listed()[0]) == ([], site.copy)
    assert b"xylocarp" not in site.bot.stored()


def test_a_long_thread_folds_its_middle_and_loses_none_of_it(site):
    for number in range(30):
        site.double.comment(site.copy, f"Remark {number}.", f"user{number}")
    site.run()
    short, whole = (re.findall(r"Remark (\d+)", site.get(id=site.copy, **more).text)[1:] for more in ({}, {"whole": 1}))
    assert (list(map(int, short)), list(map(int, whole))) == ([0, 1, *range(22, 30)], [*range(30)])


def test_an_entry_is_sent_again_only_once_it_has_changed(site):
    version = re.search(r'data-version="(\w+)"', site.get("entry", id=site.copy).text)[1]
    assert site.get("entry", id=site.copy, version=version).status_code == 204
    write(site, site.copy, "More details.", "ruth")
    assert "More details." in site.get("entry", id=site.copy, version=version).text


def test_a_comment_that_went_without_a_sign_is_purged_once_its_thread_has_been_viewed(site, monkeypatch):
    comment = write(site, site.copy, "My password is xylocarpous.", "ruth")
    monkeypatch.setattr("bot.daemon.jobs.sync", lambda client: None)
    site.double.hide_comment(site.copy, comment)
    site.run()
    assert "xylocarpous" in site.get("entry", id=site.copy).text
    site.run()
    assert "xylocarpous" not in site.get("entry", id=site.copy).text
    assert b"xylocarp" not in site.bot.stored()


def test_a_question_with_no_answer_comes_back_after_14_days_one_step_from_closing(site):
    send(site, "Which version?", "ask")
    settle(site)
    site.double.skew += 15 * 86400
    site.run()
    assert site.copy in site.listed()
    offer = html.unescape(site.get("entry", id=site.copy).text).partition('class="offer"')[2].partition("</form>")[0]
    assert site.post(**dict(re.findall(r'name="(report|reply|then|action)" value="(.*?)"[ ]?(?:>|data)', offer))).ok
    settle(site)
    assert (site.bot.store.mirror.record(site.copy).is_open, len(said(site))) == (False, 2)


def test_one_decision_does_not_both_ask_and_close(site):
    assert "cannot both" in site.bot.command("act", site.copy, "--ask", "Why?", "--close", "fixed").stderr
    assert site.bot.store.actions.decided_on(site.copy) == []
