"""A draft as the text that is posted."""

from collections.abc import Callable
from functools import partial
from urllib.parse import urlsplit

from jinja2 import Environment, PackageLoader, StrictUndefined, TemplateError

from adapters.tracker import MARKER, Markup, Record
from bot.comments.drafting import Draft
from bot.comments.quoting import one_line, quote
from bot.config.schema import Comments
from bot.errors import UserError
from models.reports import Person

TEMPLATES = {"plain": "comments/plain.txt", "markdown": "comments/markdown.md"}


def text_environment() -> Environment:
    """For comments and terminal output. Nothing is escaped unless the template asks."""
    loader = PackageLoader("templates", ".")
    return Environment(loader=loader, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


def plain_filters() -> dict[str, Callable[..., str]]:
    """`quote` and `link` for text that is read but never posted."""
    return {"quote": one_line, "link": lambda record: f"report {one_line(str(record.report.id))}"}


def plain_environment() -> Environment:
    environment = text_environment()
    environment.filters |= plain_filters()
    return environment


class Renderer:
    def __init__(self, markup: Markup, settings: Comments) -> None:
        self.markup = markup
        self.settings = settings
        environment = text_environment()
        environment.filters |= {"quote": partial(quote, markup=markup), "link": self._link, "who": self._who}
        environment.globals |= {"marker": MARKER, "contact": settings.contact}
        try:
            self._template = (
                environment.from_string(settings.template.read_text(encoding="utf-8-sig"))
                if settings.template
                else environment.get_template(TEMPLATES[markup])
            )
        except (OSError, UnicodeDecodeError, TemplateError) as error:
            raise UserError(f"The comment template {settings.template} cannot be used: {error}.") from None

    def render(self, draft: Draft) -> str | None:
        """None if there is nothing to say."""
        if not draft:
            return None
        try:
            return signed(self._template.render(report=draft.record, duplicates=draft.duplicates, people=draft.people))
        except TemplateError as error:
            raise UserError(f"The comment template {self.settings.template} failed: {error}.") from None

    def _link(self, record: Record) -> str:
        """Only github.com has an address that leaves no backlink; elsewhere the number stands alone."""
        id = record.report.id
        if self.markup == "plain":
            return f"bug {id}" if isinstance(id, int) else quote(id, self.markup)
        if self.settings.backlinks:
            return f"#{id}"
        url = urlsplit(record.url)
        return f"[issue {id}](https://redirect.github.com{url.path})" if url.hostname == "github.com" else f"issue {id}"

    def _who(self, person: Person) -> str:
        if self.markup == "markdown":
            return f"@{person.login}" if self.settings.ping else quote(person.login, self.markup)
        return quote(person.name or person.login.partition("@")[0], self.markup)


def signed(text: str) -> str:
    """With the marker by which the bot knows its own comments, whoever wrote the rest."""
    text = text.strip()
    return text if any(line.startswith(MARKER) for line in text.splitlines()) else f"{text}\n\n{MARKER}."
