import json
from typing import Annotated

import typer

from bot.terminal.options import ConfigFile, DatabaseFile, open_app, show


def status(
    config: ConfigFile = None,
    db: DatabaseFile = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object")] = False,
) -> None:
    """Show the sync, the models, the outbox and the online figures."""
    from bot.quality.status import status_of

    trackers = [status_of(bot.store) for bot in open_app(config, db).stored()]
    if as_json:
        typer.echo(json.dumps({"trackers": trackers}, indent=2))
    else:
        show("status.txt", trackers=trackers)
