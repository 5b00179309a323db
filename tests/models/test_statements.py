"""These tests check what a comment is taken to say of its report."""

import pytest

from models.text.statements import statements_in


def kinds(text):
    return [each.kind for each in statements_in(text)]


@pytest.mark.parametrize(
    "text",
    [
        "Fixed in master.",
        "Thanks for the report. This looks to have been fixed on main in 9f31c0aa77.",
        "I think this was fixed by #70",
        "Should be fixed in [the next release](https://example.org/notes).",
        "It's fixed now.",
        "Fixed.",
        "This is implemented in Kiln 4.2.",
        "I've just fixed this in trunk.",
        "#70 should have fixed it.",
        "Seems to work now.",
        "Yes, works now, thanks!",
        "This is fixed in master, please reopen if it happens again.",
        "I pushed a fix to master.",
        "The fix landed in 3.0.2.",
        "I can no longer reproduce the crash.",
        "@rita this can be closed.",
    ],
)
def test_a_comment_says_that_its_report_is_fixed(text):
    assert kinds(text) == ["fixed"]


@pytest.mark.parametrize(
    "text",
    [
        "This should be fixed.",
        "It could be fixed by caching the table.",
        "This will be fixed in 4.3.",
        "This must be fixed in master before we ship.",
        "This has to be fixed in 3.0.",
        "To be fixed in 4.0.",
        "This was fixed in 0.28 and came back in 0.29.",
        "This can be closed after the manual is written.",
        "Was this fixed by #70?",
        "This is partly fixed in #70.",
        "The second half was fixed in #70.",
        "This is fixed in master, but only on Linux.",
        "This was fixed in the oven's firmware.",
        "It is fixed by setting the timer to zero.",
        "> Fixed in master.\n\nWho said so?",
        "```\nFixed in master.\n```",
        "~~Fixed in master.~~",
        "- [x] Fixed in #70",
        "Arrays have a fixed size.",
    ],
)
def test_a_comment_only_sounds_as_if_its_report_were_fixed(text):
    assert "fixed" not in kinds(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It still happens with 4.3.", ["persists"]),
        ("Nope, I just tried 2.4 and it crashes exactly as before.", ["persists"]),
        ("That didn't help.", ["persists"]),
        ("The fix doesn't work for me.", ["persists"]),
        ("It's back in 3.1.", ["persists"]),
        ("Have you seen the other kiln?", []),
        ("Could you add a couple of failing tests?", []),
        ("This is not fixed by #70.", ["persists"]),
        ("Fixed in master. The Windows build is still broken.", ["persists"]),
        ("Fixed in master. Please tell us if it still happens.", ["fixed"]),
        ("This may have been fixed by #70. Could you try again?", ["request"]),
        ("Is this still an issue?", ["request"]),
        ("Could you attach the log?", ["request"]),
        ("Which terminal do you use?", ["request"]),
        ("Should the timer keep running?", []),
        ("Could you send a pull request?", []),
        ("This is not a duplicate of #12.", ["persists"]),
    ],
)
def test_a_comment_retracts_or_asks(text, expected):
    assert kinds(text) == expected


@pytest.mark.parametrize(
    ("text", "is_hedged"),
    [
        ("Duplicate of #12", False),
        ("This is probably a dupe of bug 12.", True),
        ("Duplicate of https://github.com/kiln/kiln/issues/12?", True),
    ],
)
def test_a_comment_names_the_original(text, is_hedged):
    assert [(each.kind, each.report, each.is_hedged) for each in statements_in(text)] == [("duplicate", 12, is_hedged)]
