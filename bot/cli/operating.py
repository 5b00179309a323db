"""These commands work whether or not the daemon is running."""

import re
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.common.errors import UserError
from bot.terminal.options import ConfigFile, Id, TrackerName, configured, open_app

if TYPE_CHECKING:
    from bot.app import Bot

DAEMON_SECONDS = 30
READER_SECONDS = 5


def pause(config: ConfigFile = None, tracker: TrackerName = None) -> None:
    """Stop comments and actions at once. Polling goes on, and comments wait in the outbox."""
    for store in (bot.store for bot in open_app(config).stored(tracker)):
        store.update(paused=True)
        typer.echo(f"{store.name}: posting is paused. `triagist resume` starts it again.")


def resume(config: ConfigFile = None, tracker: TrackerName = None) -> None:
    """Post again after a pause or a fall back to review, and try a tracker that refused the bot again."""
    from bot.sync.backoff import AFTER_REFUSAL

    app = open_app(config)
    app.waits.shorten(AFTER_REFUSAL)
    for store in (bot.store for bot in app.stored(tracker)):
        state = store.state
        if any(problem.kind in ("key", "refused") for problem in store.problems.all()):
            typer.echo(
                f"{store.name} has been refusing the bot, and will be tried again within {AFTER_REFUSAL} seconds."
            )
        store.update(paused=False, held=None, trusted_at=store.now() if state.held else state.trusted_at)
        typer.echo(f"{store.name}: in {state.mode} mode.")


def forget(
    id: Id,
    config: ConfigFile = None,
    tracker: TrackerName = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let the report be read again when it next changes")] = False,
) -> None:
    """Purge a report at once, and keep it out even if the tracker shows it."""
    bot = open_app(config).one_stored(tracker)
    store, ids = bot.store, bot.store.mirror.possible_ids(id)
    for each in ids:
        store.mirror.set_forgotten(each, not undo)
    if undo:
        typer.echo(f"Report {id} will be read again when it next changes.")
    elif store.purge(ids):
        _finish_erasing(bot)
        _purge_checkpoint(bot)
        typer.echo(f"Report {id} is purged and will stay out.")
    else:
        typer.echo(f"Report {id} was not stored, and will stay out. Check the number if you expected it.")


def _finish_erasing(bot: "Bot") -> None:
    deadline = time.monotonic() + READER_SECONDS
    while not bot.store.eraser.finish_erasing(at_once=True):
        if time.monotonic() > deadline:
            typer.echo("The database is in use, perhaps by a backup. `triagist run` erases the last copies afterwards.")
            return
        time.sleep(0.2)


def _purge_checkpoint(bot: "Bot") -> None:
    """A running daemon purges its own checkpoint within seconds, unless it is busy learning."""
    from bot.store.files.locks import Busy, exclusively
    from bot.store.trackers import Trackers
    from bot.triage.checkpoints import delete_strays

    try:
        with exclusively(bot.config.database):
            delete_strays(bot.config.database, [state.key for state in Trackers(bot.store.database).all()])
            bot.triage.catch_up()
    except Busy:
        end, position = time.monotonic() + DAEMON_SECONDS, len(bot.store.events)
        while bot.store.state.saved_through < position:
            if time.monotonic() > end:
                typer.echo("The daemon is busy. It takes the report out of its checkpoint when it has caught up.")
                return
            time.sleep(0.1)


def backup(file: Annotated[Path, typer.Argument(help="Where the copy goes")], config: ConfigFile = None) -> None:
    """Copy the database safely, even while the bot runs."""
    from bot.common.scratch import replacing
    from bot.store.files.database import Database

    database = Database(configured(config).database, upgrade=False)
    suffixes = r"(-wal|-shm|-writing|-rewriting|\.lock|\.waits|\.cache.*|\.checkpoint-.*)?"
    ours = re.escape(str(database.path.resolve())) + suffixes
    if re.fullmatch(ours, str(file.resolve())) or (file.exists() and not file.is_file()):
        raise UserError(f"{file} is a folder or one of the bot's own files. Name another file.")
    if file.exists() and file.stat().st_size:
        Database(file, upgrade=False).close()  # This raises unless the file is an earlier backup.
    with replacing(file) as scratch:
        database.copy_to(scratch)
    typer.echo(f"{database.path} is copied to {file}.")
