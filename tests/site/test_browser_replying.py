"""Replying, keeping one's place, and the backlog, in real Chromium at a laptop's size and a phone's."""

import json

import pytest
from playwright.sync_api import expect

from tests.harness import CRASH, eventually
from tests.site.test_browser import card

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def plain(site):
    """Return three new reports, in the inbox's order, on which no comment waits."""
    site.double.add_label("crash")
    ids = [site.double.file(f"Zz{n} qq{n}", f"Nothing{n}", f"user{n}", "Grid") for n in range(3)]
    site.run()
    for action in site.bot.store.actions.in_state("waiting"):
        site.bot.store.actions.move(action, "reject")
    return [id for id in site.listed() if id in ids]


def decided(site, id):
    return [(each.kind, each.text or each.arguments) for each in site.bot.store.actions.decided_on(id)]


def slow(page):
    conditions = {"offline": False, "latency": 400, "downloadThroughput": -1, "uploadThroughput": -1}
    page.context.new_cdp_session(page).send("Network.emulateNetworkConditions", conditions)


def type_and_send(page, keys):
    page.keyboard.type(keys)
    page.keyboard.press("Control+Enter")


def test_a_morning_is_typed_ahead_without_a_key_going_astray(site, page, plain):
    slow(page)
    page.goto(f"{site.url}?id={plain[0]}")
    type_and_send(page, "cNot so.\nSee 1 and 2.")
    type_and_send(page, "tfixed\n4.2")
    page.keyboard.type("f3Wrong")
    page.keyboard.press("Control+a")
    type_and_send(page, "Spam.")
    eventually(lambda: decided(site, plain[2]))
    first, second, third = (decided(site, id) for id in plain)
    assert (first, third) == ([("reply", "Not so.\nSee 1 and 2.")], [("reply", "Spam."), ("close", "invalid")])
    assert ("This is fixed in 4.2. If" in second[0][1], second[1]) == (True, ("close", "fixed"))


def test_a_reply_typed_in_place_of_a_reason_is_kept_whole_and_not_sent_and_a_sent_one_is_no_draft(site, page, plain):
    page.goto(f"{site.url}?id={plain[0]}")
    type_and_send(page, "fThanks, not a bug in fact")
    expect(page.get_by_role("status")).to_contain_text("Nothing was sent")
    type_and_send(page, "2")
    assert eventually(lambda: decided(site, plain[0])) == [
        ("reply", "Thanks, not a bug in fact"),
        ("close", "not-planned"),
    ]
    page.goto(f"{site.url}?id={plain[0]}")
    expect(page.get_by_role("textbox", name="Reply")).to_have_value("")


def test_a_select_all_that_was_typed_ahead_is_not_lost(site, page):
    slow(page)
    page.goto(f"{site.url}?view=waiting")
    page.keyboard.type("je")
    page.keyboard.press("Control+a")
    type_and_send(page, "Mine.")
    assert eventually(lambda: site.bot.store.actions.comment_on(site.copy).text) == "Mine."


def test_a_draft_is_previewed_and_survives_moving_reloading_and_an_undo(site, page, plain):
    page.goto(f"{site.url}?id={plain[0]}")
    page.keyboard.type("bWhich <b>version?")
    expect(page.locator(".preview")).to_contain_text("Which <b>version?\n\n— Written in Triagist by")
    page.keyboard.press("Escape")
    page.keyboard.type("j")
    expect(card(page, plain[1]).get_by_role("textbox", name="Reply")).to_have_value("")
    page.keyboard.type("k")
    page.reload()
    expect(page.get_by_label("Ask")).to_be_checked()
    type_and_send(page, "")
    page.keyboard.type("z")
    expect(page.get_by_role("status")).to_contain_text("Undone")
    expect(card(page, plain[0]).get_by_role("textbox", name="Reply")).to_have_value("Which <b>version?")
    type_and_send(page, "")
    page.keyboard.type("k")
    eventually(lambda: len(decided(site, plain[0])) == 2)
    page.goto(f"{site.url}?id={plain[0]}")
    expect(page.get_by_role("textbox", name="Reply")).to_have_value("")
    assert decided(site, plain[0])[1] == ("ask", "Which <b>version?")


def test_a_second_saved_reply_replaces_the_first_unless_that_was_edited(site, page, plain):
    page.goto(f"{site.url}?id={plain[0]}")
    for keys in ("tneeds a repro\n", "tcontributions\n"):
        page.keyboard.type(keys)
        page.keyboard.press("Escape")
    type_and_send(page, "c")
    [(kind, text)] = eventually(lambda: decided(site, plain[0]))
    assert (kind, text.startswith("Thanks, we would like to have this.")) == ("reply", True)

    expect(card(page, plain[1])).to_be_focused()
    page.keyboard.type("tneeds a repro\n Which system?")
    page.keyboard.press("Escape")
    type_and_send(page, "tcontributions\n")
    [(kind, text)] = eventually(lambda: decided(site, plain[1]))
    assert (kind, "Which system?\n\nThanks, we would like" in text) == ("ask", True)


