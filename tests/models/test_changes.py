"""These tests check how changes and reports name each other."""

import pytest

from models.domain.changes import cited_changes, mentions, named_changes, names_of, reverted_by
from models.domain.events import Merged
from models.domain.reports import Report

HASH = "9f31c0aa77be01d2"
FIX = Merged(0, "70", None, "Keep the timer across a power cut", commit=HASH)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Fixes #12, #13 and #14. See #15.", {12: True, 13: True, 14: True, 15: False}),
        ("[BUG #12] Keep the timer", {12: False}),
        ("Fix for bug 12", {12: True}),
        ("Closes: https://bugs.example.org/show_bug.cgi?id=12", {12: True}),
        ("This does not fix #12, and only partly fixes #13", {12: False, 13: False}),
        ("A first step to fix GH-12", {12: False}),
        ("It doesn't close #12", {12: False}),
        ("Merged as #70, with colour &#123; and issue 1.5", {}),
    ],
)
def test_a_change_names_reports_and_says_whether_it_closes_them(text, expected):
    assert {each.report: each.closes for each in mentions(Merged(0, "70", None, text))} == expected


def test_a_reference_keeps_its_project():
    change = Merged(0, "70", None, "Sync", "closes: Other/Oven#5\nFixes https://github.com/kiln/kiln/issues/6")
    assert mentions(change) == [(5, True, "other/oven"), (6, True, "kiln/kiln")]


@pytest.mark.parametrize(
    "text",
    ["Fixed by #70", "see https://github.com/kiln/kiln/pull/70", "PR 70", f"since {HASH[:9]}.", f"/commit/{HASH}"],
)
def test_a_text_names_a_change_by_its_number_or_its_commit(text):
    assert set(named_changes(text)) & set(names_of(FIX))


@pytest.mark.parametrize("text", ["other/oven#70", f"/blob/{HASH}/timer.c", f"0x{HASH}", f"kiln-{HASH}"])
def test_an_address_or_another_projects_number_names_no_change(text):
    assert not named_changes(text)


@pytest.mark.parametrize(
    ("title", "body"),
    [
        (f'Revert "{FIX.title} (#70)"', ""),
        (f'revert: "{FIX.title}"', ""),
        ("Go back to the old timer", f"This reverts commit {HASH}."),
        ("Go back to the old timer", "Reverts kiln/kiln#70"),
        (f"Backed out changeset {HASH[:12]}", ""),
    ],
)
def test_a_revert_names_what_it_takes_back(title, body):
    assert set(reverted_by(Merged(1, "71", None, title, body))) & set(names_of(FIX))


def test_a_revert_does_not_claim_the_fix_that_it_quotes():
    assert not mentions(Merged(1, "71", None, 'Revert "Fix #12 with a timer"'))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{HASH} is the first bad commit", {HASH[:7]}),
        ("Since #70 (see also #12)", {"70"}),
        ("#70 broke it (sadly)", {"70"}),
        ("PR #12 did it", {"12"}),
        ("https://github.com/Kiln/kiln/pull/70, https://github.com/other/oven/pull/71", {"70"}),
        (f"This version is bad since {HASH}", {HASH[:7]}),
        ("#70  0x00007f in run () at timer.c:3\n#71 run (id=3) at timer.c:9\n  frame #72: run", set()),
        ("Linux 6.1 #70 SMP, #71-Ubuntu, as in comment #72", set()),
        (f"Kiln version: {HASH}", set()),
        (f"### Kiln version\r\n\r\n1.2 {HASH}", set()),
        (f"git bisect good {HASH}\n# good: [{HASH}] Mend (GH-70)", set()),
    ],
)
def test_a_report_cites_changes_but_not_by_its_frames_or_its_build(text, expected):
    assert set(cited_changes(Report(1, 0, "Timer", text, "kiln/kiln"), lambda id: id == 12)) == expected
