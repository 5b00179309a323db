"""This module renders pages and parts of pages."""

import json
from functools import cache, partial
from typing import Any
from urllib.parse import urlencode

from flask import g, request, url_for

from bot.actions.decided import describe
from bot.actions.kinds import offered_kinds, permissions
from bot.store.notices import notices_of
from bot.web.environment import isolated, page_environment
from bot.web.prose import render_prose
from bot.web.view import section, view


def address(endpoint: str, **values: Any) -> str:
    """Return the address of one of our pages, for the same tracker."""
    values = {"tracker": request.args.get("tracker")} | values
    given = {name: value for name, value in values.items() if value not in ("", None)}
    query = urlencode(given, True, errors="replace")
    return _path(request.script_root, endpoint) + f"?{query}" * bool(query)


@cache
def _path(root: str, endpoint: str) -> str:
    """This is cached, since a page has hundreds of links."""
    return url_for(endpoint)


def render_part(part: str, /, **values: Any) -> str:
    here, inbox = section(), address("inbox.show")
    inbox += "&" if "?" in inbox else "?"
    common = {
        "address": address,
        "token": g.token,
        "unchecked": g.get("unchecked"),
        "tracker": here.store.state,
        "allowed": here.bot.allowed,
        "kinds": offered_kinds(),
        "permissions": permissions(),
        "describe": describe,
        "isolated": partial(isolated, here.store),
        "prose": lambda text, record: render_prose(text, record.report.markup, inbox, record.url),
        "today": here.store.today(),
        "pack": lambda *values: json.dumps(values),
    }
    return page_environment().get_template(f"pages/{part}.html").render(common | values)


def render(page: str, /, **values: Any) -> str:
    here = section()
    frame = {
        "static": lambda name: url_for("static", filename=name),
        "here": request.blueprint,
        "user": g.user,
        "trackers": [each.store.name for each in view().sections],
        "outbox": here.store.actions.counts(),
        "notices": notices_of(here.store, on_page=True),
        "alone": here.stalled is None,
    }
    return render_part(page, **frame | values)
