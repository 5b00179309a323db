import pytest

from models.text.spam import is_spam


@pytest.mark.parametrize(
    ("title", "body", "expected"),
    [
        ("Router tech support 1 888 555 0142", "", True),
        ("A.c.m.e h.e.l.p.l.i.n.e +1(888)555~0142", "", True),
        ("Watch Example Wars online free", "http://example.org/1 http://example.org/2", True),
        ("Phone number field rejects 1-888-555-0142", "The form calls it invalid.", False),
        ("Crash at 2020-01-02 10:11:12 in the support library", "", False),
        ("Overflow parsing 12345678901", "Expected 12345678901.", False),
        ("Customer support page is blank", "Nothing loads.", False),
    ],
)
def test_spam_is_told_from_reports_that_resemble_it(title, body, expected):
    assert is_spam(title, body) == expected
