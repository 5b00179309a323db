"""The site in real Chromium."""

import pytest
from playwright.sync_api import expect

from tests.harness import (
    CRASH,
    QUICK,
    eventually,
    file_for_people,
    file_storm,
    synthetic_history,
    toml,
    triagist,
    write_history,
)

HOSTILE = '<img src=x onerror="document.title=1"><script>document.title=1</script>'


def card(page, id):
    return page.locator(f'.entry[data-report="{id}"]')


def test_from_filing_through_approval_to_one_comment(bot, double, page):
    bot.configure("review")
    with bot.running():
        url = bot.site()
        text = "Telescope mount creeps", "Overnight the equatorial mount of the telescope creeps westward by degrees."
        first = [double.file(*text, reporter=who) for who in ("ann", "ben")][1]
        eventually(lambda: bot.state(first) == "waiting")
        copy = [double.file(*CRASH, reporter=who) for who in ("rita", "ruth")][1]
        eventually(lambda: bot.state(copy) == "waiting")
        for other in (first - 1, copy - 1):
            if bot.state(other) == "waiting":
                bot.invoke("reject", other)
        page.goto(f"{url}?view=waiting")
        card(page, first).get_by_role("button", name="Approve").dblclick()
        card(page, copy).get_by_text("Side by side").first.click()
        expect(card(page, copy).locator("mark", has_text="quota gauge wraps").first).to_be_visible()
        eventually(lambda: bot.state(first) == "posted")
        assert (bot.state(copy), double.bot_comments(copy)) == ("waiting", [])
        card(page, copy).get_by_role("button", name="Approve").click()
        eventually(lambda: bot.state(copy) == "posted")

        page.get_by_role("link", name="History", exact=True).click()
        page.get_by_role("link", name=CRASH[0]).first.click()
        expect(page.locator(".log")).to_contain_text("To reverse it")
    assert [len(double.bot_comments(id)) for id in (first, copy)] == [1, 1]


@pytest.mark.parametrize("latency", [0, 400])
def test_typing_at_full_speed_loses_nothing_and_lands_on_no_other_report(site, page, latency):
    ids = [site.original, site.copy, *file_for_people(site.double, 4)]
    site.run()
    conditions = {"offline": False, "latency": latency, "downloadThroughput": -1, "uploadThroughput": -1}
    page.context.new_cdp_session(page).send("Network.emulateNetworkConditions", conditions)
    page.goto(f"{site.url}?view=waiting")
    page.keyboard.type("arnot a real match\n" + "pdev3\n" + f"d{site.original}\n" + "n")
    store = site.bot.store
    eventually(lambda: store.decisions.on(ids[4]))
    assert [[(each.verb, each.note) for each in store.decisions.on(id)] for id in ids] == [
        *([("approved", None)], [("rejected", "not a real match")], [("acted", None)], [("acted", None)]),
        *([("dismissed", None)], []),
    ]
    assert [store.actions.decided_on(id)[0].arguments for id in ids[2:4]] == ["dev3@example.org", site.original]


def test_a_reason_typed_where_no_comment_waits_is_not_taken_for_keys(site, page):
    page.goto(f"{site.url}?id={site.listed()[2]}")
    page.keyboard.type("rnot a real match 1\nk")
    expect(card(page, site.copy)).to_be_focused()
    assert site.bot.store.decisions.latest_reports(9) == []


def test_the_end_of_a_page_and_an_unfinished_search_lead_no_key_astray(site, page, monkeypatch):
    monkeypatch.setattr("bot.inbox.panes.PAGE", 2)
    third = site.listed(pages=2)[2]
    page.goto(f"{site.url}?id={site.copy}")
    page.keyboard.type("jnkde\nn")
    for _ in range(2):
        page.keyboard.press("Backspace")
    page.keyboard.type("quota gauge\n")
    store = site.bot.store
    eventually(lambda: len(store.decisions.latest_reports(9)) == 2)
    assert [store.decisions.on(id)[0].verb for id in (third, site.copy)] == ["dismissed", "acted"]


def test_decisions_typed_ahead_go_on_past_the_end_of_a_page(site, page, monkeypatch):
    monkeypatch.setattr("bot.inbox.panes.PAGE", 2)
    listed = site.listed(pages=3)[:5]
    page.goto(site.url)
    page.keyboard.type("s" * len(listed))
    eventually(lambda: len(site.bot.store.decisions.latest_reports(9)) == len(listed))
    assert len(listed) > 2
    assert set(site.bot.store.decisions.latest_reports(9)) == set(listed)


def test_one_key_goes_through_the_comparisons(site, page):
    another = site.double.file(*CRASH, "sam")
    site.run()
    page.goto(f"{site.url}?id={another}")
    page.keyboard.type("v")
    expect(page.locator(".comparison").first).to_have_attribute("open", "")
    page.keyboard.type("v")
    expect(page.locator(".comparison").nth(1)).to_have_attribute("open", "")


def test_one_key_takes_a_guess_and_one_takes_it_back(site, page):
    for label in ("crash", "hang"):
        site.double.add_label(label)
    site.double.file("Zz")
    site.run()
    page.goto(f"{site.url}?id={site.copy}&component=Grid")
    page.keyboard.type("4z")
    expect(page.get_by_role("status")).to_contain_text("Undone")
    expect(card(page, site.copy)).to_be_focused()
    page.keyboard.type("lcrash\nlhang\nmchart\n1")
    eventually(lambda: len(site.bot.store.actions.decided_on(site.copy)) == 5)
    assert "component=Grid" in page.url
    site.run()
    site.run()
    record = site.bot.store.mirror.record(site.copy)
    assert (record.is_open, record.component, "crash" in record.labels, bool(record.holder)) == (
        True,
        "Charts",
        True,
        True,
    )