def test_after_a_reply_the_message_says_why_the_report_stays(site, page):
    page.goto(f"{site.url}?id={site.copy}")
    type_and_send(page, "cThanks.")
    expect(page.get_by_role("status")).to_contain_text(f"Report {site.copy}: reply. The report stays on the screen")
    expect(card(page, site.copy).locator(".review")).to_be_visible()


def test_a_quotation_and_a_duplicate_mark_are_one_decision(site, page, plain):
    site.double.comment(site.original, "Raise the quota, which is too low for cold shards.", "dev1")
    site.run()
    page.goto(f"{site.url}?id={site.copy}")
    page.keyboard.type("qThat works here too.")
    page.keyboard.press("Escape")
    page.keyboard.type("4")
    expect(page.get_by_role("status")).to_contain_text("Added to the reply")
    assert decided(site, site.copy) == []
    type_and_send(page, "")
    reply, mark = eventually(lambda: decided(site, site.copy))
    quoted = "> Raise the quota, which is too low for cold shards."
    assert reply[1] == f"The answer on bug {site.original} was:\n\n{quoted}\n\nThat works here too."
    assert mark == ("duplicate", site.original)


def test_an_open_entry_shows_a_new_comment_and_keeps_what_is_being_typed(site, page, plain):
    page.goto(f"{site.url}?id={plain[0]}")
    page.keyboard.type("cWhich ver")
    site.double.comment(plain[0], "It is 4.2, by the way.", "ruth")
    site.run()
    expect(page.locator(".thread")).to_contain_text("It is 4.2", timeout=15000)
    page.wait_for_timeout(1600)
    type_and_send(page, "sion is fine.")
    assert eventually(lambda: decided(site, plain[0])) == [("reply", "Which version is fine.")]
    page.goto(f"{site.url}?id={plain[1]}")
    site.bot.store.purge([plain[1]])
    expect(card(page, plain[1])).to_have_text("That report is hidden, or does not exist.", timeout=15000)


def test_text_for_a_comment_that_is_not_there_is_never_taken_for_keys(site, page, plain):
    page.goto(f"{site.url}?id={plain[0]}")
    type_and_send(page, "eFirst line\nsnags 1 and 4\n")
    page.keyboard.type("j")
    expect(card(page, plain[1])).to_be_focused()
    assert site.bot.store.decisions.latest_reports(9) == []


def test_approving_takes_an_unsaved_edit_along(site, page):
    page.goto(f"{site.url}?id={site.copy}")
    page.keyboard.type("e")
    page.keyboard.press("Control+a")
    page.keyboard.type("Mine.")
    page.keyboard.press("Escape")
    page.keyboard.type("a")
    eventually(lambda: site.bot.state(site.copy) == "ready")
    assert site.bot.store.actions.comment_on(site.copy).text == "Mine."


def test_deciding_on_several_leaves_out_rows_that_are_gone_or_done_and_forgets_its_reason(site, page):
    for number in range(4):
        text = f"Widget{number} overflows", " ".join(f"widget{number}{letter}" for letter in "bcdfghjk")
        for who in ("ann", "ben"):
            site.double.file(*text, f"{who}{number}")
    site.run()
    ids = site.listed(view="waiting")[:5]
    page.goto(f"{site.url}?view=waiting")
    page.keyboard.type("xsxaxRfirst batch\n")
    expect(page.get_by_role("status")).to_contain_text(f"Report {ids[2]}: comment rejected")
    page.keyboard.type("jxRsecond batch\n")
    eventually(lambda: site.bot.state(ids[3]) == "rejected")
    assert [site.bot.state(id) for id in ids] == ["waiting", "ready", "rejected", "rejected", "waiting"]
    assert [site.bot.store.decisions.on(id)[0].note for id in ids[2:4]] == ["first batch", "second batch"]


def test_the_place_is_kept_past_the_first_page_after_labelling_and_reloading(site, page, plain, monkeypatch):
    monkeypatch.setattr("bot.inbox.panes.PAGE", 1)
    page.goto(f"{site.url}?id={plain[1]}")
    page.keyboard.type("lcrash\nj")
    expect(card(page, plain[2])).to_be_focused()
    eventually(lambda: plain[1] not in site.listed(pages=9))
    page.wait_for_timeout(600)
    page.keyboard.type("k")
    expect(card(page, plain[1])).to_contain_text("add the label crash")
    page.reload()
    page.keyboard.type("j")
    expect(card(page, plain[2])).to_be_focused()


