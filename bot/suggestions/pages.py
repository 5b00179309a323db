"""These routes rank a text that is not a report yet, for a page or as JSON for a filing form."""

from collections.abc import Iterator
from typing import Any

from flask import Blueprint, Response, abort, jsonify, request
from pydantic import AliasChoices, BaseModel, Field, ValidationError
from werkzeug.exceptions import ServiceUnavailable

from adapters.tracker import Record
from bot.common.wording import plain_environment
from bot.store.rankings.table import cited_in
from bot.suggestions.case import Case
from bot.sync.visibility import FOR_THE_API, Unchecked
from bot.web.rendering import render
from bot.web.view import section
from models.domain.reports import Report
from models.tasks.registry import TASKS

pages = Blueprint("trying", __name__)

NOT_READY = "The bot is still reading the tracker's history. Try again in a minute."
UNCHECKED = "The tracker cannot be asked just now whether the matching reports are still public. Try again later."


class Text(BaseModel):
    title: str = Field(default="", max_length=1000)
    body: str = Field(default="", validation_alias=AliasChoices("body", "description"))
    product: str = ""
    component: str = ""
    labels: str | list[str] = ""
    """A form or a query separates them with commas."""


@pages.route("/try", methods=["GET", "POST"])
def show() -> str:
    here, text = section(), _read(request.form.to_dict())
    here.prepare()
    asked = bool((text.title + text.body).strip())
    try:
        case, problem = _advise(text) if asked else None, None
    except ServiceUnavailable as error:
        case, problem = None, error.description
    components = sorted({component for _, component in here.store.mirror.recent_places() if component})
    return render("try", text=text, case=case, problem=problem, components=components)


@pages.route("/api/suggest", methods=["GET", "POST"])
def suggest() -> Response:
    text = _read(request.get_json() if request.method == "POST" else request.args.to_dict())
    if not (text.title + text.body).strip():
        abort(400, "Give a title or a body.")
    case = _advise(text)
    lists = {task: list(_describe(case, task)) if task in case.rankings else [] for task in TASKS}
    return jsonify(**lists, comment=case.comment)


def _describe(case: Case, task: str) -> Iterator[dict[str, Any]]:
    wording: Any = plain_environment().globals["wording"]
    for named in case.candidates(task):
        candidate, record, facts = named.candidate, named.record, named.in_public().facts
        if not named.person or candidate.passed_over in (None, "unlikely"):
            yield {
                **TASKS[task].describe(named.label),
                **({"title": record.title, "url": record.url, "state": named.state} if record else {}),
                "probability": candidate.probability,
                "shown": candidate in case.rankings[task].shown,
                "reason": wording(task).reason(facts[0], case.record, named) if facts else None,
            }


def _read(fields: Any) -> Text:
    try:
        return Text.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        abort(400, f"{''.join(map(str, problem['loc'])) or 'The request'}: {problem['msg']}.")


def _advise(text: Text) -> Case:
    """A replay is asked as of its last report. The product, if not given, is the component's latest."""
    here = section()
    mirror = here.store.mirror
    places = [place for place in mirror.recent_places() if text.component.casefold() in ("", place[1].casefold())]
    product = text.product or (places[0][0] if places and (text.component or len({p for p, _ in places}) == 1) else "")
    component = places[0][1] if places and text.component else text.component
    typed = text.labels.split(",") if isinstance(text.labels, str) else text.labels
    labels = tuple(filter(None, map(str.strip, typed)))
    report = Report("", here.store.today(), text.title, text.body, product, component, labels)
    if (suggestion := here.consult(report)) is None:
        raise ServiceUnavailable(NOT_READY, retry_after=30)
    try:
        withheld = frozenset(here.bot.visibility.find_hidden(cited_in(suggestion), FOR_THE_API))
    except Unchecked as error:
        raise ServiceUnavailable(str(error) or UNCHECKED, retry_after=30) from None
    record = Record(report, title=text.title, component=component, labels=labels)
    return Case(here.store, here.renderer, record, suggestion, withheld, here.bot.roster())
