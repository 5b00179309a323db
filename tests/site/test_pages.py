"""History, quality and the endpoint."""

import csv
import html
import io
import re

import pytest
import requests

from bot.quality.bins import Bins
from bot.quality.curves import means, precision_over_time
from bot.quality.status import tallies_of
from bot.quality.tallies import EVERY, Tally
from bot.store.files.database import Database
from bot.store.rankings.verdicts import VERDICTS
from tests.harness import CRASH, Bot, synthetic_history, triagist, write_history


def listed(reply):
    return [int(id) for id in re.findall(r'href="/report\?id=(\d+)"', reply.text)]


def test_history_pages_searches_and_filters(site):
    site.double.mark_duplicate(site.copy, site.original)
    site.run()
    pages = [listed(site.get("history", page=page)) for page in range(1, 6)]
    assert [id for page in pages for id in page] == list(range(site.copy, 0, -1))
    assert listed(site.get("history", text="GAUGE quota")) == [site.copy, site.original]
    assert listed(site.get("history", text="#17")) == [17]
    assert listed(site.get("history", said="waiting")) == [site.original]
    assert listed(site.get("history", task="duplicates", verdict="accepted"))[0] == site.copy
    assert site.copy not in listed(site.get("history", task="duplicates", verdict="missed"))
    assert "No report matches" in site.get("history", text="%' or 1=1 --").text
    assert f"show_bug.cgi?id={site.copy}" in site.get("history").text


def test_a_month_on_quality_can_be_checked_in_history(site):
    quality = site.get("quality").text
    links = re.findall(r'<td class="number"><a href="/(history\?month=[^"]+)">(\d+)</a>', quality)
    assert all(any(verdict in link for link, _ in links) for verdict in ("accepted", "missed", "open"))
    for link, count in links:
        page = site.get(html.unescape(link))
        assert re.search(rf">{count} reports? match", page.text)
        assert len(listed(page)) == int(count)
    assert f">{site.copy} reports match" in site.get("history", month="2020-13").text
    assert re.search(r"<title>recent: [\d.]+ ± [\d.]+, over \d+ outcomes, filed [\d-]{10} to [\d-]{10}", quality)
    assert "Provisional: with" in quality
    assert 'triagist_live_share{task="duplicates"' in site.get("metrics").text


def test_the_export_holds_every_report_and_no_formula(site):
    for title in ("=HYPERLINK(1)", " @SUM(A1)", "-2+3", 'Fine;=cmd|" /c"!A0'):
        site.double.file(title)
    site.run()
    text = site.get("history.csv").content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert len(rows) == site.copy + 4
    assert [row["title"] for row in rows[:4]] == ['Fine;\'=cmd|" /c"!A0', "'-2+3", "' @SUM(A1)", "'=HYPERLINK(1)"]
    assert (rows[4]["duplicates"], rows[4]["handling"]) == (str(site.original), "waiting")


def test_the_endpoint_finds_a_duplicate_and_stores_nothing(site):
    answer = requests.post(f"{site.url}api/suggest", json={"title": "Quota gauge overflow", "body": "Xylophone"}).json()
    assert {each["id"]: each["title"] for each in answer["duplicates"][:2]} == {
        site.original: CRASH[0],
        site.copy: CRASH[0],
    }
    assert answer["assignees"][0]["reason"]
    assert b"Xylophone" not in site.bot.stored()
    for bad in ({}, {"title": 5}, []):
        reply = requests.post(f"{site.url}api/suggest", json=bad)
        assert (reply.status_code, list(reply.json())) == (400, ["error"])
    site.bot.command("forget", site.original)
    assert site.original not in [each["id"] for each in site.get("api/suggest", title=CRASH[0]).json()["duplicates"]]


