"""This module turns a draft into the text that is posted."""

from jinja2 import TemplateError

from adapters.kinds import dialect_of
from adapters.tracker import MARKER, Record
from bot.actions.comments.drafting import Draft, Fact, NamedCandidate
from bot.common.errors import UserError
from bot.common.wording import environment
from bot.config.schema import Comments
from models.domain.rankings import Candidate, Reason
from models.domain.reports import Person, Report
from models.tasks.registry import TASKS


class Renderer:
    def __init__(self, markup: str, settings: Comments) -> None:
        self.settings = settings
        dialect, own = dialect_of(markup)(settings.ping, settings.backlinks), environment()
        own.filters |= {"quote": dialect.quote, "link": dialect.link, "who": dialect.who}
        own.globals |= {"marker": MARKER, "contact": settings.contact}
        try:
            if settings.template:
                self._template = own.from_string(settings.template.read_text(encoding="utf-8-sig"))
            else:
                self._template = own.get_template(dialect.template)
        except (OSError, UnicodeDecodeError, TemplateError) as error:
            raise UserError(f"The comment template {settings.template} cannot be used: {error}.") from None

    def render(self, draft: Draft) -> str | None:
        """Return None if there is nothing to say."""
        if not draft:
            return None
        by_task = {task.variable or name: draft.of(name) for name, task in TASKS.items()}
        try:
            return signed(self._template.render(by_task, report=draft.record, lines=draft.lines))
        except TemplateError as error:
            raise UserError(f"The comment template {self.settings.template} failed: {error}.") from None

    def try_out(self) -> None:
        """Render a made-up comment, since a template can parse and still fail."""
        record = Record(Report(1, 0, "Title"), title="Title")
        lines = []
        for name, task in TASKS.items():
            facts = (Fact(name, Reason("copy" if task.subject == "report" else "mentioned"), record),)
            lines.append(NamedCandidate(name, Candidate(1, 0.5), facts, Person("1", "login"), record, "open", 1))
        self.render(Draft(record, tuple(lines)))


def signed(text: str) -> str:
    """Add the marker by which the bot knows its own comments, unless the text has it."""
    text = text.strip()
    return text if any(line.startswith(MARKER) for line in text.splitlines()) else f"{text}\n\n{MARKER}."
