"""A comment on GitHub notifies no one and leaves no backlink, unless the user asks."""

import re
from urllib.parse import urlsplit

from adapters.quoting import JOINER, Dialect
from adapters.tracker import Record
from models.domain.reports import Person

_CODE_OR_NOTICE = re.compile(r"(?P<code>```.*?```|`[^`\n]*`)|(?<![\w/])@(?=\w)|duplicat(?=e of)", re.I | re.S)


class Markdown(Dialect):
    markup = "markdown"
    template = "comments/markdown.md"

    def quote(self, text: str) -> str:
        """Return a code span, which only a backtick could end."""
        return f"`{super().quote(text) or ' '}`"

    def block_quote(self, text: str) -> str:
        """A quoted mention must not notify that person again, nor a quoted "Duplicate of" mark a duplicate."""
        return super().block_quote(_CODE_OR_NOTICE.sub(lambda found: found["code"] or found[0] + JOINER, text))

    def link(self, record: Record) -> str:
        """Only github.com has an address that leaves no backlink; elsewhere the number stands alone."""
        id, url = record.report.id, urlsplit(record.url)
        if self.backlinks:
            return f"#{id}"
        return f"[issue {id}](https://redirect.github.com{url.path})" if url.hostname == "github.com" else f"issue {id}"

    def who(self, person: Person) -> str:
        return f"@{person.login}" if self.ping else self.quote(person.login)
