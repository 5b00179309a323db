"""The commands that show what the bot knows."""

import json
from typing import Annotated

import typer

from bot.cli.options import ConfigFile, DatabaseFile, Id, TrackerName, open_app, show


def status(
    config: ConfigFile = None,
    db: DatabaseFile = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object")] = False,
) -> None:
    """Show the sync, the models, the outbox and the online figures."""
    from bot.reporting.status import status_of

    trackers = [status_of(bot.store) for bot in open_app(config, db).stored()]
    if as_json:
        typer.echo(json.dumps({"trackers": trackers}, indent=2))
    else:
        show("status.txt", trackers=trackers)


def suggest(id: Id, config: ConfigFile = None, db: DatabaseFile = None, tracker: TrackerName = None) -> None:
    """Show what the bot would say on one report, and why. Posts nothing."""
    from bot.cli.suggesting import describe_case

    typer.echo(describe_case(open_app(config, db), tracker, id))


def topics(
    config: ConfigFile = None,
    db: DatabaseFile = None,
    tracker: TrackerName = None,
    words: Annotated[int, typer.Option(min=1, help="How many words to show for each topic")] = 8,
) -> None:
    """List the topics of the fitted topic models, with their top words and people."""
    from bot.reporting.topics import list_topics

    bot = open_app(config, db).one_stored(tracker)
    bot.follower.catch_up()
    loop = bot.follower.loop
    show("topics.txt", models=list_topics(bot.store, loop.engine if loop else None, words))
