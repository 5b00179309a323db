"""A task that is defined wholly here appears everywhere, with no change elsewhere."""

import json

import pytest
import requests
from typer.testing import CliRunner

from bot.cli import app
from models.domain.rankings import Candidate, Reason
from models.learning.ranker import Ranked, Ranker
from models.metrics.judge import Judge
from models.metrics.outcomes import Truth
from models.state.report_table import State
from models.tasks.registry import TASKS
from models.tasks.settings import TaskSettings
from models.tasks.task import ReportTask
from tests.harness import Bot, read_lines, synthetic_history, write_history

WORDING = """
{% set label = "Endings" %}
{% set title = "How this may end" %}
{% macro reason(ground, report, named) %}{{ ground.reason.count }} of {{ ground.reason.total }} ended so{% endmacro %}
"""


class EndingSettings(TaskSettings):
    flavour: str = "plain"


class Commonest(Ranker):
    def rank(self, query, explain):
        states = self.table.state.values[self.table.resolved()].tolist()
        counts = sorted(((states.count(each), State(each).name.lower()) for each in set(states)), reverse=True)
        return Ranked([Candidate(name, n / len(states), (Reason("tally", n, len(states)),)) for n, name in counts])


class EndingJudge(Judge):
    def truth(self, id):
        state = State(self.table.state.values[self.table.positions[id]]) if id in self.table.positions else None
        return Truth([state.name.lower()]) if state else None


@pytest.fixture(autouse=True)
def endings(tmp_path, monkeypatch):
    (wording := tmp_path / "wording.jinja").write_text(WORDING)
    task = ReportTask(
        name="endings",
        subject="name",
        defaults=EndingSettings(model="commonest", precision=0.99),
        rankers={"commonest": f"{__name__}:Commonest"},
        baseline="commonest",
        judge=f"{__name__}:EndingJudge",
        policy="models.tasks.policy:Policy",
        wording=wording,
    )
    monkeypatch.setitem(TASKS, "endings", task)
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_it_is_configured_commented_judged_and_shown(double, tmp_path):
    double.load(synthetic_history(100))
    bot = Bot(tmp_path, double, mode="review", endings={"precision": 0.3, "flavour": "mint"})
    id, daemon = double.file("Sorting hangs", component="Grid"), bot.daemon()
    assert daemon.run_once()
    with bot.serving(daemon) as site:
        assert "ended so" in requests.get(site).text
        assert "Approved" in run("approve", id)
        assert daemon.run_once()
        double.fix(id, "dev1")
        assert daemon.run_once()
        pages = {path: requests.get(site + path).text for path in ("history", "history.csv", "quality", "metrics")}
        case = requests.get(f"{site}report?id={id}").text
        answer = requests.get(f"{site}api/suggest", {"title": "Sorting hangs"}).json()

    [comment] = double.bot_comments(id)
    assert all(text in comment for text in ("How this may end:", "fixed", "ended so"))
    status = json.loads(run("status", "--json"))["trackers"][0]["endings"]
    assert (status["live"]["accepted"], status["live"]["mrr"], status["record"]["flavour"]) == (1, 1, "mint")
    assert "Endings: commonest" in run("status")
    assert "Endings, by the commonest model: speaks" in run("suggest", id)
    assert (answer["endings"][0]["name"], answer["endings"][0]["shown"]) == ("fixed", True)
    assert ("Endings" in pages["history"], "endings_verdict" in pages["history.csv"]) == (True, True)
    assert ("How this may end" in pages["quality"], "ended so" in case) == (True, True)
    assert 'triagist_live_mrr{task="endings"' in pages["metrics"]


def test_it_is_replayed_and_reported(tmp_path):
    summary = run("replay", write_history(tmp_path / "h.jsonl", synthetic_history(80)), "--out", "o", "--report", "r")
    assert "Endings" in summary.split("Scored on")[1]
    assert read_lines(tmp_path / "o")[-1]["endings"][0]["name"] == "fixed"
    assert "How this may end" in (tmp_path / "r").read_text()
