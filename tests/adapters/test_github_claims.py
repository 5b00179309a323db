import pytest

from adapters.github.claims import Claim, find_claim
from adapters.tracker import MARKER


@pytest.mark.parametrize(
    "text",
    [
        "Duplicate of #12",
        "Closing as a dup of #12, thanks.",
        "dupe of 12",
        "/dup #12",
        "/duplicate #12\r\nThanks for the report.",
        "/DUPE 12",
        "\\duplicate https://github.com/acme/widget/issues/12",
        "/duplicate-of #12",
        "Thanks! Looks like this one is /dup #12.",
        "Dup of issue 12.",
        "This duplicates GH-12",
        "Did you search first? **Duplicate** of: #12\r\n",
        "dup of https://github.com/Acme/Widget/issues/12#issuecomment-5",
        "Duplicate of [the export crash](https://github.com/acme/widget/issues/12)",
        "dup of acme/widget#12",
        "Looks like a dup of #12. Closing.",
        "Not a regression. Dup of #12, which is not fixed yet.",
        "> dup of #7?\n\nNo, dup of #12.",
    ],
)
def test_plain_claims_name_the_original(text):
    assert find_claim(text, "acme/widget") == Claim(12)


@pytest.mark.parametrize(
    "text",
    [
        "Not a dup of #12.",
        "I don't think this is a duplicate of #12, closing anyway",
        "dup of #12?",
        "Is this a duplicate of #12 or something new?",
        "Possible duplicate of #12",
        "Looks like a dup of #12",
        "> Duplicate of #12",
        'You wrote "dup of #12" earlier',
        "Write `Duplicate of #12` to mark it",
        "```\ndup of #12\n```",
        "    dup of #12",
        "<!-- dup of #12 -->",
        "~~dup of #12~~",
        "#9 is a duplicate of #12",
        "A duplicate of 2 other reports",
        "A duplicate of 1.5's bug",
        f"Duplicate of #12\n\n{MARKER}.",
        "See #12",
        "Type `/dup #12` to close it",
        "> /dup #12",
        "Is this /dup #12?",
        "This is not a /dup #12",
        "It fails in src/dup #12",
        "/duplex #12",
        "/duplicate is the folder that fails",
    ],
)
def test_other_mentions_claim_nothing(text):
    assert find_claim(text, "acme/widget") is None


@pytest.mark.parametrize(
    "target", ["acme/vault#12", "https://github.com/acme/vault/issues/12", "https://github.com/acme/widget/pull/12"]
)
def test_an_original_that_is_no_issue_of_ours_is_withheld(target):
    assert find_claim(f"Duplicate of {target}", "acme/widget") == Claim(None)
