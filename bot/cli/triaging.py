"""The commands for triagers."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.checking import checked
from bot.cli.options import ConfigFile, DatabaseFile, Id, TrackerName, open_app, show, wording
from bot.common.errors import UserError
from models.domain.reports import ReportId, spellings

if TYPE_CHECKING:
    from adapters.tracker import EditKind
    from bot.app import Bot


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


def backlog(
    csv: Annotated[Path | None, typer.Option(help="Write the whole list here; - for standard output")] = None,
    limit: Annotated[int, typer.Option(min=1, help="How many rows of the table to print")] = 50,
    again: Annotated[bool, typer.Option("--again", help="Rank anew, however lately that was done")] = False,
    config: ConfigFile = None,
    db: DatabaseFile = None,
    tracker: TrackerName = None,
) -> None:
    """Rank the open reports: likely duplicates, likely fixed already, and unowned with a clear owner. Posts nothing."""
    from bot.common.progress import progress
    from bot.common.scratch import protect, replacing
    from bot.config.loading import DEFAULT_PATH
    from bot.reporting.backlog import CSV_HEADER, as_csv, leads, standing
    from bot.triage.backlog import rank_backlog
    from models.domain.reports import DAY

    bot = open_app(config, db).one_stored(tracker)
    protect([config or DEFAULT_PATH, bot.config.database], {"--csv": csv})
    store, roster = bot.store, bot.roster()
    if store.state.ranked_from is None:
        raise UserError("The first sync is still under way. Try again when it has ended.")
    if again or abs(store.now() - (store.state.backlog_asked_at or -math.inf)) > DAY:
        store.update(backlog_asked_at=store.now())
    if store.backlog.progress(store.state.backlog_asked_at or 0)[1]:
        bot.follower.catch_up()
        with progress(f"Ranking the backlog of {store.name}") as update:
            for count, share in enumerate(rank_backlog(store, roster, bot.follower.consult), 1):
                update(count, share)
    findings = standing(store, roster)
    ranked = store.backlog.progress(store.state.backlog_asked_at or 0)[0]

    def render() -> tuple[str, str]:
        found = list(leads(store, findings if csv else findings[:limit]))
        table = wording("terminal/backlog.txt", leads=found[:limit], count=len(findings), ranked=ranked, csv=csv)
        return table, CSV_HEADER + "".join(as_csv(found if csv else ()))

    table, sheet = checked(bot, render)
    if csv == Path("-"):
        typer.echo(sheet, nl=False)
        return
    if csv:
        with replacing(csv) as scratch:
            scratch.write_text(sheet, encoding="utf-8", newline="")
    typer.echo(table)


def _known(bot: "Bot", typed: str) -> ReportId:
    record = bot.store.mirror.find(typed)
    return record.report.id if record else spellings(typed)[0]
