"""Ranking a report again when its reporter adds evidence."""

import math

import pytest

from models.domain.events import Extended
from models.text.additions import MOST_ADDITIONS
from tests.doubles.github import GitHubDouble
from tests.harness import CRASH, TRACE, Bot, read_lines, synthetic_history, triagist, write_history

LOG = (
    "".join(f"IOException: retry number {n} timed out\n  at net.Pool.retry{n}()\n" for n in range(500))
    + "Error: it is fatal now\n"
)
ADDITIONS = {
    "edit": lambda double, id: double.edit(id, body=f"It broke.\n{TRACE}", login="ruth"),
    "comment": lambda double, id: double.comment(id, f"Here is the trace:\n{TRACE}", "ruth"),
    "file": lambda double, id: double.attach(id, f"{LOG}{TRACE}\n{LOG}"),
}


@pytest.fixture
def bot(double, tmp_path):
    double.load(synthetic_history(60))
    bot = Bot(tmp_path, double, base={"comments": {"settle_seconds": 0}, "review": {"undo_seconds": 0}})
    assert bot.once()
    return bot


def file_pair(bot, double):
    """An original with a stack trace, and a report that as yet says nothing."""
    ids = double.file(CRASH[0], f"{CRASH[1]}\n{TRACE}"), double.file("Help", "It broke.", "ruth")
    assert bot.once()
    return ids


def first(suggestion):
    return [each.key for each in suggestion.primary("duplicates").shown]


@pytest.mark.parametrize("how", ADDITIONS)
def test_a_late_stack_trace_finds_its_original_and_the_first_ranking_stands(bot, double, how):
    original, id = file_pair(bot, double)
    assert double.bot_comments(id) == []
    ADDITIONS[how](double, id)
    assert bot.once()
    double.skew += 2  # within one second, a tracker does not tell the order of a comment and a file
    double.comment(id, "It also happens with a brand new profile on the beta channel.", "ruth")
    double.mark_duplicate(id, original)
    assert bot.once()
    [comment] = double.bot_comments(id)
    assert "the same stack trace" in comment
    assert (first(bot.store.suggestion(id)), first(bot.store.suggestions.suggestion(id))) == ([original], [])
    figures = bot.status()["duplicates"]
    assert [figures["second_looks"][name] for name in ("mrr", "spoken", "right")] == [1, 1, 1]
    assert figures["live"]["accepted"] == 0


@pytest.mark.parametrize("how", ADDITIONS)
def test_it_is_found_by_later_reports_also_after_a_restart(bot, double, how):
    id = double.file("Help", "It broke.", "ruth")
    assert bot.once()
    ADDITIONS[how](double, id)
    assert bot.once()
    double.skew += 2
    later = double.file(CRASH[0], f"{CRASH[1]}\n{TRACE}")
    assert bot.once()
    assert first(bot.store.suggestions.suggestion(later)) == [id]


def test_only_the_reporters_own_words_count_and_only_until_someone_has_triaged(bot, double):
    original, id = file_pair(bot, double)
    double.comment(id, f"Same as bug {original}:\n{TRACE}", "dev1")
    double.comment(id, "\n".join(f"> {line}" for line in TRACE.splitlines()), "ruth")
    double.attach(id, TRACE, by="dev1")
    assert bot.once()
    assert bot.store.second_looks.rankings.suggestion(id) is None
    taken = double.file("Broken", "It quit.", "ruth")
    double.assign(taken, "dev1")
    double.skew += 2
    double.comment(taken, TRACE, "ruth")
    assert bot.once()
    assert bot.store.second_looks.rankings.suggestion(taken) is None


def test_in_a_storm_the_oldest_finds_the_original_though_its_trace_comes_last(bot, double):
    original = double.file(CRASH[0], f"{CRASH[1]}\n{TRACE}")
    ids = [double.file("Help", "", f"user{n}") for n in range(8)]
    double.label(ids[0], "needs-triage")
    assert bot.once()
    for n, id in reversed(list(enumerate(ids))):
        double.skew += 2
        double.comment(id, TRACE, f"user{n}")
    assert bot.once()
    assert [first(bot.store.suggestion(id)) for id in ids] == [[original]] * 8


