"""The three figures, the forecast, the reasons for silence and the fallback, on records worked out by hand."""

import json
import re

import pytest

from bot.actions.comments.fallback import fall_back_if_wrong
from bot.config.schema import Config
from bot.quality.status import status_of
from bot.quality.summary import quality_of
from bot.store.files.database import Database
from bot.store.tracker_store import TrackerStore
from bot.store.trackers import Trackers
from bot.terminal.options import wording
from bot.web.environment import page_environment
from models.domain.reports import DAY

NOW = 1_700_000_000
STANDING = {"lacking": 0, "lacking_hits": 0, "threshold": 0.4, "ceiling": 0.7, "speak": True}
STANDINGS = {
    "assignees": STANDING | {"by_line": True, "precision": 0.5},
    "duplicates": STANDING | {"by_line": False, "precision": 0.3, "share": 0.1},
}


class Record:
    """A store whose outcomes are written directly, alike for both tasks."""

    def __init__(self, path):
        database = Database(path, create=True)
        key = Trackers(database).add("tracker", "bugzilla", "plain", "post")
        self.store, self.count = TrackerStore(database, key, "tracker", None, lambda: NOW), 0
        self.stand()

    def stand(self, **changes):
        self.store.update(standing=json.dumps({task: each | changes for task, each in STANDINGS.items()}))

    def add(self, count, age=100, right=0, lines=1, silence=None, handling="replay", tasks=STANDINGS, **columns):
        """`right` is None while the outcome is open."""
        db, at = self.store.database.db, NOW - age * DAY
        outcome = {"filed_at": at, "spoke": not silence, "lines": lines, "right_lines": right or 0, "level": 0.6}
        outcome |= {"hit": None if right is None else right > 0, "confidence": 0.5} | columns
        with self.store.database.transaction():
            for id in range(self.count, self.count + count):
                key = {"tracker": self.store.key, "report": id}
                db["suggestions"].insert(key | {"filed_at": at, "speaks": not silence, "handling": handling})
                for row in (key | {"task": task, "model": "m", "shadow": 0} for task in tasks):
                    db["outcomes"].insert(row | outcome)
                    db["rankings"].insert(row | {"version": 0, "silence": silence, "picks": "[]", "candidates": "[]"})
                if handling == "queued":
                    sent = {"queued_at": at, "sent_at": at + id}
                    db["actions"].insert(key | sent | {"kind": "comment", "state": "posted"})
        self.count += count

    def texts(self):
        """The terminal's status, and the figures of Quality and the report."""
        page = page_environment().get_template("pages/figures.html").render(quality=quality_of(self.store))
        return [" ".join(text.split()) for text in (wording("terminal/status.txt", trackers=[self.status()]), page)]

    def status(self):
        return status_of(self.store)

    def held(self):
        fall_back_if_wrong(self.store, Config())
        return self.store.state.held


@pytest.fixture
def record(tmp_path):
    return Record(tmp_path / "triagist.db")


def test_the_figures_cover_the_settled_part_of_the_last_30_percent(record):
    record.add(70, age=200, right=1)
    record.add(4, right=1, lines=2)
    record.add(4)
    record.add(12, age=60, right=1, silence="unsure")
    record.add(2, age=59, right=1, handling="dry-run")
    record.add(8, age=0, right=None, handling="dry-run")
    status = record.status()
    names = ("reports", "spoken", "share", "lines", "precision", "helped", "provisional")
    assert [status["assignees"]["comments"][name] for name in names] == [20, 8, 0.4, 1.5, 1 / 3, 0.2, False]
    assert [status["duplicates"]["comments"][name] for name in names] == [20, 8, 0.4, 1.5, 0.5, 0.2, False]
    assert status["duplicates"]["comments"]["interval"] == pytest.approx((0.215, 0.785), abs=0.001)
    assert [status["assignees"]["live_comments"][name] for name in names] == [10, 10, 1, 1, 1, 0.2, True]
    assert status["assignees"]["silence"] is None
    for text in record.texts():
        assert "On 20 reports, filed 2023-08-06 to 2023-09-15" in text
        assert "4 right and 8 wrong, too few to judge" in text
        assert "with 8 of 10 comments still open, it may end between 20% and 100%" in text
    point = "Right: 90% ± 6%, over 84 outcomes, filed 2023-04-28 to 2023-11-14 (provisional)"
    assert f"<title>{point}</title>" in record.texts()[1]
    assert f"<li>{point}</li>" in record.texts()[1]


