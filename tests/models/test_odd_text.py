"""No text makes a reader raise, and none keeps it busy."""

import sys
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from adapters.github.claims import Claim, find_claim
from adapters.github.dialect import Markdown
from adapters.quoting import JOINER, LONGEST, Dialect, one_line
from models.domain.reports import Report
from models.papers.titles.texts import Texts
from models.papers.topics.documents import LONGEST_WORD, paper_words
from models.text import additions
from models.text.boilerplate import Boilerplate
from models.text.clues import error_key, find_clues, frame_in
from models.text.quotes import unescape
from models.text.reading import read
from models.text.words import spellings, tokens

PIECES = [
    *'`~ \t\r\n[](){}<>.:;#@&*-_/\\"“aA1\0\ud800\udfff٣²ﷺ中\u0301\u0f73\u2028\u2060',
    *("<!--", "-->", "<a ", "<pre>", "&#", "&#x", "&amp;", "0x", "a.", "a-", "::", "https://", "[a](https://"),
    *('File "', "at ", "a.b(0x", "Error: ", "bug ", "dup of ", "dup of #", "\u0301\u0316"),
]
RUNS = st.builds(str.__mul__, st.sampled_from(PIECES), st.sampled_from([1, 1, 1, 2, 3, 70, 5000]))
ODD = st.lists(RUNS | st.text(st.characters(exclude_categories=()), max_size=5), max_size=8).map("".join)
MANY = 1_000_000
"""A reader that is quadratic in this does not finish."""


@given(ODD, ODD)
@example("", "&#" + "1" * 5000)
@example("\ud800", "&#xD800; &#0; &#x110000; &#" + "٣" * 5000)
def test_any_report_can_be_read(title, body):
    report = Report(1, 0, title, body)
    reading = read(report, Boilerplate())
    assert len(reading.gist) <= 1500
    assert all(len(bag.terms) == len(bag.weights) for bag in reading.bags.values())
    assert all(len(word.encode()) <= 4 * LONGEST_WORD for word in paper_words(report))
    assert all(word.encode() for word in [*Texts().put(0, report), *spellings(title).values()])
    assert len(additions.excerpt(report.body)) <= additions.LONGEST + 1


@given(ODD)
def test_any_text_is_quoted_as_one_short_line(text):
    quoted = Markdown().quote(text)
    assert len(quoted.splitlines()) == 1 and quoted.count("`") == 2 and b"\0" not in quoted.encode()
    assert Dialect().quote(text).replace(JOINER, "") == one_line(text).replace("`", "'")
    assert len(one_line(text)) <= LONGEST


@given(ODD, ODD)
@example("", "1" * 5000)
def test_any_comment_claims_a_small_number_or_nothing(before, after):
    claim = find_claim(f"{before} dup of #{after}", "acme/widget")
    assert claim is None or claim.original is None or claim.original < 10**9


def test_character_references():
    assert unescape("&lt;&#65;&#x42;&amp;lt; &#1114112;") == "<AB&lt; \ufffd"


@pytest.mark.parametrize(("start", "run"), [("", "."), ("", "a."), ('File "', "a"), ("a.b(0x", "1")])
def test_an_enormous_line_is_no_frame(start, run):
    assert frame_in(start + run * MANY) is None


def test_enormous_runs_are_read():
    assert find_clues([], ["a-" * (MANY // 10) + " main.py"], []).names == ("main.py",)
    assert error_key("a" * MANY + " /tmp/x 12") == "a" * MANY
    assert tokens("before " + "\u0f73" * MANY + " after") == ["before", "after"]
    assert find_claim("[a](https://" * (MANY // 10) + "\nDup of #7", "acme/widget") == Claim(7)


def test_every_pile_of_combining_characters_is_broken_up(monkeypatch):
    normalise, seen = unicodedata.normalize, []
    everything = map(chr, range(sys.maxunicode + 1))
    combining = [each for each in everything if unicodedata.combining(normalise("NFKD", each)[0])]
    monkeypatch.setattr(unicodedata, "normalize", lambda form, text: seen.append(text) or text)
    tokens("".join(combining))
    assert max(map(len, seen[0].split(" "))) == 30