@pytest.mark.parametrize("double", [GitHubDouble], indirect=True)
def test_what_a_maintainer_puts_in_the_description_never_becomes_our_finding(bot, double):
    _, id = file_pair(bot, double)
    linking = double.file("Broken", "It quit.", "ruth")
    double.edit(id, body=f"It brok.\n{TRACE}", login="dev1")
    double.edit(linking, body=f"Like this: {double.upload(TRACE, 'log.txt')[1]}", login="dev1")
    assert bot.once()
    double.edit(id, body=f"It broke.\n{TRACE}", login="ruth")
    assert bot.once()
    assert (double.bot_comments(id), double.bot_comments(linking)) == ([], [])


def test_a_waiting_comment_goes_with_the_evidence_for_it(bot, double):
    bot.configure("review")
    _, id = file_pair(bot, double)
    comment = double.comment(id, TRACE, "ruth")
    assert (bot.once(), bot.state(id)) == (True, "waiting")
    double.delete_comment(id, comment)
    double.comment(id, "Gone.", "dev1")
    assert (bot.once(), bot.state(id)) == (True, "withdrawn")


def test_a_link_that_a_maintainer_made_is_not_our_finding(bot, double):
    original, id = file_pair(bot, double)
    double.comment(id, f"Probably like #{original}. Have you a trace?", "dev1")
    double.comment(id, TRACE, "ruth")
    assert bot.once()
    assert (bot.store.suggestion(id).primary("duplicates").silence, double.bot_comments(id)) == ("cited", [])


def test_an_approved_comment_that_changes_goes_back_to_review_and_a_posted_one_is_the_last(bot, double):
    bot.configure("review")
    original, _ = file_pair(bot, double)
    text = "Pivot refresh loses the slicer", "After a refresh of the pivot cache every slicer forgets its selection."
    _, id, posted = (double.file(*text, reporter) for reporter in ("rita", "ruth", "rene"))
    assert bot.once()
    bot.invoke("approve", posted)
    assert bot.once()
    bot.invoke("approve", id)
    double.comment(id, TRACE, "ruth")
    double.comment(posted, TRACE, "rene")
    assert bot.once()
    assert (bot.state(id), bot.store.actions.comment_on(id).note) == ("waiting", "redrafted")
    assert (len(double.bot_comments(posted)), first(bot.store.suggestion(posted))) == (1, [original])
    bot.invoke("approve", id)
    assert bot.once()
    assert "the same stack trace" in double.bot_comments(id)[0]


def test_a_file_or_comment_that_is_withdrawn_leaves_every_file(bot, double):
    bot.configure("review")
    id = double.file("Help", "It broke.", "ruth")
    file, comment = double.attach(id, "password=hunterzebra"), double.comment(id, "The key is quokkaquartz", "ruth")
    assert bot.once()
    assert all(word in bot.stored() for word in (b"hunterzebra", b"quokkaquartz"))
    double.hide_attachment(id, file)
    double.delete_comment(id, comment)
    double.comment(id, "Removed.", "dev1")
    assert bot.once()
    assert not any(word in bot.stored() for word in (b"hunterzebra", b"quokkaquartz"))


def test_a_report_is_read_again_only_for_its_reporters_first_comments(bot, double):
    id = double.file("Help", "It broke.", "ruth")
    notes = [f"Note {number}." for number in range(MOST_ADDITIONS + 20)]
    for batch in (notes[:70], notes[70:]):
        for note in batch:
            double.comment(id, note, "ruth")
        assert bot.once()
    texts = [event.report.added for event in bot.store.events if isinstance(event, Extended) and event.id == id]
    assert texts == ["\n\n".join(notes[: count + 1]) for count in range(MOST_ADDITIONS)]
    assert bot.store.mirror.record(id).report.added == bot.store.mirror.report_before(id, math.inf).added == texts[-1]


def test_a_replay_keeps_the_ranking_at_filing_in_its_lines(tmp_path):
    rows = synthetic_history(40)
    rows[-2] |= {"body": TRACE, "resolution": None, "closed_at": None, "duplicate_of": None}
    comments = [{"at": rows[-1]["created_at"], "author": rows[-1]["reporter"], "body": TRACE}]
    rows[-1] |= {"title": "Help", "body": "", "comments": comments}
    result = triagist("replay", write_history(tmp_path / "h.jsonl", rows), "--out", "o", cwd=tmp_path)
    assert read_lines(tmp_path / "o")[-1]["comment"] is None
    assert "1 more comment" in " ".join(result.stdout.split())