def scored(record, *groups, task="assignees"):
    """Each group is a count and the columns of that many reports. They become the scored ones."""
    total = sum(count for count, _ in groups)
    earlier = next(count for count in range(1000) if int(0.7 * (count + total + 1)) == count)
    record.add(earlier, age=200, silence="record", tasks=[task])
    for count, columns in groups:
        record.add(count, tasks=[task], **columns)
    record.add(1, age=0, silence="unsure", right=None, tasks=[task])
    record.store.update(mode="replay")
    assert record.status()[task]["comments"]["reports"] == total


def said(right, alternative):
    return {"right": right, "alternative_hit": alternative}


def test_comments_are_compared_with_the_busiest_person_on_the_same_reports(record):
    silent, prompted = said(0, 1) | {"silence": "unsure"}, said(1, 0) | {"prompted": 1}
    scored(record, (20, said(1, 1)), (40, said(1, 0)), (10, said(0, 1)), (30, said(0, 0)), (100, silent), (9, prompted))
    other = record.status()["assignees"]["comments"]["alternative"]
    names = ("reports", "right_on_reports", "comments", "precision", "lift", "gain", "verdict")
    assert [other[name] for name in names] == [200, 130, 100, 0.3, 0.3, 0.15, "better"]
    assert other["lift_interval"] == pytest.approx((0.169, 0.419), abs=0.001)
    assert record.status()["duplicates"]["comments"]["alternative"] is None
    for text in record.texts():
        assert "naming the busiest person would have been right 30% of the time, against 60% for the bot" in text
        assert "30 points better (95% interval 17 to 42)" in text


@pytest.mark.parametrize(
    ("groups", "finding", "mode"),
    [
        ([(110, said(1, 0)), (90, said(0, 0))], "on target", "post"),
        ([(16, said(1, 0)), (16, said(0, 0))], "uncertain", "review"),
        ([(20, said(1, 0))], "too few", "review"),
        ([(6, said(1, 1)), (12, said(1, 0)), (5, said(0, 1)), (9, said(0, 0))], "too few", "review"),
        ([(50, said(0, 1) | {"silence": "unsure"})], "silent", "review"),
        ([(60, said(1, 0)), (140, said(0, 0))], "under target", "dry-run"),
        ([(110, said(1, 1)), (90, said(0, 0))], "no better", "dry-run"),
        ([(100, said(1, 1)), (8, said(1, 0)), (92, said(0, 0))], "no better", "dry-run"),
    ],
)
def test_the_mode_to_start_in_follows_from_the_intervals(record, groups, finding, mode):
    scored(record, *groups)
    assert (record.status()["assignees"]["finding"], record.status()["starting_mode"]) == (finding, mode)
    assert f"Start in {mode} mode." in record.texts()[0]


def test_a_handful_of_comments_is_counted_and_gets_no_percentage(record):
    scored(record, (1, said(0, 0)), (8, said(0, 0) | {"silence": "unsure"}))
    terminal, page = record.texts()
    assert "It got 0 right and 1 wrong, which is too few to judge" in terminal
    assert "speaks on 1 of 9 reports; 0 right and 1 wrong, too few to judge" in terminal
    assert "busiest person" not in terminal
    assert "would have been right" not in page
    assert not re.search(r"\d\.\d{3}|1 comments", terminal)
    assert "0 right and 1 wrong, too few to judge" in page
    assert not re.search(r"<strong>\d+%", page)


@pytest.mark.parametrize(("days", "rate"), [(2, []), (7, ["14.0"]), (14, ["7.0"])])
def test_a_weekly_rate_needs_a_whole_week(record, days, rate):
    record.add(7, age=days, handling="dry-run")
    record.add(7, age=0, handling="dry-run")
    assert [re.findall(r"14, or (\S+) a week", text) for text in record.texts()] == [rate, rate]


def test_comments_that_are_still_open_are_not_compared_with_the_busiest_person(record):
    record.add(2, age=1, handling="dry-run", **said(1, 0))
    record.add(40, age=1, handling="dry-run", **said(None, 0))
    assert not any("would have been right" in text for text in record.texts())


def test_the_latest_reports_are_told_apart_from_the_scored_ones(record):
    scored(record, (9, said(0, 0) | {"silence": "unsure"}))
    assert all("a different stretch from the 9 scored above" in text for text in record.texts())