def test_review_serves_a_replay(tmp_path):
    rows = synthetic_history(200)
    assert triagist("replay", write_history(tmp_path / "h.jsonl", rows), "--db", "r.db", cwd=tmp_path).returncode == 0
    bot = Bot(tmp_path)
    with bot.running("review", "--db", "r.db", "--port", "0") as process:
        url = bot.site()
        queue, quality = (requests.get(url + path).text for path in ("", "quality"))
        answer = requests.post(f"{url}api/suggest", json={key: rows[-1][key] for key in ("title", "body")}).json()
        process.terminate()
        assert process.wait(10) == 0
    assert "reach no tracker" in queue
    assert "waiting for review" not in queue
    assert "Retrained" in quality
    assert "Too little data" in quality
    assert answer["duplicates"][0]["id"] in (rows[-1]["id"], rows[-1]["duplicate_of"])
    assert answer["assignees"][0]["probability"] > 0.1


def test_every_page_has_an_empty_state(double, tmp_path):
    bot = Bot(tmp_path, double)
    with bot.running():
        url = bot.site()
        assert "No report has been handled" in requests.get(f"{url}history").text
        assert "Too little data" in requests.get(f"{url}quality").text
        assert all(requests.get(url + path).ok for path in ("", "try", "people", "backlog", "history.csv", "metrics"))


def test_curves_of_a_record_worked_out_by_hand(tmp_path):
    rows = [*[(2, 0.5, 0.25)] * 40, *[(1, 1.0, 0.85)] * 40, *[(3, None, 0.85)] * 40, (61 * 86400, None, 0.85)]
    database = Database(tmp_path / "triagist.db", create=True)
    database.write_many(
        """insert into outcomes (tracker, task, model, shadow, spoke, report, filed_at, reciprocal_rank, probability)
           values ('tracker', 'task', 'model', 0, 0, ?, ?, ?, ?)""",
        [(id, *row) for id, row in enumerate(rows)],
    )
    bins = Bins(database, "tracker", "task")
    for if_answered, surest in ((True, 1), (False, 0.5)):
        points = means(bins.by_probability(0, if_answered))
        assert [(point.x, point.y) for point in points] == [(0.25, 0), (pytest.approx(0.85), surest)]
    points = means(bins.in_time(None, bins.edges(80, 2)))
    assert [(point.y, point.count, point.dates) for point in points] == [(1, 40, (1, 1)), (0.5, 40, (2, 2))]


def test_the_curve_goes_on_after_many_cases_with_one_filing_time(tmp_path):
    database = Database(tmp_path / "triagist.db", create=True)
    database.write_many(
        """insert into outcomes (tracker, task, model, shadow, spoke, report, filed_at, reciprocal_rank)
           values ('tracker', 'task', 'model', 0, 0, ?, ?, 1)""",
        enumerate([*[1] * 80, *range(2, 122)]),
    )
    bins = Bins(database, "tracker", "task")
    assert [point.count for point in means(bins.in_time(None, bins.edges(200, 5)))] == [80, 40, 40, 40]


def test_thin_months_share_a_point_and_none_is_left_out():
    counts = [(20, 10), (20, 20), (40, 10), (10, 10)]
    months = [Tally(at, at, reports=50, right=right, judged=judged) for at, (judged, right) in enumerate(counts)]
    assert [(point.y, point.count, point.dates) for point in precision_over_time(months)] == [
        (0.75, 40, (0, 1)),
        (0.4, 50, (2, 3)),
    ]
    assert precision_over_time(months[:1]) == []


def test_an_outcome_from_the_inbox_counts_alike_in_the_export_history_and_quality(site):
    site.bot.invoke("act", site.copy, "--duplicate-of", f"bug {site.original}")
    site.run()
    site.run()
    rows = list(csv.DictReader(io.StringIO(site.get("history.csv").content.decode("utf-8-sig"))))
    assert (rows[0]["duplicates_verdict"], rows[0]["duplicates_reciprocal_rank"]) == ("prompted", "")
    tally = tallies_of(site.bot.store, "duplicates").of(EVERY)
    for verdict in VERDICTS:
        exported = [int(row["report"]) for row in rows if row["duplicates_verdict"] == verdict]
        assert exported == listed(site.get("history", task="duplicates", verdict=verdict))
        assert len(exported) == getattr(tally, verdict)
    ranks = [float(rank) for row in rows if (rank := row["duplicates_reciprocal_rank"])]
    assert sum(ranks) / len(ranks) == pytest.approx(tally.mrr)
