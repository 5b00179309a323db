import shutil

import pytest

from bot.site.server import site_of
from tests.doubles.bugzilla import BugzillaDouble
from tests.harness import ACTIONS, Bot, file_copy, synthetic_history
from tests.site.visitor import Visitor


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import Error, sync_playwright

    with sync_playwright() as playwright:
        try:
            yield playwright.chromium.launch(executable_path=shutil.which("chromium"))
        except Error:
            pytest.skip("Chromium is not installed")


@pytest.fixture
def page(browser):
    """Fails the test if a script fails or the content security policy blocks anything."""
    page, complaints = browser.new_page(), []
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("console", lambda message: "Content Security" in message.text and complaints.append(message.text))
    yield page
    page.close()
    assert not complaints


@pytest.fixture
def site(tmp_path):
    """The site of a bot in review mode, with comments waiting on `original` and `copy`."""
    with BugzillaDouble() as double:
        double.load(synthetic_history(160))
        original, copy = file_copy(double)
        bot = Bot(tmp_path, double, mode="review", tracker=ACTIONS, assignees={"precision": 0})
        daemon = bot.daemon()
        assert daemon.run_once()
        with site_of(daemon) as url:
            yield Visitor(url, bot, double, daemon, original, copy)