def test_second_looks_are_explained_once_with_each_tasks_figures(record):
    record.add(40, reciprocal_rank=0.5)
    rows = [
        (record.store.key, id, task, rank) for id in range(40) for task, rank in zip(STANDINGS, (1, 0.25), strict=True)
    ]
    with record.store.database.transaction():
        record.store.database.write_many(
            """insert into second_looks (tracker, report, task, reciprocal_rank, position, filed_at, said)
               values (?, ?, ?, ?, 1, 0, '[]')""",
            rows,
        )
    for text in record.texts():
        assert text.count("40 reports were ranked again") == 1
        assert "For assignees, MRR@10 went from 0.500 to 1.000" in text
        assert "For duplicates, MRR@10 went from 0.500 to 0.250" in text


def test_it_says_when_one_person_takes_most_reports(record):
    scored(record, (60, said(0, 1) | {"silence": "unsure"}), (40, said(0, 0) | {"silence": "unsure"}))
    for text in record.texts():
        assert "One person takes most reports here (60%)" in text
    record.store.update(mode="post")
    assert all("One person takes most" in text for text in record.texts())
    record.stand(lacking=5)
    assert not any("One person takes most" in text for text in record.texts())


def test_the_mrr_of_the_last_30_percent_counts_final_answers_however_recent(record):
    record.add(140, age=200, reciprocal_rank=0)
    record.add(20, reciprocal_rank=1, provisional=0)
    record.add(10, reciprocal_rank=0, provisional=1)
    record.add(10, reciprocal_rank=0, prompted=1)
    record.add(20, age=0, reciprocal_rank=0.5, provisional=0)
    for text in record.texts():
        assert "on the last 30%: 0.750 ± 0.078 over 40 reports" in text


def test_the_forecast_keeps_to_the_limit_and_skips_what_has_no_level(record):
    record.add(290, age=200, level=None)
    record.add(5, right=1, level=0.8)
    record.add(35, silence="unsure", level=0.2)
    record.add(60, silence="share", level=None)
    record.add(1, age=0)
    tasks = quality_of(record.store).tasks
    for task, share in (("assignees", 0.4), ("duplicates", 0.1)):
        rows = {
            each.target: (each.share, each.tally.precision, each.has_enough_outcomes) for each in tasks[task].forecast
        }
        assert (rows[0.2], rows[0.8]) == ((share, 0.125, True), (0.05, 1, False))


@pytest.mark.parametrize(
    ("standing", "said"),
    [
        ({"lacking": 12, "lacking_hits": 3}, ["needs 12 more month-old reports", "and 3 more of its guesses to prove"]),
        ({"lacking_hits": 5}, ["needs 5 more", "No one here is assigned", "No report here is marked as a duplicate"]),
        ({}, ["does not reach the target", "precision = 0.2 under [assignees] it would have spoken on 25% of"]),
        ({"speak": False, "precision": 0.2}, ["speak = true under [duplicates] it would have spoken on 10% of"]),
    ],
)
def test_a_silent_bot_says_why_and_what_would_change_that(record, standing, said):
    record.add(30, silence="assigned", level=None)
    record.add(10, silence="unsure", level=0.25)
    record.stand(threshold=None, **standing)
    for text in record.texts():
        assert [each for each in said if each not in text] == []
        assert ("On 30, the report was filed with an assignee." in text) == standing.get("speak", True)


def test_the_fallback_counts_names_for_people_and_comments_for_duplicates(record):
    record.add(100, age=1, right=1, lines=5, handling="queued", tasks=["duplicates"])
    assert record.held() is None
    record.add(100, age=1, right=1, lines=3, handling="queued", tasks=["assignees"])
    assert record.held() == "at most 100 of 300 lines in a row on assignees were right, against a target of 50%."


def test_misses_that_are_known_early_do_not_trip_it_but_those_that_stay_do(record):
    for _ in range(30):
        record.add(1, age=1, handling="queued")
        record.add(1, age=1, right=None, handling="queued")
    assert record.held() is None
    record.add(20, age=31, handling="queued")
    assert "0 of 20" in record.held()


@pytest.mark.parametrize("columns", [{"confidence": None, "level": 1}, {"level": None}], ids=["copies", "last release"])
def test_comments_that_the_target_did_not_let_through_do_not_trip_it(record, columns):
    record.add(100, age=1, handling="queued", **columns)
    assert record.held() is None
