"""Ranking the open reports for a merged change, on synthetic histories."""

import json
import random
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import requests

from bot.app import App
from bot.common.errors import UserError
from bot.common.wording import plain_environment
from bot.config.loading import load_config
from bot.config.schema import Config
from models.domain.events import Dismissed
from models.tasks.fixes.features import FEATURES
from models.text.words import terms
from tests.doubles.github import GitHubDouble
from tests.harness import Bot, cut_off, read_lines, stamp, synthetic_history, triagist, write_history

START = datetime(2024, 1, 1, tzinfo=UTC)
FIRST_CHANGE = 5001
TITLE, BODY = "Kerning of ligatures is lost in the zeppelin preview", "Ligatures overlap once the preview is zoomed."
FIX = "Keep the kerning of ligatures in the zeppelin preview"


def history_with_changes(count):
    """Of every four reports, one is closed by its fix, one is fixed quietly and closed later, and two stay open."""
    draw, reports, changes = random.Random(1), [], []
    words = ["".join(draw.choices("bdfgklmnprtvz", k=7)) for _ in range(3 * count)]
    for id in range(1, count + 1):
        filed, own = START + timedelta(days=id), draw.sample(words, 6)
        merged, closed = filed + timedelta(days=9, hours=1), filed + timedelta(days=20, hours=2)
        report = {"id": id, "created_at": stamp(filed), "title": f"Crash in {' '.join(own[:3])}", "reporter": "rita"}
        report |= {"body": f"It fails with {' '.join(own[3:])}.", "assigned_at": None, "closed_at": None}
        change = {"id": FIRST_CHANGE + id, "commit": f"{id:04x}abc{'0' * 33}", "merged_at": stamp(merged)}
        change |= {"author": "dev", "title": f"Handle {own[0]} {own[1]}", "body": f"This checks {own[3]}."}
        if id % 4 == 0:
            change["body"] += f" Fixes #{id}."
            report |= {"resolution": "fixed", "fixer": "dev", "closed_at": stamp(merged + timedelta(seconds=1))}
        elif id % 4 == 1:
            name = (f"#{change['id']}", f"https://example.org/a/b/pull/{change['id']}", change["commit"])[id % 3]
            comment = {"at": stamp(closed), "author": "lena", "body": f"This was fixed by {name}"}
            report |= {"resolution": "other", "closed_at": stamp(closed), "comments": [comment]}
        else:
            change |= {"title": f"Tidy the crash handler of {draw.choice(words)}", "body": ""}
        reports.append(report)
        changes.append(change)
    return reports, changes


def replay(folder, reports, changes, *options):
    (folder / "triagist.toml").write_text("[embeddings]\nenabled = false\n", encoding="utf-8")
    files = write_history(folder / "h.jsonl", reports), write_history(folder / "h.merged.jsonl", changes)
    done = triagist("replay", *files, "--fixes", "fixes.jsonl", *options, cwd=folder)
    assert done.returncode == 0, done.stderr
    assert "could not be ranked" not in done.stderr
    return done.stdout, read_lines(folder / "fixes.jsonl")


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    folder, (reports, changes) = tmp_path_factory.mktemp("fixes"), history_with_changes(240)
    options = "--db", "r.db", "--out", "out.jsonl", "--report", "report.html"
    return folder, reports, changes, *replay(folder, reports, changes, *options)


def test_each_change_gets_a_line_of_reports_that_were_open_and_that_it_does_not_name(replayed):
    _, reports, changes, _, lines = replayed
    assert [line["id"] for line in lines] == [change["id"] for change in changes]
    for change, line in zip(changes, lines, strict=True):
        ids, chances = ([each[key] for each in line["reports"]] for key in ("id", "probability"))
        assert len(set(ids)) == len(ids) <= 10
        assert chances == sorted(chances, reverse=True)
        assert all(0 <= chance <= 1 for chance in chances)
        assert all(
            reports[i - 1]["created_at"] < change["merged_at"] < (reports[i - 1]["closed_at"] or "9") for i in ids
        )
        own = change["id"] - FIRST_CHANGE
        assert own not in ids if own % 4 == 0 else own % 4 != 1 or ids[0] == own


def test_quiet_fixes_are_scored_whether_named_by_number_link_or_hash(replayed):
    folder, _, _, summary, _ = replayed
    [status] = json.loads(triagist("status", "--db", "r.db", "--json", cwd=folder).stdout)["trackers"]
    fixes = status["fixes"]
    assert (fixes["model"], fixes["online"]["cases"], fixes["online"]["mrr"]) == ("learned", 60, 1)
    assert fixes["shadows"]["fulltext"]["cases"] == 60
    assert 0 < fixes["rankings"]["cases"] < 30
    assert fixes["last_retrain"]["result"] == "adopted"
    assert "Fixes: learned" in summary
    assert "On the whole history: 1.000" in (folder / "report.html").read_text(encoding="utf-8")
    assert all("fixes" not in line for line in read_lines(folder / "out.jsonl"))


