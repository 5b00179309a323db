"""This module renders what people wrote, in Markdown or plain text, as HTML that runs and loads nothing.

Long logs are folded, and nothing that the tracker would show is left out. An image becomes a link to it.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any
from urllib.parse import urljoin

import nh3
from linkify_it import LinkifyIt
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from bot.store.files.codec import storable
from models.text.reading import is_prose

LOG_SHOWN, LEAST_FOLDED = 8, 6
"""A log shows its first 8 lines. The rest is folded, unless it is fewer than 6 lines."""
PROSE_SHOWN = 40
LINE_WIDTH = 120
"""A longer line counts as several."""
LONGEST_MARKDOWN = 70_000
"""A longer text, which GitHub does not accept, is shown as plain text."""

_TAGS = {
    *("a", "b", "blockquote", "br", "code", "dd", "del", "details", "div", "dl", "dt", "em", "hr", "i", "ins", "kbd"),
    *("li", "ol", "p", "pre", "s", "samp", "span", "strong", "sub", "summary", "sup", "tt", "ul"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "table", "tbody", "td", "th", "thead", "tr"),
}
_HTML = re.compile(
    rf"""(?P<kept> <!--(?:(?!<!--).)*?--> | </?(?:{"|".join(_TAGS)})(?:\s[^<>]*)?/?> )
       | <img\s[^<>]*?\bsrc=["']?(?P<image>https?://[^\s"'<>]+)[^<>]*>
       | <""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_HEADING = re.compile(r"<(/?)h[1-6]>")
_REPORT = re.compile(r"(?<![\w/&])(?:#|[Bb]ug #?)(\d{1,9})\b")
_ATTACHMENT = re.compile(r"(?<=^Created )(?:an )?attachment \(?(?:id=)?(\d+)\)?")
_OUR_REPORT = re.compile(r"\?id=\d+")
_LINKS = LinkifyIt(options={"fuzzy_link": False, "fuzzy_email": False})


@lru_cache(512)
def render_prose(text: str, markup: str, inbox: str = "?", page: str = "") -> Markup:
    """Link a report's number to `inbox`, which ends in `?` or `&`. Relative links start from the tracker's `page`."""

    def resolve(url: str) -> str | None:
        if _OUR_REPORT.fullmatch(url):
            return inbox + url[1:]
        return urljoin(page, url) if page.startswith(("https://", "http://")) else None

    text = storable(text).replace("\r\n", "\n")
    tokens = _MARKDOWN.parse(text) if markup == "markdown" and len(text) <= LONGEST_MARKDOWN else None
    if tokens is None or any(each.level >= _MARKDOWN.options["maxNesting"] - 1 for each in tokens):
        html = _render_plain(text)  # The parser skips whatever is nested deeper than its limit.
    else:
        html = _MARKDOWN.renderer.render(list(_with_logs_as_code(tokens)), _MARKDOWN.options, {})
    clean = nh3.clean(
        html,
        tags=_TAGS,
        attributes={"a": {"href"}, "ol": {"start"}},
        allowed_classes={"div": {"lines"}, "details": {"more"}},
        url_schemes={"http", "https", "mailto"},
        url_relative=resolve,
    )
    return Markup(_HEADING.sub(r"<\1h4>", clean))


def _render_plain(text: str) -> str:
    """A single line of prose amid a log, such as an error's message, is part of that log."""
    lines = text.strip("\n").split("\n")
    logs = [not is_prose(line[:300]) for line in lines]
    in_log = [any(logs[max(row - 2, 0) : row + 1]) and any(logs[row : row + 3]) for row in range(len(lines))]
    runs = [(is_log, [lines[row] for row in rows]) for is_log, rows in groupby(range(len(lines)), in_log.__getitem__)]
    parts, room = [], PROSE_SHOWN
    for place, (is_log, run) in enumerate(runs):
        if room <= 0 or (not is_log and _height(run) > room):
            parts.append(_fold([line for _, later in runs[place:] for line in later], max(room, 0), _as_text))
            break
        parts.append(_fold(run, LOG_SHOWN if is_log else room, _as_text))
        room -= min(_height(run), LOG_SHOWN if is_log else room)
    return "".join(parts)


def _height(lines: Sequence[str]) -> int:
    return sum(1 + len(line) // LINE_WIDTH for line in lines)


def _fold(lines: Sequence[str], most: int, render: Callable[[Sequence[str]], str]) -> str:
    """Render about `most` lines, and the others in a fold."""
    if _height(lines) < most + LEAST_FOLDED:
        return render(lines)
    shown = next(count for count in range(most, -1, -1) if _height(lines[:count]) <= most)
    count = len(lines) - shown
    summary = f"{count:,} more lines" if count > 1 else "One long line"
    head = render(lines[:shown]) if shown else ""
    return f'{head}<details class="more"><summary>{summary}</summary>{render(lines[shown:])}</details>'


def _as_text(lines: Sequence[str]) -> str:
    return '<div class="lines">{}\n</div>'.format("\n".join(map(_with_links, lines)))


def _as_code(lines: Sequence[str]) -> str:
    return "<pre><code>{}</code></pre>".format(escape("\n".join(lines)))


def _with_links(line: str) -> str:
    """In plain text `#3` is more often a stack frame than a report, so only `bug 3` is linked."""
    if found := _ATTACHMENT.search(line):
        file = _link(f"attachment.cgi?id={found[1]}", found[0])
        return f"{line[: found.start()]}{file}{escape(line[found.end() :])}"
    parts, end = [], 0
    for link in (_LINKS.match(line) if "://" in line and len(line) < 2000 else None) or ():
        parts += [_link_reports(line[end : link.index], "#"), _link(link.url, line[link.index : link.last_index])]
        end = link.last_index
    return "".join([*parts, _link_reports(line[end:], "#")])


def _link_reports(text: str, unless: str | tuple[()] = ()) -> str:
    """Escape the text, and link each report's number that does not start with `unless`."""
    return _REPORT.sub(
        lambda found: found[0] if found[0].startswith(unless) else _link(f"?id={found[1]}", found[0]), str(escape(text))
    )


def _link(address: str, text: str) -> str:
    return f'<a href="{escape(address)}">{escape(text)}</a>'


def _with_logs_as_code(tokens: Sequence[Token]) -> Iterator[Token]:
    """A long paragraph that is mostly not prose is a log that was pasted without a code fence."""
    for token in tokens:
        lines = token.content.split("\n") if token.type == "inline" else ()
        is_log = _height(lines) >= LOG_SHOWN + LEAST_FOLDED and 2 * sum(is_prose(e[:300]) for e in lines) < len(lines)
        yield Token("code_block", "code", 0, content=token.content) if is_log else token


def _render_code(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    """Only the first word after a fence names a language, but people also start their text there."""
    token = tokens[index]
    start = [token.info] if len(token.info.split()) > 1 else []
    return _fold([*start, *token.content.rstrip("\n").split("\n")], 2 * LOG_SHOWN, _as_code)


def _render_html(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    """A tag that is not allowed, such as the `<T>` of a type, is shown as text."""
    return _HTML.sub(
        lambda found: found["kept"] or (f'<a href="{found["image"]}">[image]</a>' if found["image"] else "&lt;"),
        tokens[index].content,
    )


def _render_image(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    token = tokens[index]
    return _link(str(token.attrs["src"]), f"[image: {token.content}]" if token.content else "[image]")


def _render_text(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    is_in_link = index and tokens[index - 1].type == "link_open"
    return str(escape(tokens[index].content)) if is_in_link else _link_reports(tokens[index].content)


def _render_definition(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    """A log's line, such as `[error]: timeout`, can look like the definition of a link, which is never shown."""
    parts = tokens[index].meta
    return _as_text([f"[{parts['label']}]: {parts['url']} {parts['title']}".rstrip()])


_MARKDOWN = MarkdownIt("gfm-like", {"breaks": True, "inline_definitions": True})
_MARKDOWN.linkify = _LINKS
for _name, _rule in {
    **dict.fromkeys(("fence", "code_block"), _render_code),
    **dict.fromkeys(("html_block", "html_inline"), _render_html),
    "image": _render_image,
    "text": _render_text,
    "definition": _render_definition,
}.items():
    _MARKDOWN.add_render_rule(_name, _rule)
