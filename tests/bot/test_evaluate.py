"""`triagist evaluate` and `triagist topics`."""

import csv

import pytest

from adapters.dumps.dump import Dump
from bot.app import App
from bot.config.schema import Config, People
from bot.evaluation.study import Study
from bot.replay.running import fill_store
from tests.harness import synthetic_history, toml, triagist, write_history
from tests.libraries import NEEDS_GENSIM, without_gensim

QUICK = {"embeddings": {"enabled": False}, "parameters": {name: {"iterations": 30} for name in ("dretom", "dratom")}}


@NEEDS_GENSIM
def test_evaluate_writes_the_same_figures_three_ways(tmp_path):
    (tmp_path / "triagist.toml").write_text(toml(QUICK))
    dump = write_history(tmp_path / "h.jsonl", synthetic_history(450))
    options = "--topics 4,8 --theta 0,1 --inference online,gibbs --csv e.csv --html e.html"
    result = triagist("evaluate", dump, *options.split(), cwd=tmp_path)
    assert result.returncode == 0, result.stderr

    with (tmp_path / "e.csv").open(encoding="utf-8-sig") as file:
        figures = {(row["table"], row["row"], row["column"]): row["value"] for row in csv.DictReader(file)}
    people = {row for table, row, _ in figures if table == "people"}
    assert len(people) == 2 + 2 * 2 * 6
    assert len({figures["people", row, "Cases"] for row in people}) == 1
    assert figures["people", "dretom gibbs K=8 θ=auto", "MRR@10"] == figures["theta", "dretom gibbs K=8", "θ=auto"]
    recalls = [float(figures["duplicates", "tfidf+glove+lda", f"Recall@{places}"]) for places in (1, 10, 50)]
    assert 0 < recalls[0] < recalls[1] <= recalls[2]
    assert figures["findings", "dretom: K=8 over K=4", "Verdict"]
    page, mrr = (
        (tmp_path / "e.html").read_text(encoding="utf-8"),
        f"{float(figures['people', 'learned', 'MRR@10']):.3f}",
    )
    assert page.count("<svg") == 5
    assert mrr[1:] in page
    assert mrr[1:] in result.stdout


def test_without_gensim_the_other_models_are_evaluated(tmp_path):
    (tmp_path / "triagist.toml").write_text(toml(QUICK))
    dump, lacking = write_history(tmp_path / "h.jsonl", synthetic_history(450)), without_gensim(tmp_path)
    result = triagist("evaluate", dump, "--topics", "4", "--csv", "e.csv", "--html", "e.html", cwd=tmp_path, **lacking)
    assert result.returncode == 0, result.stderr
    assert "no gensim: online, batch, word2vec." in result.stderr
    figures = (tmp_path / "e.csv").read_text(encoding="utf-8-sig")
    assert "dretom gibbs K=4" in figures and "tfidf+glove+lda over its best part" in figures
    assert "word2vec" not in figures and "online" not in figures


@pytest.mark.parametrize("command", ["evaluate --inference online", "replay --duplicate-model tfidf+word2vec"])
def test_without_gensim_a_model_that_needs_it_is_refused_in_one_line(command, tmp_path):
    dump = write_history(tmp_path / "h.jsonl", synthetic_history(3))
    result = triagist(*command.split(), dump, cwd=tmp_path, **without_gensim(tmp_path))
    assert result.returncode == 1
    assert "needs gensim" in (line := result.stderr.splitlines()[-1]) and "Python 3.13" in line
    assert "Traceback" not in result.stderr


def test_a_run_trains_only_on_what_was_known_before_its_first_test_report(tmp_path):
    rows = synthetic_history(330)
    slow = next(row for row in rows if row["fixer"])
    slow["closed_at"] = rows[-1]["created_at"]
    with App.replaying(Config(), "h", "plain") as bot:
        store = bot.store
        fill_store(store, Dump([write_history(tmp_path / "h.jsonl", rows)]))
        study = Study(store, People())
    table, (train, test) = study.table, study.split(run=9, least_reports=20)
    assert table.closed_at.values[train].max() < table.created_at.values[test].min()
    assert table.positions[slow["id"]] not in train
    assert all((table.owners(train) == owner).sum() >= 20 for owner in table.owners(test))


def test_a_history_with_nothing_to_evaluate_says_why(tmp_path):
    result = triagist("evaluate", write_history(tmp_path / "h.jsonl", synthetic_history(3)), cwd=tmp_path)
    assert result.returncode == 1
    assert "no one has 20 earlier fixes" in result.stderr


def test_topics_are_listed_with_words_and_people(tmp_path):
    dump = write_history(tmp_path / "h.jsonl", synthetic_history(160))
    models = "--assignee-model dratom --duplicate-model lda --db r.db"
    assert triagist("replay", dump, *models.split(), cwd=tmp_path).returncode == 0
    people, titles = triagist("topics", "--db", "r.db", cwd=tmp_path).stdout.split("\nlda\n")
    assert people.startswith("dratom\n")
    assert " dev" in people
    assert "export" in titles