def test_cutting_the_history_changes_no_earlier_line(replayed, tmp_path):
    _, reports, changes, _, lines = replayed
    moment = reports[190]["created_at"]
    earlier = [change for change in changes if change["merged_at"] <= moment]
    assert replay(tmp_path, cut_off(reports, moment), earlier)[1] == lines[: len(earlier)]


def test_a_restored_loop_ranks_as_one_that_kept_running(replayed):
    bot = App(load_config(replayed[0] / "triagist.toml").model_copy(update={"database": replayed[0] / "r.db"}))
    triage = bot.one_stored(None).read_only_triage
    events, kept, restored = list(triage.store.events), triage.build(), triage.build()
    split = int(0.8 * len(events))
    kept.run(events[:split], split, lambda _: None)
    triage.checkpoint.save("test", kept.snapshot())
    restored.restore(triage.checkpoint.load("test"))
    ours, theirs = (each.run(events[split:], len(events), lambda _: None) for each in (kept, restored))
    assert len(ours.change_suggestions) > 30
    assert ours.change_suggestions == theirs.change_suggestions


def test_the_model_learns_from_a_closed_report_without_seeing_the_reference(replayed):
    app = App(load_config(replayed[0] / "triagist.toml").model_copy(update={"database": replayed[0] / "r.db"}))
    triage = app.one_stored(None).read_only_triage
    triage.catch_up()
    examples = triage.loop.engine.changes["fixes"].rankers["learned"].announced.items
    assert list(examples) == list(range(4, 241, 4))
    assert not any(each.features[:, FEATURES.groups["references"]].any() for each in examples.values())


def test_without_merged_changes_the_task_is_idle_and_the_option_is_refused(tmp_path):
    (tmp_path / "triagist.toml").write_text("[embeddings]\nenabled = false\n", encoding="utf-8")
    history = write_history(tmp_path / "h.jsonl", history_with_changes(8)[0])
    refused = triagist("replay", history, "--fixes", "fixes.jsonl", cwd=tmp_path)
    assert refused.returncode
    assert "--fixes needs merged changes" in refused.stderr
    assert not list(tmp_path.glob("*fixes*"))
    assert "No merged changes have been read" in triagist("replay", history, cwd=tmp_path).stdout
    assert triagist("replay", history, "--fixes", history, cwd=tmp_path).returncode
    assert len(read_lines(history)) == 8


def test_the_configuration_chooses_models_but_cannot_make_the_task_speak(tmp_path):
    assert Config().with_task("fixes", model="fulltext", shadow="learned").models("fixes").shadow == ("learned",)
    for text, message in (("speak = true", "never posts"), ('model = "recent"', "choose from learned, fulltext")):
        (path := tmp_path / "triagist.toml").write_text(f"[fixes]\n{text}\n", encoding="utf-8")
        with pytest.raises(UserError, match=message):
            load_config(path)


@pytest.fixture
def github():
    with GitHubDouble() as double:
        double.load(synthetic_history(60))
        yield double


@pytest.fixture
def guessed(github, tmp_path):
    """Return a bot that has guessed that a change fixed a report, the report's id and the change's."""
    bot = Bot(tmp_path, github)
    github.merge("Update the changelog")
    github.skew += 2
    id = github.file(TITLE, BODY)
    assert bot.once()
    github.skew += 7200
    change = str(github.merge(FIX))
    assert bot.once()
    return bot, id, change


def learned(bot):
    triage = App(bot.config).stored()[0].read_only_triage
    triage.catch_up()
    return triage.loop.engine.changes["fixes"].rankers["learned"]


def test_a_guess_has_true_reasons_and_is_never_posted(guessed, github):
    bot, id, change = guessed
    [guess] = bot.store.fixes.on_open_reports(0.1)
    assert (guess.report, guess.change) == (id, change)
    assert bot.store.fixes.on_open_reports(0.1, id) == [guess]
    [reason] = guess.reasons
    assert set(reason.words) >= {"kerning", "ligatures", "zeppelin"}
    said = plain_environment().globals["wording"]("fixes").reason({"reason": reason}, None, None)
    assert said.startswith("Both have the words ")
    assert not any("kerning" in each or f"#{change}" in each for each in github.bot_comments(id))


