"""The Jinja environment of every HTML page. Everything is escaped."""

from datetime import UTC, datetime
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.comments.drafting import state_of
from bot.comments.rendering import plain_filters


@cache
def page_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("templates", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= plain_filters() | {
        "count": "{:,}".format,
        "percent": lambda share: "–" if share is None else f"{share:.0%}",
        "figure": lambda value: "–" if value is None else f"{value:.2f}",
        "day": lambda seconds: f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d}",
        "moment": lambda seconds: f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC",
        "state": state_of,
    }
    environment.tests["address"] = lambda url: url.startswith(("https://", "http://"))
    return environment
