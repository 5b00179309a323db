import json
from dataclasses import asdict
from typing import Annotated

import typer

from bot.terminal.options import ConfigFile, DatabaseFile, open_app, show


def status(
    config: ConfigFile = None,
    db: DatabaseFile = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object")] = False,
    answers: Annotated[bool, typer.Option("--answers", help="Add how soon the team answers, by month")] = False,
) -> None:
    """Show the sync, the models, the outbox and the online figures."""
    from bot.quality.answers import answers_of
    from bot.quality.status import status_of

    trackers = [
        status_of(bot.store) | ({"answers": asdict(answers_of(bot.store, bot.roster()))} if answers else {})
        for bot in open_app(config, db).stored()
    ]
    if as_json:
        typer.echo(json.dumps({"trackers": trackers}, indent=2))
    else:
        show("status.txt", trackers=trackers)
