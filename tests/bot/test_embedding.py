"""The embedding model: used when it can be had, done without when it cannot, and run once for each report."""

import shutil

import pytest

from bot.config.schema import Embeddings
from bot.triage.encoder import Encoder, load_encoder
from tests.doubles.bugzilla import BugzillaDouble
from tests.harness import Bot, read_lines, synthetic_history, toml, triagist, write_history

PARAPHRASE = ["Microphone records only silence", "Audio capture gives no sound"]


@pytest.fixture(scope="module")
def model():
    if load_encoder(settings := Embeddings()) is None:
        pytest.skip("the embedding model cannot be had")
    return settings


def replay_paraphrase(folder, **environment):
    rows = synthetic_history(20)
    for row, title in zip((rows[10], rows[19]), PARAPHRASE, strict=True):
        row |= {"title": title, "body": "", "resolution": None, "duplicate_of": None, "closed_at": None}
    result = triagist("replay", write_history(folder / "h.jsonl", rows), "--out", "out", cwd=folder, **environment)
    assert result.returncode == 0, result.stderr
    return [each["id"] for each in read_lines(folder / "out")[-1]["duplicates"]], result.stderr


def test_a_model_in_a_folder_finds_a_paraphrase_with_no_hub(model, tmp_path):
    from huggingface_hub import try_to_load_from_cache

    (tmp_path / "model/onnx").mkdir(parents=True)
    for name in (model.file, "tokenizer.json"):
        shutil.copy(try_to_load_from_cache(model.model, name), tmp_path / "model" / name)
    (tmp_path / "triagist.toml").write_text(toml({"embeddings": {"folder": "model"}}))
    found, said = replay_paraphrase(tmp_path, HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "empty"))
    assert found[0] == 11
    assert "warning" not in said


def test_without_the_model_it_says_so_and_runs_on_the_rest(tmp_path):
    found, said = replay_paraphrase(tmp_path, HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "empty"))
    assert 11 not in found
    assert "cannot be had" in said
    assert any(line["duplicates"] for line in read_lines(tmp_path / "out"))


def test_a_folder_without_a_model_is_an_error(tmp_path):
    pytest.importorskip("onnxruntime", reason="onnxruntime has no wheel for this Python")
    (tmp_path / "triagist.toml").write_text(toml({"embeddings": {"folder": "."}}))
    result = triagist("replay", write_history(tmp_path / "h.jsonl", synthetic_history(2)), cwd=tmp_path)
    assert result.returncode == 1
    assert "must hold onnx/model_quantized.onnx" in result.stderr


def test_old_reports_are_embedded_after_the_first_suggestions_and_never_again(model, tmp_path, monkeypatch):
    embedded, embed = [], Encoder.__call__
    monkeypatch.setattr(Encoder, "__call__", lambda self, text: embedded.append(text) or embed(self, text))
    monkeypatch.setattr("bot.triage.triage.EMBEDDED_AT_ONCE", 5)
    monkeypatch.setattr("bot.sync.mirroring.WARM_UP", 5)
    rows = synthetic_history(30)
    rows[3] |= {"title": PARAPHRASE[0], "body": ""}
    with BugzillaDouble() as double:
        double.load(rows)
        bot = Bot(tmp_path, double, base={})
        running = bot.daemon().jobs[0]
        assert running.poll()
        assert len(embedded) == 5
        assert bot.store.suggestions.suggestion(30).primary("duplicates").candidates

        assert running.embed_backlog()
        id = double.file(PARAPHRASE[1])
        assert running.poll()
        assert bot.store.suggestions.suggestion(id).primary("duplicates").candidates[0].key == 4

        assert bot.once()
        assert len(embedded) == 31
