import pytest

from models.text.spam import is_spam


@pytest.mark.parametrize(
    ("title", "body", "expected"),
    [
        ("Router tech support 1 888 555 0142", "", True),
        ("A.c.m.e h.e.l.p.l.i.n.e +1(888)555~0142", "", True),
        ("Watch Example Wars online free", "http://example.org/1 http://example.org/2", True),
        ("Refund desk {{1_833_555_0166}}", "", True),
        ("Activation 18005550133", "", True),
        ("Offline fix 8OO-555-O177", "", True),
        ("Change of flight +44 20 7946 0018", "", True),
        ("Wallet recovery helpline", "Ring our toll free line, 1 (877) 555 0199.", True),
        ("Printer trouble? Call 212 555 0188", "", True),
        ("Thumbnails blur at 320/640/1280", "", False),
        ("Ports 443 587 8080 are refused", "", False),
        ("Layout breaks at widths 800, 960, 1200", "", False),
        ("Parser rejects +2147483648", "", False),
        ("Phone number field rejects brackets", "The form calls them invalid.", False),
        ("Version 4.200.100.1234 cannot reach 192.168.100.200:8080", "", False),
        ("Crash at 2020-01-02 10:11:12 in the support library", "", False),
        ("Overflow parsing 12345678901", "Expected 12345678901.", False),
        ("Customer support page is blank", "Nothing loads.", False),
    ],
)
def test_spam_is_told_from_reports_that_resemble_it(title, body, expected):
    assert is_spam(title, body) == expected
