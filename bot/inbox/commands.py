"""The commands for triagers."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.common.errors import UserError
from bot.terminal.options import ConfigFile, DatabaseFile, Id, TrackerName, open_app, show, wording
from models.domain.reports import ReportId, possible_ids

if TYPE_CHECKING:
    from adapters.tracker import EditKind
    from bot.actions.reviewer import Reviewer
    from bot.app import Bot
    from bot.store.actions.log import Action

Ids = Annotated[list[str], typer.Argument(help="The reports' numbers")]


def act(
    id: Id,
    assign: Annotated[str | None, typer.Option(metavar="LOGIN", help="Give the report to this person")] = None,
    duplicate_of: Annotated[str | None, typer.Option(metavar="ID", help="Close it as a duplicate of this one")] = None,
    component: Annotated[
        str | None, typer.Option(metavar="NAME", help='Move it there, or to "PRODUCT :: NAME"')
    ] = None,
    label: Annotated[str | None, typer.Option(metavar="NAME", help="Add this label")] = None,
    config: ConfigFile = None,
    db: DatabaseFile = None,
    tracker: TrackerName = None,
) -> None:
    """Act on a report, as from the inbox. `triagist run` sends it once it can no longer be undone."""
    from bot.actions.reviewer import local_user

    options: dict[EditKind, str | None] = {
        "component": component,
        "label": label,
        "assign": assign,
        "duplicate": duplicate_of,
    }
    if not (wanted := {kind: value for kind, value in options.items() if value is not None}):
        raise UserError("Say what to do: --assign, --duplicate-of, --component or --label.")
    bot = open_app(config, db).one_stored(tracker)
    triager = bot.triager(local_user())
    with bot.store.database.transaction():
        actions = [triager.act(kind, _known(bot, id), value) for kind, value in wanted.items()]
    show("act.txt", actions=actions, tracker=bot.store.state, undo_seconds=triager.undo_seconds)


def undo(id: Id, config: ConfigFile = None, db: DatabaseFile = None, tracker: TrackerName = None) -> None:
    """Take back the latest decision on a report, unless it has been sent."""
    from bot.actions.reviewer import local_user
    from bot.actions.triager import TooLate

    bot = open_app(config, db).one_stored(tracker)
    triager, report = bot.triager(local_user()), _known(bot, id)
    try:
        decision, late = triager.undo(report), False
    except TooLate as error:
        decision, late = error.decision, True
    text = wording(
        "terminal/undo.txt", id=report, decision=decision, action=triager.target(report, decision), late=late
    )
    if late:
        raise UserError(text)
    typer.echo(text)


def _known(bot: "Bot", typed: str) -> ReportId:
    record = bot.store.mirror.find(typed)
    return record.report.id if record else possible_ids(typed)[0]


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
            act(reviewer, reviewer.take(possible_ids(typed)[0]))
    typer.echo(f"{done.capitalize()}: {', '.join(ids)}.")
