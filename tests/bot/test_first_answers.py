"""How soon the team answers, as `status` and Quality show it."""

import json
from datetime import UTC, datetime

from adapters.tracker import Record
from bot.config.schema import People
from bot.quality.answers import Month, answers_of
from bot.store.files.database import Database
from bot.store.tracker_store import TrackerStore
from bot.store.trackers import Trackers
from bot.triage.roster import Roster
from bot.web.environment import page_environment
from models.domain.events import TRIAGER, Commented, Labelled, Resolved
from models.domain.reports import HOUR, Person, Report
from tests.harness import triagist


def test_the_unanswered_count_as_slowest_and_only_a_members_comment_answers(tmp_path):
    database = Database(tmp_path / "triagist.db", create=True)
    store = TrackerStore(database, Trackers(database).add("tracker", "dump", "plain", "replay"), "tracker", None, float)

    def file(month, *comments, reporter="rita", year=2024, closed=False):
        at, id = datetime(year, month, 28, tzinfo=UTC).timestamp(), len(store.mirror) + 1
        changes = [Labelled(at, id, "bug", by="mia"), *(Commented(at + h * HOUR, id, by, "Hm.") for h, by in comments)]
        changes += [Resolved(at + 999 * HOUR, id, "other", by="mia")] * closed
        report = Report(id, at, "Title", reporter=reporter)
        with database.transaction():
            store.mirror.save(Record(report, tuple(changes), people=(Person("mia", "mia"),), members=("mia",)))

    def answers():
        return answers_of(store, Roster(store, People()))

    file(1, year=2020)
    file(1, reporter="mia", year=2020)
    assert answers().months == []
    for month in range(1, 11):
        file(month, (1, "mia"), year=2023)
    file(1, (1, "mia"), (9, "mia"))
    file(1, (2, TRIAGER), closed=True)
    file(1, (1, None), (2, "rita"), (3, "sam"), (200, "mia"))
    file(1, (1, None), (2, "sam"))
    file(1, closed=True)
    file(1, reporter="mia")
    file(1, reporter="release[bot]")
    for comments in ([(1, "mia")], [], []):
        file(2, *comments)
    found = answers()
    assert found.months[:2] == [Month("2024-02", 3, 1, None, 2, 0), Month("2024-01", 5, 3, 200 * HOUR, 1, 1)]
    assert (len(found.months), found.earlier_unanswered) == (12, 1)
    page = page_environment().get_template("pages/answers.html").render(answers=found)
    for text in (page, triagist("status", "--answers", "--db", tmp_path / "triagist.db").stdout):
        assert "most have no answer" in text and "8.3 days" in text
    [status] = json.loads(triagist("status", "--answers", "--json", "--db", tmp_path / "triagist.db").stdout)[
        "trackers"
    ]
    assert status["answers"]["months"][0]["open_unanswered"] == 2
