"""The comparison of two reports agrees with the reasons for the guess."""

import pytest

from adapters.tracker import Record
from bot.inbox.comparison import Comparison
from bot.store.files.database import Database
from bot.store.reports.mirror import Mirror
from bot.store.trackers import Trackers
from models.domain.reports import Report


@pytest.fixture
def compare(tmp_path):
    database = Database(tmp_path / "triagist.db", create=True)
    mirror = Mirror(database, Trackers(database).add("tracker", "dump", "plain", "replay"))

    def compare(ours, theirs, quoted=()):
        reports = Report(1, 0, "One", ours), Report(2, 0, "Two", theirs)
        return Comparison(mirror, *(Record(each, title=each.title) for each in reports), quoted)

    return compare


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("WARNING: Checker: data race (pid=68622)", "2025-12-02T17:57:44Z WARNING: Checker: data race (pid=2648)"),
        ("tool.errors.CompileError: src/deep/module.py", "tool.errors.CompileError: ex.py"),
        ("CompileError: a_long_module_name.py", "CompileError: another_module_name.py"),
        ("IOError: too many open files.", "IOError: too many open files. It works at home."),
        ("a.c:1: error: the pool has no free slot", "It says that the pool has no free slot."),
    ],
)
def test_an_error_is_the_same_whatever_its_prefix_numbers_and_paths(compare, ours, theirs):
    for comparison in (compare(ours, theirs), compare(theirs, ours)):
        assert (len(comparison.shared_errors), comparison.facts) == (1, [])


def test_errors_that_differ_are_told_apart_from_those_that_are_shared(compare):
    same, other = "IOError: too many open files", "KeyError: no such column name"
    comparison = compare(same, f"{other}\n{same}")
    assert (comparison.shared_errors, comparison.facts) == ([same], [("Other error", "", other)])
    path = "error: src/deep/module.py"
    assert compare(path, "error: the disk is full").facts == [("Error", path, "error: the disk is full")]


def test_the_words_that_a_reason_quotes_are_shared_if_both_reports_have_them(compare):
    comparison = compare(
        "ReceiveTimeout is ignored by a socket.", "I set receivetimeout.", ["ReceiveTimeout", "socket"]
    )
    assert comparison.shared_quotes == ["ReceiveTimeout"]
