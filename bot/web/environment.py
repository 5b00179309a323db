"""Every HTML page uses this Jinja environment, which escapes everything."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache

from jinja2 import Environment
from markupsafe import Markup

from bot.actions.comments.drafting import state_of
from bot.common.wording import environment
from bot.store.files.codec import storable
from bot.store.tracker_store import TrackerStore
from bot.web.view import section
from models.domain.changes import link_to
from models.domain.reports import ReportId


def isolated(
    store: TrackerStore, id: ReportId, caller: Callable[[], str], row: bool = False, whole: bool = False
) -> str:
    """Render a `call` block about one report. If that fails, a notice takes its place.

    A block that shows the `whole` report clears an earlier failure to show it.
    """
    with store.problems.isolating(id, "shown"):
        text = caller()
        if whole:
            store.problems.note_shown(id)
        return text
    notice = Markup('<p class="notice bad">Report {} cannot be shown. The log says why.</p>').format(id)
    return Markup('<tr><td colspan="9">{}</td></tr>').format(notice) if row else notice


@cache
def page_environment() -> Environment:
    pages = environment(autoescape=True, finalize=_encodable)
    pages.filters |= {
        "figure": lambda value: "–" if value is None else f"{value:.2f}",
        "moment": lambda seconds: f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC",
        "state": state_of,
        "link_to": link_to,
        "login": lambda key: section().store.mirror.login_of(key),
    }
    pages.tests["address"] = lambda url: url.startswith(("https://", "http://"))
    return pages


def _encodable(value: object) -> object:
    """Half a surrogate pair, which JSON can spell, would make the whole page fail as it is sent."""
    return type(value)(storable(value)) if isinstance(value, str) and not value.isascii() else value
