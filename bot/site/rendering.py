"""A page with what its frame needs."""

from functools import partial
from typing import Any

from flask import g, request, url_for

from bot.pages import isolated, page_environment
from bot.site.view import section, view
from bot.status import notices_of


def address(endpoint: str, **values: Any) -> str:
    """Of one of our pages, for the same tracker."""
    values = {"tracker": request.args.get("tracker")} | values
    return url_for(endpoint, **{name: value for name, value in values.items() if value != ""})


def render(page: str, /, **values: Any) -> str:
    here = section()
    frame = {
        "address": address,
        "static": lambda name: url_for("static", filename=name),
        "here": request.blueprint,
        "token": g.token,
        "user": g.user,
        "trackers": list(view().sections),
        "tracker": here.desk.state,
        "outbox": here.desk.outbox.counts(),
        "notices": notices_of(here.desk),
        "isolated": partial(isolated, here.desk),
        "alone": here.worker is None,
    }
    return page_environment().get_template(f"pages/{page}.html").render(frame | values)
