"""A purge that falls into any stage, from reading a report to sending a comment, leaves nothing of the report."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from bot.store.rankings.table import cited_in
from tests.doubles.bugzilla import BugzillaDouble
from tests.harness import TRACE, Bot, synthetic_history

SECRET = "Zanzibar token forgery", f"Replay the quixotic nonce twice over.\n{TRACE}"
REPEAT = "Crash at night", f"It stopped.\n{TRACE}"
STAGES = {
    "reading": lambda jobs: (jobs.store, "save_page"),
    "sealing": lambda jobs: (jobs.store, "end_scan"),
    "ranking": lambda jobs: (jobs.triage.loop, "run"),
    "caching": lambda jobs: (jobs.triage.embedder, "flush"),
    "logging": lambda jobs: (jobs.triage, "_log"),
    "judging": lambda jobs: (jobs.triage, "_judge"),
    "saving": lambda jobs: (jobs.triage, "_save"),
    "rechecking": lambda jobs: (jobs.client.tracker, "fetch"),
    "drafted": lambda jobs: (jobs.client.tracker, "find_comment"),
    "sending": lambda jobs: (jobs.client, "write"),
}


@pytest.mark.parametrize("stage", STAGES)
def test_a_purge_in_any_stage_leaves_nothing(stage, tmp_path):
    with BugzillaDouble() as double:
        double.load(synthetic_history(12))
        bot = Bot(tmp_path, double, base={})
        daemon = bot.daemon()
        assert daemon.run_once()
        secret, repeat = double.file(*SECRET), double.file(*REPEAT, reporter="ruth")
        owner, name = STAGES[stage](jobs := daemon.jobs[0])
        step, purged = getattr(owner, name), []

        def purge():
            double.hide(secret)
            purged.extend(bot.store.purge([secret]))

        def purge_first(*arguments, **options):
            if not purged and not jobs.store.database.connection.in_transaction:
                ThreadPoolExecutor(1).submit(purge).result()
            elif not purged and stage in ("reading", "sealing"):
                jobs.store.save(record for page in arguments[:1] if stage == "reading" for record in page.records)
                double.hide(secret)
                purged.extend(jobs.store.purge([secret]))
            return step(*arguments, **options)

        setattr(owner, name, purge_first)
        assert daemon.run_once()
        comments = double.bot_comments(repeat)

    store = bot.store
    assert purged == [secret]
    assert not any(word in bot.stored() for word in (b"anzibar", b"quixotic"))
    assert secret not in cited_in(store.suggestion(repeat))
    assert store.database.rows("select * from storms where ? in (report, original)", secret) == []
    with closing(sqlite3.connect(tmp_path / "triagist.db.cache")) as cache:
        assert {id for (id,) in cache.execute("select report from vectors")} & {secret, repeat} == {repeat}
    assert len(comments) == (stage == "sending")


def test_words_that_are_edited_out_during_the_ranking_are_not_quoted_afterwards(tmp_path):
    with BugzillaDouble() as double:
        double.load(synthetic_history(12))
        daemon = (bot := Bot(tmp_path, double, base={}, mode="review")).daemon()
        assert daemon.run_once()
        error = "Error: could not sign in with the password hunter2quux on the archive server"
        ids = [double.file(title, error, reporter=title[:4]) for title in ("Login fails", "Signing in is broken")]
        jobs = daemon.jobs[0]
        flush = jobs.triage.embedder.flush

        def edit_first(*arguments, **options):
            for id in ids:
                double.edit(id, body="I could not sign in.")
            jobs.store.save(jobs.client.tracker.fetch(ids).values())
            flush(*arguments, **options)

        jobs.triage.embedder.flush = edit_first
        assert daemon.run_once()
    assert b"hunter2quux" not in bot.stored()