def test_on_a_phone_a_saved_reply_is_sent_by_touch_and_no_tap_goes_through_the_toast(site, browser, plain):
    with browser.new_context(**PHONE) as phone:
        (page := phone.new_page()).goto(f"{site.url}?id={plain[0]}")
        tabs = page.locator(".views a, .top a")
        assert tabs.evaluate_all("all => all.every(each => each.getBoundingClientRect().right <= 360)")
        page.get_by_text("Saved replies", exact=False).first.tap()
        page.get_by_role("link", name="Cannot reproduce").tap()
        page.get_by_role("button", name="Send").tap()
        notice = page.locator("#toast .good")
        expect(notice).to_contain_text("close as cannot-reproduce")
        middle = "box.x + box.width / 2, box.y + box.height / 2"
        assert notice.evaluate(f"(it, box) => it === document.elementFromPoint({middle})", notice.bounding_box())


def test_without_script_a_saved_reply_is_sent_and_the_next_report_follows(site, browser, plain):
    with browser.new_context(java_script_enabled=False) as context:
        (page := context.new_page()).goto(f"{site.url}?id={plain[1]}")
        page.locator(".saved summary").click()
        page.get_by_role("link", name="Needs a reproduction").click()
        page.get_by_role("button", name="Send").click()
        expect(card(page, plain[2])).to_be_visible()
    assert decided(site, plain[1])[0][0] == "ask"


def test_unfilled_forms_are_closed_together(site, page, plain):
    form = "### What happened\n\n_No response_\n\n### Steps to reproduce\n\n_No response_"
    ids = [site.double.file("[BUG]", form, f"guest{n}", "Grid") for n in range(3)]
    site.run()
    assert set(site.listed()[-3:]) == set(ids)
    page.goto(f"{site.url}?id={ids[0]}")
    page.get_by_label(f"Mark report {ids[1]}").click()
    page.keyboard.type("g")
    expect(page.get_by_role("status")).to_contain_text("2 reports: close as invalid")
    assert [decided(site, id) for id in ids] == [[("close", "invalid")], [], [("close", "invalid")]]


def test_the_backlog_has_the_inboxs_entry_and_keys(site, page, monkeypatch):
    monkeypatch.setattr("bot.inbox.panes.PAGE", 1)
    for number in range(3):
        site.double.file(*CRASH, f"user{number}")
    site.double.add_label("crash")
    site.run()
    eventually(lambda: "Seeking duplicates" not in site.get("backlog").text)

    def listed():
        return site.listed("backlog", kind="duplicate", pages=9)

    ids = listed()
    site.act(ids[0], edit=json.dumps(["label", "crash"]))
    page.goto(f"{site.url}backlog?kind=duplicate&id={ids[1]}")
    page.keyboard.type("v")
    expect(page.locator(".compared")).to_contain_text("quota gauge wraps")
    page.keyboard.type("ng")
    expect(card(page, ids[3])).to_be_focused()
    eventually(lambda: listed() == [ids[0], *ids[3:]])
    page.keyboard.type("zzj")
    eventually(lambda: listed() == ids)
    assert site.get("backlog.csv", kind="owner").text.count("duplicate") == 0

    site.double.forbid_editing()
    expect(card(page, ids[2])).to_be_focused()
    page.keyboard.type("g")
    eventually(lambda: ids[2] not in listed())
    site.daemon.run_once()
    assert "Not done: the tracker refused it" in site.get("backlog", id=ids[2]).text
    assert ids[2] in listed()


def test_a_triager_whose_reply_is_refused_stays_with_it(site, page, plain):
    slow(page)
    page.goto(f"{site.url}?id={plain[0]}")
    page.keyboard.type("cWhich version?")
    site.act(plain[0], action="send", reply="", then="invalid")
    type_and_send(page, "")
    page.keyboard.type("n")
    expect(card(page, plain[0]).locator(".log")).to_contain_text("close as invalid")
    expect(page.get_by_role("textbox", name="Reply")).to_have_value("Which version?")
    assert site.bot.store.decisions.latest_reports(9) == [plain[0]]


def test_a_draft_stays_in_sight_after_its_report_is_closed(site, page, plain):
    page.goto(f"{site.url}?id={plain[0]}")
    page.keyboard.type("cA long reply.")
    site.double.close(plain[0])
    site.run()
    page.reload()
    expect(card(page, plain[0]).locator(".stranded")).to_contain_text("your draft was not sent:A long reply.")
    expect(page.locator(".stranded")).to_be_visible()
