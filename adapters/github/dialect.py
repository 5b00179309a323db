"""A comment on GitHub notifies no one and leaves no backlink, unless the user asks."""

from urllib.parse import urlsplit

from adapters.quoting import Dialect
from adapters.tracker import Record
from models.domain.reports import Person


class Markdown(Dialect):
    markup = "markdown"
    template = "comments/markdown.md"

    def quote(self, text: str) -> str:
        """Return a code span, which only a backtick could end."""
        return f"`{super().quote(text) or ' '}`"

    def link(self, record: Record) -> str:
        """Only github.com has an address that leaves no backlink; elsewhere the number stands alone."""
        id, url = record.report.id, urlsplit(record.url)
        if self.backlinks:
            return f"#{id}"
        return f"[issue {id}](https://redirect.github.com{url.path})" if url.hostname == "github.com" else f"issue {id}"

    def who(self, person: Person) -> str:
        return f"@{person.login}" if self.ping else self.quote(person.login)
