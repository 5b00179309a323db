"""The commands for reviewers."""

import signal
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import (
    ConfigFile,
    DatabaseFile,
    Port,
    TrackerName,
    configured,
    configured_or_database,
    open_desk,
    open_desks,
)
from models.reports import spellings

if TYPE_CHECKING:
    from bot.review.reviewer import Reviewer
    from bot.store.outbox import Letter

Ids = Annotated[list[str], typer.Argument(help="The reports' numbers")]


def review(config: ConfigFile = None, db: DatabaseFile = None, port: Port = None) -> None:
    """Serve the review site alone. Approved comments go out when `triagist run` next runs."""
    from bot.site.server import serving
    from bot.site.view import View

    settings, stop = configured_or_database(config, db), threading.Event()
    if port is not None:
        settings = settings.model_copy(update={"site": settings.site.model_copy(update={"port": port})})
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    with serving(View.of_desks(settings, open_desks(settings))):
        while not stop.wait(0.5):
            pass


def approve(ids: Ids, config: ConfigFile = None, tracker: TrackerName = None) -> None:
    """Let waiting comments be posted. `triagist suggest ID` shows one."""
    _decide(ids, config, tracker, "approved", lambda reviewer, letter: reviewer.approve(letter))


def reject(
    ids: Ids,
    reason: Annotated[str, typer.Option(help="Why, for the log")] = "",
    config: ConfigFile = None,
    tracker: TrackerName = None,
) -> None:
    """Keep waiting comments from ever being posted."""
    _decide(ids, config, tracker, "rejected", lambda reviewer, letter: reviewer.reject(letter, reason))


def _decide(
    ids: list[str], config: Path | None, tracker: str | None, done: str, act: "Callable[[Reviewer, Letter], None]"
) -> None:
    """All of them or none."""
    from bot.review.reviewer import Reviewer, local_user

    desk = open_desk(configured(config), tracker)
    reviewer = Reviewer(desk, local_user())
    with desk.store.transaction():
        for typed in dict.fromkeys(ids):
            act(reviewer, reviewer.take(spellings(typed)[0]))
    typer.echo(f"{done.capitalize()}: {', '.join(ids)}.")
