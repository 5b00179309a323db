"""Each `triagist` command imports what it needs only when it runs, so that `--help` is instant."""

import gc
import os
import sqlite3
import sys
import traceback
from typing import Annotated

import typer

from adapters.tracker import TrackerError
from bot.backlog.commands import backlog
from bot.cli.operating import backup, forget, pause, resume
from bot.cli.running import demo, review, run
from bot.common.errors import Stopped, UserError
from bot.common.logs import redact, start_logging
from bot.dumps.commands import convert, seed
from bot.evaluation.commands import evaluate, topics
from bot.inbox.commands import ActCommand, act, approve, inbox, reject, undo
from bot.quality.commands import status
from bot.replay.commands import replay
from bot.setup.commands import check, init
from bot.suggestions.commands import suggest

app = typer.Typer(
    help="Suggests assignees, duplicates, components and labels for new Bugzilla and GitHub reports.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(demo, init, check, run, replay, review, inbox, approve, reject, act, undo, backlog, suggest, status, topics),
    *(convert, seed, evaluate, pause, resume, forget, backup),
):
    app.command(cls=ActCommand if command is act else None)(command)


def _tell_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"triagist {version('triagist')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[bool, typer.Option("--version", callback=_tell_version, help="Show the version")] = False,
) -> None:
    pass


def main() -> None:
    """A user's mistake is one line; only a bug gets a traceback, and neither shows a key."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # This fixes the order of sums, and is faster on small matrices.
    gc.set_threshold(10_000)  # The default of 700 objects costs a replay 3% of its time.
    start_logging()
    try:
        app()
    except Stopped:
        sys.exit(1)
    except (UserError, TrackerError) as error:
        sys.exit(redact(f"triagist: {error}"))
    except OSError as error:
        sys.exit(redact(f"triagist: {error.filename}: {error.strerror}." if error.filename else f"triagist: {error}."))
    except sqlite3.OperationalError as error:
        sys.exit(f"triagist: the database cannot be used: {error}.")
    except Exception:
        sys.exit(redact(traceback.format_exc()))
