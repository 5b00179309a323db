"""This module finds the text that a reader sees, which depends on the tracker's markup."""

import re
from html.entities import html5

from models.domain.reports import Markup, Report
from models.text.quotes import unescape

_FENCED = r"""
    ^[ \t]*+ (?:(?:[-*+]|\d{1,9}[.)])[ ]+)? (?P<fence>`{3,}+(?![^\n]*`)|~{3,}+) [^\n]*+
    .*? (?:\n[ \t]*+(?P=fence)[`~]*+[ \t]*+$|\Z)
"""
_CODE = rf"""
    {_FENCED}
  | ^(?:[ ]{{0,3}}>)++[ ]*+ (?P<quoted_fence>```|~~~) [^\n]*+ (?:\n[ ]{{0,3}}>(?![ >]*+(?P=quoted_fence))[^\n]*+)*+
    (?:\n[ ]{{0,3}}>[^\n]*+)?
  | (?:\A|^[ \t]*+\n) (?:(?:[ ]{{4}}|\t)[^\n]*+\n?)++
  | \\[\\`<&]
  | (?<!`)(?P<ticks>`++) [^\n]*? (?<!`)(?P=ticks)(?!`)
"""
"""Markdown shows these as they are written: fenced blocks, indented blocks, escaped characters and code spans."""
_HTML = r"""
    (?P<comment> ^[ ]{0,3}<!--(?:(?!<!--).)*?--> | <!--(?:(?!<!--|\n[ \t]*+(?:\n|```|~~~)).)*?--> )
  | </?(?P<tag>pre|a|p|br|b|i|code|details|summary|img|div|span|table|tr|td|ul|li)
    (?P<attributes>(?:\s++[A-Za-z][\w:-]*+(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))?)*+) \s*+/?>
  | (?P<entity>&\#?\w{1,32};)
"""
"""A comment that starts a line may span paragraphs. One that starts within a line must end in its paragraph."""
_FLAGS = re.VERBOSE | re.MULTILINE | re.DOTALL
_IN_MARKDOWN = re.compile(rf"{_CODE} | ^[ ]{{0,3}}<pre>(?P<preformatted>.*?)(?:</pre>|\Z) | {_HTML}", _FLAGS)
_IN_HTML = re.compile(_HTML, _FLAGS)
_QUOTATION = re.compile(rf"{_FENCED} | (?P<quotation>^[^\S\n]*+>[^\n]*+\n?)", _FLAGS)
_ADDRESS = re.compile(r"""\b(?:href|src)=["']?(https?://[^\s"']+)""")
_REPOSITORY = re.compile(r"[\w-]+/[\w.-]+")
_SEPARATORS = dict.fromkeys(("p", "br", "div", "tr", "li", "summary"), "\n") | {"td": " "}


def markup_of(report: Report, tracker_markup: str) -> Markup:
    """A history file names no markup, so a report that is filed under `owner/name` alone is taken for Markdown."""
    is_in_repository = not report.component and _REPOSITORY.fullmatch(report.product)
    return "markdown" if tracker_markup == "markdown" or is_in_repository else "plain"


def visible_text(text: str, markup: Markup) -> str:
    """Plain text is visible whole. Markdown hides HTML comments and tags, and resolves entities, except in code.

    The address of a link or an image is kept. In doubt, as after a comment that is never closed, text is kept too.
    """
    if markup == "plain" or not ("<" in text or "&" in text):
        return text
    return _IN_MARKDOWN.sub(_render_markdown, text.replace("\r\n", "\n"))


def without_quotations(text: str) -> str:
    """A line that starts with `>` is a quotation, except in a code fence, where it is a prompt or output."""
    return _QUOTATION.sub(lambda match: "" if match["quotation"] else match[0], text)


def _render_markdown(match: re.Match[str]) -> str:
    if (html := match["preformatted"]) is not None:
        return _IN_HTML.sub(_render_html, html)
    return _render_html(match)


def _render_html(match: re.Match[str]) -> str:
    if match["comment"]:
        return ""
    if match["tag"]:
        address = _ADDRESS.search(match["attributes"])
        if address and not match.string.startswith("http", match.end()):
            return f" {address[1]} "
        return _SEPARATORS.get(match["tag"], "")
    if (entity := match["entity"]) and (entity.startswith("&#") or entity[1:] in html5):
        return unescape(entity)
    return match[0]
