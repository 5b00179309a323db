"""Whatever one report holds or makes raise costs that report alone."""

import json
from itertools import count

import pytest
import requests
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from bot.actions.comments.drafting import Drafter
from tests.harness import CRASH, Bot, file_copy, read_lines, synthetic_history, triagist, write_history

PIECES = [
    *("&#" + "9" * 5000, "&#x" + "f" * 5000 + ";", "#" + "1" * 5000, "bug " + "٣" * 30, "1e999", "\ud800", "\udfff x"),
    *("\0", "\x1b[2J", "\u202e", "ﷺ" * 300, "x" * 30_000, "(" * 3000, "<div>" * 1000, "<!--", "`" * 999, "{{ 1/0 }}"),
    *("at a.b(\ud83d)", "\nError: \ud800 went quite wrong\n", "[\ud800] ", "@" + "a" * 500, "\r", " ", "%s%n"),
]
odd = st.lists(st.sampled_from(PIECES) | st.text(max_size=8), min_size=1, max_size=5).map("".join)
PAGES = ("", "people", "backlog", "history", "history.csv", "quality", "try", "metrics", "healthz")


def test_odd_text_goes_down_the_whole_path(double, tmp_path):
    double.load(synthetic_history(60))
    bot, numbers = (
        Bot(tmp_path, double, base={"site": {"port": 0}, "review": {"undo_seconds": 0}}, mode="review"),
        count(),
    )
    daemon = bot.daemon()

    @settings(max_examples=12, suppress_health_check=list(HealthCheck))
    @given(odd, odd, odd)
    @example("Hello", PIECES[0], "x")
    @example("[\ud800] \0", "".join(PIECES), "\ud800")
    def send(title, body, name):
        own = " ".join(f"{word}{next(numbers)}z" for word in CRASH[1].split())
        text = f"{title[:200]} {own[:40]}", f"{own}\n{body}"
        ids = [double.file(*text, who, name[:20].strip() or None, [name[:20]]) for who in ("rita", "ruth")]
        assert daemon.run_once()
        assert bot.state(ids[1]) == "waiting"
        for path in (*PAGES, *(f"{page}?id={id}" for id in ids for page in ("report", "entry"))):
            assert requests.get(site + path).status_code == 200, path
        assert requests.post(f"{site}api/suggest", json={"title": title[:900], "body": body}).status_code in (200, 400)
        assert bot.invoke("suggest", ids[1]) == bot.invoke("approve", ids[1]) == 0
        assert daemon.run_once()
        assert len(double.bot_comments(ids[1])) == 1
        assert bot.status()["failures"]["count"] == 0

    with bot.serving(daemon) as site:
        send()


@pytest.mark.parametrize(
    ("where", "stage"),
    [
        ("bot.store.files.codec.dump_filing", "stored"),
        ("models.text.corpus.read", "read"),
        ("models.tasks.engine.Engine.triage", "ranked"),
        ("bot.actions.comments.rendering.Renderer.render", "drafted"),
    ],
)
def test_a_report_that_raises_at_any_stage_costs_itself_alone(double, tmp_path, monkeypatch, where, stage):
    bot = Bot(tmp_path, double, base={"site": {"port": 0}})
    poisoned = ("Poison pill in the telescope", "Overnight the equatorial mount creeps westward by degrees.")
    double.file(*poisoned)
    bad, (_, copy) = double.file(*poisoned, reporter="ruth"), file_copy(double)
    poison(monkeypatch, where)
    bot.once()
    assert (len(double.bot_comments(copy)), double.bot_comments(bad)) == (1, [])
    assert f"Report {bad} could not be {stage} (ZeroDivisionError)" in bot.command("status").stdout
    assert bot.once()


def test_a_report_that_cannot_be_shown_spoils_no_page(bot, double, monkeypatch):
    bot.configure("review")
    bad, (_, copy) = double.file("Poison: sorting hangs", component="Grid"), file_copy(double)
    daemon = bot.daemon()
    assert daemon.run_once()
    working = Drafter.__post_init__
    poison(monkeypatch, "bot.actions.comments.drafting.Drafter.__post_init__")
    with bot.serving(daemon) as site:
        pages = [requests.get(site + path) for path in (f"?id={bad}", "history", "history.csv", f"report?id={bad}")]
    assert [page.status_code for page in pages] == [200] * 4
    assert [CRASH[0] in page.text for page in pages] == [True, True, True, False]
    assert f"Report {bad} cannot be shown" in pages[0].text
    assert (bot.status()["failures"]["latest"][0]["report"], bot.state(copy)) == (bad, "waiting")
    assert not any("passed over" in page.text for page in pages)

    monkeypatch.setattr("bot.actions.comments.drafting.Drafter.__post_init__", working)
    with bot.serving(daemon) as site:
        assert "be shown" not in requests.get(f"{site}backlog?id={bad}").text
    assert bot.status()["failures"]["count"] == 0


def test_a_replay_has_a_line_for_every_odd_report(tmp_path):
    rows = synthetic_history(2 * len(PIECES))
    for row, piece in zip(rows, PIECES * 2, strict=True):
        row |= {"title": piece[:300] + CRASH[0], "body": piece + CRASH[1], "resolution": None, "duplicate_of": None}
    dump = write_history(tmp_path / "odd.jsonl", rows)
    result = triagist("replay", dump, "--out", "out.jsonl", "--report", "r.html", "--db", "r.db", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert [line["id"] for line in read_lines(tmp_path / "out.jsonl")] == [row["id"] for row in rows]
    [status] = json.loads(triagist("status", "--json", "--db", "r.db", cwd=tmp_path).stdout)["trackers"]
    assert status["failures"]["count"] == 0


def poison(monkeypatch, where):
    """Make a function raise whenever it is given a report with "Poison" in it."""
    from pkgutil import resolve_name

    original = resolve_name(where)

    def poisoned(*arguments, **options):
        return (
            1 / 0
            if "Poison" in repr([getattr(each, "report", each) for each in arguments])
            else original(*arguments, **options)
        )

    monkeypatch.setattr(where, poisoned)
