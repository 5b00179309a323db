"""How what people wrote is rendered."""

import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.web.prose import render_prose

PIECES = [
    *("<script>", "</script>", "<img src=x onerror=y>", "<style>", "<iframe src=//e.org>", "<form>", "<input>"),
    *("</div>", "</li>", "</article>", "<details open ontoggle=y>", '<a href="javascript:y">', "[a](javascript:y)"),
    *("![a](https://e.org/a.png)", '<div class="entry" data-key="a" id="all">', "<!--", "-->", "`", "```\n", "\n", ">"),
    *('<a href="/backlog">', "<svg><a>", "<textarea>", "&lt;", '"', "word", "\n\n", "#12", "https://e.org/?a=<b>"),
]


def shown(text, markup="markdown"):
    return html.unescape(re.sub("<[^>]*>", "", render_prose(text, markup)))


@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from(["markdown", "plain"]))
def test_nothing_runs_loads_or_leaves_its_box(pieces, markup):
    page = str(render_prose("".join(pieces), markup))
    for tag in re.findall("<[^>]*>", page):
        allowed = r'</?\w+( (href="(https://|\?id=)[^"]*"|rel="[a-z ]+"|class="(|lines|more)"))*>'
        assert re.fullmatch(allowed, tag), tag
        assert not re.match(r"</?(script|img|style|iframe|form|input|svg|textarea|article)", tag)
    assert (page.count("<div"), page.count("<details")) == (page.count("</div>"), page.count("</details>"))


def test_markdown_is_rendered_as_on_github():
    text = "## Steps\n1. Run `a<b>`\n<!-- hint -->\n\n| a |\n|---|\n| **b** |\n\n<details><summary>Log</summary>\n\nx"
    page = render_prose(text, "markdown")
    assert all(each in page for each in ("<h4>Steps", "<code>a&lt;b&gt;</code>", "<td><strong>b", "<summary>Log"))
    assert "hint" not in page


def test_links_lead_out_or_to_a_report_and_an_image_is_a_link():
    text = "Like #12, `#13` and https://e.org/a_b. See setup.py ![shot](https://e.org/a.png) [up](../x)"
    links = re.findall(r'href="([^"]*)"', render_prose(text, "markdown", "/?tracker=a&"))
    assert links == ["/?tracker=a&amp;id=12", "https://e.org/a_b", "https://e.org/a.png"]
    assert re.findall(r'href="([^"]*)"', render_prose("#3 main() as in bug 7", "plain")) == ["?id=7"]


@pytest.mark.parametrize(
    "text",
    [
        "A List<Widget> fails at <module>",
        "<stdin>:1: error",
        "An open <!-- comment",
        "[error]: timeout",
        "> " * 30 + "deep",
        "``` the first line\nthe second\n```",
        "\n".join(f"  at a.__init__(*args, b{n}*) [0x{n}]" for n in range(60)),
    ],
)
def test_markdown_loses_no_text(text):
    assert set(re.findall(r"[\w<*]+", text)) <= set(re.findall(r"[\w<*]+", shown(text)))


@given(st.lists(st.sampled_from(["at a.b(c:1)", "Plain words here.", "", "  *x* <b>", "w" * 900]), max_size=120))
def test_plain_text_is_shown_whole_and_in_order(lines):
    text = re.sub(r"<summary>.*?</summary>", "", render_prose("\n".join(lines), "plain"))
    assert html.unescape(re.sub("<[^>]*>", "", text)).split() == " ".join(lines).split()


@pytest.mark.parametrize(("markup", "form"), [("plain", "{}"), ("markdown", "{}"), ("markdown", "```\n{}\n```")])
def test_a_long_log_is_folded_and_the_words_after_it_are_not(markup, form):
    log = "\n".join(f"at frame.number{n}(x.cs:{n})" for n in range(300))
    page = str(render_prose(f"It crashes.\n\n{form.format(log)}\n\nOnly on Mondays.", markup))
    before, folded, after = re.split("</?details[^>]*>", page)
    assert ("number3(" in before, "number299(" in folded, "Only on Mondays." in after) == (True, True, True)


def test_an_attachment_is_linked_on_its_tracker():
    page = render_prose("Created attachment 32 <x>\nlog.txt", "plain", "?", "https://e.org/bz/show_bug.cgi?id=1")
    assert 'href="https://e.org/bz/attachment.cgi?id=32"' in page and "&lt;x&gt;" in page