def test_a_report_closed_later_by_naming_the_change_joins_the_mrr_until_it_is_reopened(guessed, github):
    bot, id, change = guessed
    github.skew += 2 * 86400
    github.comment(id, f"Fixed by #{change}.")
    github.close(id)
    assert bot.once()
    assert [bot.status()["fixes"]["live"][name] for name in ("cases", "mrr")] == [1, 1]
    assert list(learned(bot).quiet.items) == [id]
    assert bot.store.fixes.on_open_reports(0.1) == []
    with bot.serving(bot.daemon()) as site:
        metrics = requests.get(f"{site}metrics").text
    assert 'triagist_online_mrr{model="learned",task="fixes"' in metrics
    github.skew += 60
    github.reopen(id)
    assert bot.once()
    assert bot.status()["fixes"]["online"]["cases"] == 0
    assert not learned(bot).quiet.items


def test_a_close_by_a_triager_is_counted_apart(guessed, github):
    bot, id, change = guessed
    bot.configure(tracker={"actions": ["reply", "close"]}, review={"undo_seconds": 0})
    github.skew += 2 * 86400
    assert bot.once()
    assert bot.invoke("act", id, "--close", "fixed", "--reply", f"Fixed by #{change}.") == 0
    assert bot.once()
    assert bot.once()
    assert [bot.status()["fixes"][name]["cases"] for name in ("prompted", "online")] == [1, 0]


def test_a_dismissal_outlasts_a_sync_teaches_the_model_and_can_be_undone(guessed, github):
    bot, id, change = guessed
    store = bot.store
    before = store.mirror.record(id)
    with store.database.transaction():
        store.fixes.dismiss(id, change, store.now())
    assert store.mirror.record(id) == before
    github.skew += 60
    github.comment(id, "Thanks for looking.")
    assert bot.once()
    assert store.fixes.on_open_reports(0.1) == []
    kinds = [type(each).__name__ for each in store.events if each.id == id]
    assert kinds == ["Filed", Dismissed.__name__, "Commented"]
    model = learned(bot)
    assert list(model.dismissed.items) == [id]
    assert model.judge.has_fixed(model.judge.ids.index(change), id) is False
    with store.database.transaction():
        store.fixes.dismiss(id, change, store.now(), undone=True)
    assert [each.report for each in store.fixes.on_open_reports(0.1)] == [id]
    assert not learned(bot).dismissed.items


def test_a_rebuild_gives_guesses_for_past_changes(guessed):
    bot, _, _ = guessed
    guesses = bot.store.fixes.on_open_reports(0)
    for table in ("change_guesses", "change_rankings"):
        bot.store.database.write(f"delete from {table}")
    for path in bot.folder.glob("*.checkpoint-*"):
        path.unlink()
    assert bot.once()
    assert bot.store.fixes.on_open_reports(0) == guesses != []


def test_a_hidden_report_leaves_the_tables(guessed, github):
    bot, id, change = guessed
    store = bot.store
    with store.database.transaction():
        store.fixes.dismiss(id, change, store.now())
    github.hide(id)
    store.purge([id])
    assert bot.once()
    listed = [json.loads(each) for each in store.database.column("select reports from change_rankings")]
    assert listed
    assert not any(id in each for each in listed)
    assert not store.database.rows("select * from change_guesses where report = ?", id)
    assert not store.database.rows("select * from events where kind = 'dismissed'")
    assert not learned(bot).dismissed.items


def test_words_edited_out_of_the_report_or_the_change_leave_the_reasons(guessed, github):
    bot, id, change = guessed
    github.skew += 60
    github.edit(id, title=TITLE.replace("zeppelin ", ""))
    assert bot.once()
    assert {"kerning", "zeppelin"} & {*bot.store.fixes.on_open_reports(0.1)[0].reasons[0].words} == {"kerning"}
    github.skew += 60
    github.edit(int(change), title=FIX.replace("kerning", "spacing"))
    assert bot.once()
    assert {"kerning", "ligatures"} & {*bot.store.fixes.on_open_reports(0.1)[0].reasons[0].words} == {"ligatures"}


def test_words_edited_out_of_a_comment_leave_the_checkpoint(guessed, github):
    bot, id, _ = guessed
    [secret] = terms("quixotry")

    def is_saved():
        [path] = bot.folder.glob("*.checkpoint-*")
        with np.load(path) as file:
            return any(secret in file[key] for key in file if "/threads/" in key)

    github.skew += 60
    comment = github.comment(id, "My password is quixotry")
    assert bot.once()
    for path in bot.folder.glob("*.checkpoint-*"):
        path.unlink()
    assert bot.once()
    assert is_saved()
    github.skew += 60
    github.edit_comment(id, comment, "My password is gone")
    assert bot.once()
    assert not is_saved()
    assert b"quixotry" not in bot.stored()