def test_a_storm_is_marked_by_touch_on_a_phone(site, browser):
    first, *repeats = file_storm(site.double)
    site.run()
    with browser.new_context(viewport={"width": 360, "height": 700}, has_touch=True, is_mobile=True) as phone:
        (page := phone.new_page()).goto(f"{site.url}?id={first}")
        page.get_by_label(f"Mark report {repeats[1]}").tap()
        page.get_by_role("button", name="Mark the ticked").tap()
        expect(page.get_by_role("status")).to_contain_text("2 reports: mark as a duplicate")
    assert [len(site.bot.store.actions.decided_on(id)) for id in repeats] == [1, 0, 1]


def test_it_works_without_script(site, browser):
    with browser.new_context(java_script_enabled=False) as plain:
        (page := plain.new_page()).goto(site.url)
        page.get_by_role("searchbox", name="Someone else").fill("dev3")
        page.keyboard.press("Enter")
        page.locator(".choices").get_by_role("button").click()
        expect(card(page, site.copy)).to_be_visible()
    assert site.bot.store.actions.decided_on(site.original)[0].arguments == "dev3@example.org"


def test_comments_are_edited_and_decided_together_from_the_keyboard(site, page):
    ids = [site.original, site.copy, *file_for_people(site.double, 4)]
    site.run()
    page.goto(f"{site.url}?view=waiting")
    page.keyboard.type("je")
    expect(page.get_by_label("Text of the comment")).to_be_focused()
    page.keyboard.press("Control+a")
    page.keyboard.type("Ask dev1.")
    page.keyboard.press("Control+Enter")
    page.keyboard.type("xjxA")
    expect(page.get_by_role("status")).to_contain_text("2 reports: comment approved")
    page.keyboard.type("*Ra janitor\n")
    expect(page.get_by_role("status")).to_contain_text("4 reports: comment rejected")

    site.run()
    comments = [site.double.bot_comments(id) for id in ids]
    assert [len(each) for each in comments] == [0, 1, 1, 0, 0, 0]
    assert comments[1][0] == "Ask dev1.\n\nAutomatic suggestion by Triagist."
    assert site.bot.store.decisions.on(ids[0])[0].note == "a janitor"


def test_undo_takes_back_an_edit_and_not_the_approval_before_it(site, page):
    page.goto(f"{site.url}?view=waiting")
    page.keyboard.type("ae")
    expect(page.get_by_label("Text of the comment")).to_be_focused()
    page.keyboard.type("Mine. ")
    page.keyboard.press("Control+Enter")
    page.keyboard.type("z")
    expect(page.get_by_role("status")).to_contain_text(f"Undone. Report {site.copy}: comment edited")
    assert (site.bot.state(site.original), site.bot.store.actions.comment_on(site.copy).text) == ("ready", None)


def test_a_triager_who_was_too_late_is_shown_the_new_state(site, page):
    page.goto(f"{site.url}?id={site.original}")
    site.act(site.original, edit='["assign", "dev4"]')
    page.keyboard.type("pdev3\n")
    page.get_by_role("button", name="Show it").click()
    expect(card(page, site.original).locator(".log")).to_contain_text("assign to dev4")


def test_a_reviewer_is_told_when_a_colleague_was_first(site, page):
    page.goto(site.url)
    site.decide(site.original, action="reject")
    page.keyboard.press("a")
    expect(page.get_by_role("status")).to_contain_text("already rejected")
    assert site.bot.state(site.original) == "rejected"


@pytest.mark.parametrize("width", [360, 1280])
def test_pages_keep_text_as_text_fit_the_window_and_are_labelled(site, page, width):
    text = f"{HOSTILE} {'w' * 150}", f"</pre></textarea>{HOSTILE} {CRASH[1]}"
    id = [site.double.file(*text, reporter="<i>eve", component="<b>Grid") for _ in range(2)][-1]
    site.run()
    page.set_viewport_size({"width": width, "height": 800})
    for path in (
        "",
        f"?id={id}",
        f"compare?id={id}&other={id - 1}",
        "people",
        "backlog",
        "history",
        f"report?id={id}",
        "quality",
        "nowhere",
        "try",
    ):
        page.goto(site.url + path)
        if path == "try":
            page.get_by_label("Title").fill(text[0])
            page.get_by_label("Description").fill(text[1])
            page.get_by_role("button", name="Suggest").click()
            expect(page.locator(".comment")).to_contain_text("duplicate")
        assert page.locator("main :is(img, script, b, i)").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert page.locator("h1").count() == 1
        controls = page.locator("input:not([type=hidden]), progress, select, textarea, svg")
        assert controls.evaluate_all("all => all.every(each => each.labels?.length || each.ariaLabel)"), path


def test_the_dry_run_report_is_one_file_that_asks_for_nothing(tmp_path, page):
    rows = synthetic_history(400)
    for row in rows:
        row["title"] += " <b>now"
    (tmp_path / "triagist.toml").write_text(toml(QUICK))
    result = triagist("replay", write_history(tmp_path / "h.jsonl", rows), "--report", "r.html", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto((tmp_path / "r.html").as_uri())

    expect(page.get_by_text("It named someone who took the report up on")).to_be_visible()
    assert page.locator("svg").count() >= 3
    assert page.locator("article .accepted").count() and page.locator("article .missed").count()
    assert (page.locator("b").count(), len(asked)) == (0, 1)
