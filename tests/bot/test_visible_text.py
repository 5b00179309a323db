"""Text counts wherever a reader of the tracker sees it, on live trackers and in replays."""

import pytest

from bot.app import App
from bot.inbox.comparison import plain_text
from models.domain.reports import Report
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.github import GitHubDouble
from tests.harness import CRASH, TRACE, Bot, read_lines, synthetic_history, triagist, write_history

COMMENTED_TRACE = f"<!--\n{TRACE}\n-->"


@pytest.mark.parametrize("as_comment", [False, True])
@pytest.mark.parametrize(
    ("double", "text", "is_visible"),
    [
        (BugzillaDouble, COMMENTED_TRACE, True),
        (GitHubDouble, COMMENTED_TRACE, False),
        (GitHubDouble, f"```\n{COMMENTED_TRACE}\n```", True),
    ],
    indirect=["double"],
    ids=["bugzilla", "github", "github-fenced"],
)
def test_a_trace_in_an_html_comment_counts_where_it_is_visible(double, tmp_path, text, is_visible, as_comment):
    double.load(synthetic_history(20))
    bot = Bot(tmp_path, double, base={"comments": {"settle_seconds": 0}})
    original = double.file(CRASH[0], f"{CRASH[1]}\n{TRACE}")
    id = double.file("Help", "It broke." if as_comment else f"It broke.\n{text}", "ruth")
    if as_comment:
        double.comment(id, text, "ruth")
    assert bot.once()
    assert any("the same stack trace" in comment for comment in double.bot_comments(id)) == is_visible
    assert ("Gauge.wrap" in plain_text(bot.store.mirror.record(id))) == is_visible

    follower = App(bot.config).stored()[0].read_only_triage
    follower.catch_up()
    asked = follower.consult(Report("", bot.store.today(), "Trouble", text))
    assert (original in [each.key for each in asked.primary("duplicates").shown]) == is_visible


@pytest.mark.parametrize(("product", "component", "is_visible"), [("Widget", "Grid", True), ("acme/widget", "", False)])
def test_a_replay_reads_a_history_in_the_markup_of_its_tracker(tmp_path, product, component, is_visible):
    rows = [row | {"product": product, "component": component} for row in synthetic_history(20)]
    rows[-2] |= {"title": CRASH[0], "body": TRACE, "resolution": None, "closed_at": None, "duplicate_of": None}
    rows[-1] |= {"title": "Help", "body": COMMENTED_TRACE}
    triagist("replay", write_history(tmp_path / "h.jsonl", rows), "--out", "out.jsonl", cwd=tmp_path)
    assert ("the same stack trace" in (read_lines(tmp_path / "out.jsonl")[-1]["comment"] or "")) == is_visible
