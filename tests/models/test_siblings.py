import pytest

from models.domain.reports import Report
from models.tasks.duplicates.siblings import are_siblings


def pair(first, second, reporters):
    return [Report(1, 0, *text, reporter=reporter) for text, reporter in zip((first, second), reporters, strict=True)]


@pytest.mark.parametrize(
    ("title", "body", "fillings"),
    [
        ("Update libfoo to {}", "Upstream has released {}. Please rebuild the package against it.", ("2.4.1", "2.5.0")),
        ("Release checklist for {}", "Tag, build the wheels, sign them, upload and announce {}.", ("Oak", "Pine")),
        ("Translate the manual into {}", "We need a {} speaker to go through all the chapters.", ("Czech", "Korean")),
        (
            "Port the exporter to {}",
            "The build has no target for {} yet, and the tests have no runner.",
            ("arm64", "riscv64"),
        ),
        ("Audit for {}", "Check pinned packages for advisories, bump the lockfile, note licences.", ("May", "June")),
        ("Nightly digest", "Runner figures for day {} on fast, slow and shared build hosts alike.", ("3", "10")),
        ("{0}Pool loses jobs", "{0}Two workers can take one connection when the pool is resized.", ("", "Backport: ")),
        ("Split the parser ({})", "Move more of the grammar out of the driver, as planned.", ("step 1", "step 2")),
        (
            "{}Avoid a race in the pool",
            "Two workers can take one connection when the pool is resized.",
            ("", "[4.2] "),
        ),
        (
            "Wöchentlicher Bericht {}",
            "Hier stehen die offenen Punkte der Woche für das ganze Team.",
            ("KW 11", "KW 12"),
        ),
        (
            "Dead link",
            "The checker found a dead link on {} and asks for it to be mended.",
            ("https://example.org/a", "https://example.org/b"),
        ),
    ],
)
def test_one_pattern_filled_in_two_ways_makes_siblings(title, body, fillings):
    one, other = pair(*((title.format(each), body.format(each)) for each in fillings), ("rita", "ruth"))
    assert are_siblings(one, other)
    assert are_siblings(other, one)


@pytest.mark.parametrize("fillings", [("", " [BUG]"), (" [BUG]", " [URGENT]"), (" in 3.5.1", " in 3.5.2")])
def test_one_fault_with_another_tag_or_version_is_no_sibling(fillings):
    body = "Choose Export with a pie chart open on a wide sheet, and the whole window goes away at once."
    assert not are_siblings(*pair(*((f"Export crashes{each}", body) for each in fillings), ("rita", "ruth")))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            (
                "Export crashes in 4.1",
                "I chose Export from the menu with a chart open, and the whole window went away.",
            ),
            ("Export crashes in 4.2", "Saving as PDF kills the program whenever my sheet contains any pie diagram."),
        ),
        (
            ("Export crashes", "Choose Export with a chart open, and the whole window goes away at once."),
            ("Export crashes again", "Choose Export with a chart open, and the whole window goes away at once."),
        ),
        (
            ("Blank preview", "It looks like this: ![shot](https://example.org/assets/1.png)"),
            ("Blank preview", "It looks like this: ![shot](https://example.org/assets/2.png)"),
        ),
    ],
)
def test_two_accounts_of_one_fault_are_no_siblings(first, second):
    assert not are_siblings(*pair(first, second, ("rita", "ruth")))
