"""The models read what a reader of the tracker sees."""

import pytest

from models.domain.events import Attached, Commented
from models.domain.reports import Report
from models.text.additions import added_text, as_logged
from models.text.markup import markup_of, visible_text
from models.text.quotes import fold, quotable

MANY = 200_000
"""A reader that is quadratic in this does not finish."""


def test_plain_text_is_visible_whole():
    text = "<!-- a note -->\n<pre><b>a &lt; b</b></pre>"
    assert visible_text(text, "plain") == text


@pytest.mark.parametrize(
    "text",
    [
        "```xml\n<!-- a note -->\n\n<div>&amp;</div>\n```",
        "~~~\n```\n<!-- a note -->\n~~~",
        "````\n```\n<!-- a note -->\n```\n````",
        "1. Run this:\n   ```\n   <!-- a note -->\n   ```",
        "- ```\n  <!-- a note -->\n  ```",
        "> ```\n> <!-- a note -->\n> ```",
        "```\nThe fence is never closed.\n<!-- a note -->",
        "Try this:\n\n    <!-- a note -->\n\n\t<br>",
        "Both `<!--` and ``-->`` break `<div>`.",
        "An escaped \\<!-- is text -->",
        "<!-- The comment is never closed.\n\nIt crashes.",
        "It stops at <!-- in a file.\n\nOpen --> Save",
        "It stops at <!-- in a file.\n```\nOpen --> Save\n```",
        "if i <b && c > d, see <a.out> or List<Item>",
        "?a=1&copy=2&notes;",
    ],
)
def test_markdown_shows_code_and_what_only_looks_like_html(text):
    assert visible_text(text, "markdown") == text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<!-- Describe it.\r\n\r\n```\r\nexample\r\n```\r\n-->\r\nIt crashes.", "It crashes."),
        ("<!-- Use ``` or ` for code -->\nIt crashes. <!-- Say\nwhen. -->", "It crashes."),
        ("```\r\ncode\r\n```\r\n<!-- Describe it. -->", "``` code ```"),
        ("> ```\n> code\n> ```\n<!-- Describe it. -->", "> ``` > code > ```"),
        ("```code``` <!-- Describe it. -->", "```code```"),
        ("<details open><summary>Log</summary>one<br/>two</details>", "Log one two"),
        ("<table><tr><td>one</td><td>t<b>w</b>o</td></tr></table>", "one two"),
        ("<pre>`a &lt; b`\n\n    &quot;c&#34;</pre>", '`a < b` "c"'),
        ("&lt;!-- text --&gt; &lt;b&gt;", "<!-- text --> <b>"),
        ('See <img width=9 src="https://example.org/a.png">', "See https://example.org/a.png"),
        ('<a href="https://example.org">https://example.org</a>', "https://example.org"),
    ],
)
def test_markdown_hides_comments_and_tags(text, words):
    assert visible_text(text, "markdown").split() == words.split()


@pytest.mark.parametrize(
    "run",
    ["<!--", "\n<!--", "`", "` ``", "\n```", "~", "\n", " ", "\n>", "> ", "<a b", '<a b="', "<a ", "\n<pre>", "&a"],
)
def test_an_enormous_run_is_read(run):
    assert visible_text(f"It & {run * MANY} ends", "markdown").endswith("ends")


@pytest.mark.parametrize(
    ("product", "component", "tracker", "markup"),
    [
        ("", "", "markdown", "markdown"),
        ("acme/widget", "", "plain", "markdown"),
        ("Input/Output", "General", "plain", "plain"),
        ("", "", "plain", "plain"),
    ],
)
def test_the_markup_is_the_trackers_or_that_of_a_repository(product, component, tracker, markup):
    assert markup_of(Report(1, 0, "", "", product, component), tracker) == markup


def test_each_comment_is_rendered_alone_and_a_file_is_plain_text():
    texts = ["<!-- one", "two --> <!-- hidden -->"]
    changes = [*(Commented(0, 1, "rita", text) for text in texts), Attached(0, 1, "rita", "7", "<!-- three -->")]
    assert added_text(changes, "markdown").split() == ["<!--", "one", "two", "-->", "<!--", "three", "-->"]


def test_a_prompt_in_a_code_fence_is_no_quotation():
    own = "```\n> npm run build\n>>> import widget\n```\nIt fails."
    comment = Commented(0, 1, "rita", f"> Try this:\r\n> ```\r\n{own}\n > Thanks")
    assert as_logged(comment, Report(1, 0, "", reporter="rita")).text == own


def test_an_entity_can_be_quoted_as_written_or_resolved():
    assert all(fold(quote) in quotable("", "Error: a &lt; b") for quote in ("a &lt; b", "a < b"))
