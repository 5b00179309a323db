"""The commands that act on a bot, whether or not it is running."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import ConfigFile, Id, TrackerName, configured, open_desk, open_desks
from bot.errors import UserError
from models.reports import spellings


def pause(config: ConfigFile = None, tracker: TrackerName = None) -> None:
    """Stop posting at once. Polling goes on, and comments wait in the outbox."""
    for desk in open_desks(configured(config), tracker):
        desk.update(paused=True)
        typer.echo(f"{desk.name}: posting is paused. `triagist resume` starts it again.")


def resume(config: ConfigFile = None, tracker: TrackerName = None) -> None:
    """Post again after a pause or a fall back to review, and try a tracker that refused the bot again."""
    from bot.daemon.backoff import AFTER_REFUSAL
    from bot.store.holds import Holds

    for desk in open_desks(configured(config), tracker):
        state = desk.state
        Holds(desk.store).shorten(AFTER_REFUSAL)
        desk.update(paused=False, held=None, trusted_at=desk.now() if state.held else state.trusted_at)
        typer.echo(f"{desk.name}: in {state.mode} mode.")


def forget(
    id: Id,
    config: ConfigFile = None,
    tracker: TrackerName = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let the report be read again when it next changes")] = False,
) -> None:
    """Purge a report at once, and keep it out even if the tracker shows it."""
    from bot.store.cache import CacheFile, cache_path
    from bot.store.desk import Desk

    found, ids = open_desk(configured(config), tracker), spellings(id)
    desk = Desk(found.store, found.key, CacheFile(cache_path(found.store.path)))
    for each in ids:
        desk.mirror.set_forgotten(each, not undo)
    if undo:
        typer.echo(f"Report {id} will be read again when it next changes.")
    elif desk.purge(ids):
        desk.rewrite(at_once=True)
        typer.echo(f"Report {id} is purged and will stay out.")
    else:
        typer.echo(f"Report {id} was not stored, and will stay out. Check the number if you expected it.")


def backup(file: Annotated[Path, typer.Argument(help="Where the copy goes")], config: ConfigFile = None) -> None:
    """Copy the database safely, even while the bot runs."""
    from bot.scratch import replacing
    from bot.store.database import Store

    database = configured(config).database
    store, ours = Store(database), [f"{database.resolve()}{end}" for end in ("", "-wal", "-shm", ".cache", ".lock")]
    if str(file.resolve()) in ours or (file.exists() and not file.is_file()):
        raise UserError(f"{file} is a folder or one of the bot's own files. Name another file.")
    if file.exists() and file.stat().st_size:
        Store(file).close()  # only an earlier backup is replaced
    with replacing(file) as scratch:
        store.copy_to(scratch)
    typer.echo(f"{database} is copied to {file}.")
