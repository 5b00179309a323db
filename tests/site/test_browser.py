"""The site in real Chromium."""

import pytest
from playwright.sync_api import expect

from tests.harness import (
    CRASH,
    QUICK,
    eventually,
    file_copy,
    file_for_people,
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
        page.goto(url)
        expect(page.get_by_text("Nothing is waiting")).to_be_visible()
        original, copy = file_copy(double)
        eventually(lambda: bot.state(copy) == bot.state(original) == "waiting")
        page.reload()
        expect(card(page, copy).locator("mark").first).to_have_text(CRASH[0])
        assert double.bot_comments(copy) == []

        card(page, original).get_by_role("button", name="Approve").dblclick()
        expect(card(page, original)).to_have_count(0)
        assert bot.state(copy) == "waiting"
        card(page, copy).get_by_role("button", name="Approve").click()
        eventually(lambda: bot.state(copy) == bot.state(original) == "posted")

        page.get_by_role("link", name="History", exact=True).click()
        page.get_by_role("link", name=CRASH[0]).first.click()
        expect(page.locator(".log")).to_contain_text("approved by")
    assert [len(double.bot_comments(id)) for id in (original, copy)] == [1, 1]


def test_everything_from_the_keyboard(site, page):
    ids = [site.original, site.copy, *file_for_people(site.double, 4)]
    site.run()
    page.goto(site.url)

    def press(*keys, then):
        for key in keys:
            page.keyboard.press(key)
        expect(page.get_by_role("status")).to_contain_text(then)

    page.keyboard.press("r")
    page.keyboard.type("a janitor")
    press("Enter", then="1 comment rejected")
    expect(card(page, ids[1])).to_be_focused()
    press("1", then="1 comment changed")
    press("a", then="1 comment approved")
    page.keyboard.press("e")
    page.keyboard.press("Control+a")
    page.keyboard.type("Ask dev1.")
    press("Control+Enter", then="1 comment saved")
    press("x", "j", "j", "x", "A", then="2 comments approved")
    press("*", "R", "Enter", then="2 comments rejected")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()

    site.run()
    comments = [site.double.bot_comments(id) for id in ids]
    assert [len(each) for each in comments] == [0, 1, 1, 0, 1, 0]
    assert "duplicate" not in comments[1][0]
    assert comments[2][0] == "Ask dev1.\n\nAutomatic suggestion by Triagist."
    assert site.bot.store.decisions.on(ids[0])[0].note == "a janitor"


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
    for path in ("", "history", f"report?id={id}", "quality", "nowhere", "try"):
        page.goto(site.url + path)
        if path == "try":
            page.get_by_label("Title").fill(text[0])
            page.get_by_label("Description").fill(text[1])
            page.get_by_role("button", name="Suggest").click()
            expect(page.locator(".comment")).to_contain_text("duplicate")
        assert page.locator("main :is(img, script, b, i)").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert page.locator("h1").count() == 1
        controls = page.locator("input:not([type=hidden]), select, textarea, svg")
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
