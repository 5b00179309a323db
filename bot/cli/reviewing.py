"""The commands for reviewers."""

import signal
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import ConfigFile, DatabaseFile, Port, TrackerName, open_app
from models.domain.reports import spellings

if TYPE_CHECKING:
    from bot.actions.reviewer import Reviewer
    from bot.store.actions import Action

Ids = Annotated[list[str], typer.Argument(help="The reports' numbers")]


def review(config: ConfigFile = None, db: DatabaseFile = None, port: Port = None) -> None:
    """Serve the inbox and the rest of the site alone. Decisions go out when `triagist run` next runs."""
    from bot.site.server import serving
    from bot.site.view import Section, View

    app = open_app(config, db)
    site = app.config.site if port is None else app.config.site.model_copy(update={"port": port})
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: app.stop.set())
    with serving(View(site, [Section(bot) for bot in app.stored()])):
        while not app.stop.wait(0.5):
            pass


def approve(ids: Ids, config: ConfigFile = None, tracker: TrackerName = None) -> None:
    """Let waiting comments be posted. `triagist suggest ID` shows one."""
    _decide(ids, config, tracker, "approved", lambda reviewer, action: reviewer.approve(action))


def reject(
    ids: Ids,
    reason: Annotated[str, typer.Option(help="Why, for the log")] = "",
    config: ConfigFile = None,
    tracker: TrackerName = None,
) -> None:
    """Keep waiting comments from ever being posted."""
    _decide(ids, config, tracker, "rejected", lambda reviewer, action: reviewer.reject(action, reason))


def _decide(
    ids: list[str], config: Path | None, tracker: str | None, done: str, act: "Callable[[Reviewer, Action], None]"
) -> None:
    """All of them or none."""
    from bot.actions.reviewer import local_user

    reviewer = open_app(config).one_stored(tracker).triager(local_user())
    with reviewer.store.database.transaction():
        for typed in dict.fromkeys(ids):
            act(reviewer, reviewer.take(spellings(typed)[0]))
    typer.echo(f"{done.capitalize()}: {', '.join(ids)}.")
