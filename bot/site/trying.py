"""Suggestions for a text that is not a report yet: as a page, and as JSON for a filing form."""

from typing import Any

from flask import Blueprint, Response, abort, jsonify, request
from pydantic import AliasChoices, BaseModel, Field, ValidationError
from werkzeug.exceptions import ServiceUnavailable

from adapters.tracker import Record
from bot.cases import Case
from bot.comments.drafting import mentioned_by
from bot.comments.rendering import plain_environment
from bot.site.publicity import Unchecked
from bot.site.rendering import render
from bot.site.view import section
from bot.store.trackers import REPLAY
from models.rankings import Candidate
from models.reports import Report

pages = Blueprint("trying", __name__)

NOT_READY = "The bot is still reading the tracker's history. Try again in a minute."
UNCHECKED = "The tracker cannot be asked just now whether the matching reports are still public. Try again later."


class Text(BaseModel):
    title: str = Field(default="", max_length=1000)
    body: str = Field(default="", validation_alias=AliasChoices("body", "description"))
    product: str = ""
    component: str = ""


@pages.route("/try", methods=["GET", "POST"])
def show() -> str:
    here, text = section(), _read(request.form.to_dict())
    here.adviser.prepare()
    asked = bool((text.title + text.body).strip())
    try:
        case, problem = _advise(text) if asked else None, None
    except ServiceUnavailable as error:
        case, problem = None, error.description
    components = sorted({component for _, component in here.desk.mirror.recent_places() if component})
    return render("try", text=text, case=case, problem=problem, components=components)


@pages.route("/api/suggest", methods=["GET", "POST"])
def suggest() -> Response:
    text = _read(request.get_json() if request.method == "POST" else request.args.to_dict())
    if not (text.title + text.body).strip():
        abort(400, "Give a title or a body.")
    case = _advise(text)
    wording: Any = plain_environment().get_template("reasons.txt").module
    people = [
        {"login": named.person.login, **_weigh(named.candidate, case.assignees.shown)}
        | {"reason": wording.for_person(named.grounds[0], case.record) if named.grounds else None}
        for named in case.people
        if named.candidate.passed_over in (None, "unlikely")
    ]
    reports = [
        {"id": named.candidate.key, "title": named.record.title, "url": named.record.url, "state": named.state}
        | _weigh(named.candidate, case.duplicates.shown)
        | {"reason": wording.for_report(named.grounds[0], named) if named.grounds else None}
        for named in case.reports
    ]
    return jsonify(assignees=people, duplicates=reports, comment=case.comment)


def _read(fields: Any) -> Text:
    try:
        return Text.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        abort(400, f"{''.join(map(str, problem['loc'])) or 'The request'}: {problem['msg']}.")


def _advise(text: Text) -> Case:
    """A replay is asked as of its last report. The product, if not given, is the component's latest."""
    here = section()
    mirror = here.desk.mirror
    now = max((mirror.filing_time(1) or 0) + 1, 0 if here.desk.state.mode == REPLAY else here.desk.now())
    places = [place for place in mirror.recent_places() if text.component.casefold() in ("", place[1].casefold())]
    product = text.product or (places[0][0] if places and (text.component or len({p for p, _ in places}) == 1) else "")
    component = places[0][1] if places and text.component else text.component
    report = Report("", now, text.title, text.body, product, component)
    if (suggestion := here.adviser.advise(report)) is None:
        raise ServiceUnavailable(NOT_READY, retry_after=30)
    try:
        withheld = here.publicity.withheld(mentioned_by(suggestion)) if here.publicity else frozenset()
    except Unchecked as error:
        raise ServiceUnavailable(str(error) or UNCHECKED, retry_after=30) from None
    return Case(here.desk, here.renderer, Record(report, title=text.title), suggestion, withheld)


def _weigh(candidate: Candidate, shown: tuple[Candidate, ...]) -> dict[str, Any]:
    return {"probability": candidate.probability, "shown": candidate in shown}
