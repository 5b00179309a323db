"""Components and labels, with the default models."""

import json
import random
from datetime import datetime, timedelta

import pytest
import requests

from tests.doubles.bugzilla import BugzillaDouble
from tests.harness import ACTIONS, Bot, read_lines, stamp, synthetic_history, triagist, write_history

SUBJECTS = {
    "Fonts": "glyph kerning ligature serif italic typeface baseline",
    "Network": "socket proxy handshake packet latency firewall gateway",
    "Printing": "toner duplex margin spooler collate paper tray",
}
DEFAULTS = {"comments": {"settle_seconds": 0}, "review": {"undo_seconds": 0}, "site": {"port": 0}}


def text_on(words, chance):
    return " ".join(chance.sample(words.split(), 3)).capitalize(), f"The {' '.join(chance.sample(words.split(), 4))}."


def sorted_history(count=150, by="tina"):
    """Each is filed in General, and an hour later moved and labelled by its subject."""
    rows, chance = synthetic_history(count), random.Random(1)
    for row in rows:
        subject, at = (
            chance.choice(list(SUBJECTS)),
            stamp(datetime.fromisoformat(row["created_at"]) + timedelta(hours=1)),
        )
        row |= dict(zip(("title", "body"), text_on(SUBJECTS[subject], chance), strict=True)) | {"component": "General"}
        row["changes"] = [
            {"at": at, "by": by, "field": "component", "old": "General", "new": subject},
            {"at": at, "by": by, "field": "labels", "old": None, "new": subject.lower()},
        ]
    return rows


def replay(tmp_path, rows):
    result = triagist("replay", write_history(tmp_path / "h.jsonl", rows), "--out", "o", cwd=tmp_path)
    return " ".join(result.stdout.split()), read_lines(tmp_path / "o")


def test_a_replay_lists_both_but_not_what_was_filed_and_learns_a_new_name_within_a_few(tmp_path):
    rows, chance = sorted_history(), random.Random(2)
    for row in rows[-4:]:
        row |= dict(zip(("title", "body"), text_on("voltage battery charger amperage joule watt", chance), strict=True))
        row["changes"][0]["new"], row["changes"][1]["new"] = "Power", "power"
    rows[-5]["labels"] = [rows[-5]["changes"][1]["new"]]
    _, lines = replay(tmp_path, rows)
    for row, line in [*zip(rows[-40:-5], lines[-40:-5], strict=True), (rows[-1], lines[-1])]:
        place, label = line["components"][0], line["labels"][0]
        assert (place["product"], place["component"], label["name"]) == (
            "Ledgerly",
            *(c["new"] for c in row["changes"]),
        )
        assert (place["shown"], label["shown"]) == (False, False)
        assert "General" not in [each["component"] for each in line["components"]]
    assert min(line["components"][0]["probability"] for line in lines[-40:-5]) > 0.6
    assert rows[-5]["labels"][0] not in [each["name"] for each in lines[-5]["labels"]]


def test_bots_teach_nothing_and_a_task_without_data_says_so(tmp_path):
    summary, lines = replay(tmp_path, sorted_history(60, by=None))
    assert not any(line["components"] or line["labels"] for line in lines)
    assert all(f"No one has been seen to {verb} a report" in summary for verb in ("move", "label"))


def test_a_mass_edit_teaches_nothing(tmp_path):
    rows = sorted_history(100)
    for row in rows[:60]:
        row["changes"].append(
            {"at": rows[85]["created_at"], "by": "tina", "field": "labels", "old": None, "new": "stale"}
        )
    assert not any(each["name"] == "stale" for line in replay(tmp_path, rows)[1] for each in line["labels"])


@pytest.fixture
def bot(double, tmp_path):
    double.load(sorted_history())
    bot = Bot(tmp_path, double, base=DEFAULTS, tracker=ACTIONS, assignees={"speak": False})
    assert bot.once()
    return bot


def test_they_are_offered_everywhere_with_a_true_reason_but_not_in_the_comment(bot, double):
    text = "Spooler jams the duplex tray", "The toner and the paper margin collate."
    id, daemon = double.file(*text, component="General"), bot.daemon()
    assert daemon.run_once()
    with bot.serving(daemon) as site:
        entry, metrics, quality = (requests.get(site + path).text for path in (f"entry?id={id}", "metrics", "quality"))
        answer = requests.get(f"{site}api/suggest", {"title": text[0], "body": text[1], "component": "General"}).json()
    cited = bot.store.suggestions.suggestion(id).primary("labels").candidates[0].reasons[0].report
    assert "printing" in bot.store.mirror.record(cited).labels
    assert 'data-key="u" aria-keyshortcuts="u" aria-label="add the label printing"' in entry
    assert (answer["labels"][0]["name"], "was given it" in answer["labels"][0]["reason"]) == ("printing", True)
    assert ('triagist_online_mrr{model="recent",task="labels"' in metrics, "Likely labels" in quality) == (True, True)
    assert not any("label" in comment for comment in double.bot_comments(id))
    status = bot.status()
    assert status["labels"]["online"]["mrr"] > status["labels"]["shadows"]["recent"]["mrr"] + 0.2
    if isinstance(double, BugzillaDouble):
        assert (answer["components"][0]["component"], "move to Ledgerly :: Printing" in entry) == ("Printing", True)
    else:
        assert (answer["components"], status["components"]["idle"]) == ([], True)


def test_switched_on_it_comments_and_never_names_what_no_longer_exists(bot, double):
    bot.configure(tracker=ACTIONS, labels={"speak": True}, components={"speak": True})
    spoken = double.file("Glyph kerning of the serif", "The italic typeface baseline ligature.", component="General")
    assert bot.once()
    assert "May need the label" in double.bot_comments(spoken)[0]
    double.remove_label("fonts")
    if isinstance(double, BugzillaDouble):
        double.retire_component("Fonts")
    id = double.file("Ligature in italic typeface", "The baseline glyph serif kerning.", "ruth", "General")
    daemon = bot.daemon()
    assert daemon.run_once()
    rankings = [each for each in bot.store.suggestions.suggestion(id).rankings if not each.shadow]
    assert "fonts" not in json.dumps([each.key for ranking in rankings for each in ranking.candidates]).lower()
    with bot.serving(daemon) as site:
        assert "add the label fonts" not in requests.get(f"{site}entry?id={spoken}").text


def test_a_label_that_goes_while_its_comment_waits_is_not_posted(bot, double):
    bot.configure("review", labels={"speak": True}, duplicates={"speak": False})
    id = double.file("Glyph kerning of the serif", "The italic typeface baseline ligature.", component="General")
    assert bot.once()
    bot.invoke("approve", id)
    double.remove_label("fonts")
    assert (bot.once(), double.bot_comments(id), bot.state(id)) == (True, [], "withdrawn")


def test_a_triagers_label_teaches_though_the_bots_account_added_it(double, tmp_path):
    double.add_label("printing")
    first = double.file("Spooler jams the duplex tray", "The toner smears.")
    bot = Bot(tmp_path, double, base=DEFAULTS, tracker=ACTIONS)
    assert bot.once()
    bot.invoke("act", first, "--label", "printing")
    assert bot.once()
    double.skew += 3
    second = double.file("Duplex spooler loses paper", "The tray is empty.", "ruth")
    assert bot.once()
    assert bot.store.suggestions.suggestion(second).primary("labels").candidates[0].key == "printing"
