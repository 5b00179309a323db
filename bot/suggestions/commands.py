import typer

from bot.terminal.options import ConfigFile, DatabaseFile, Id, TrackerName, open_app


def suggest(id: Id, config: ConfigFile = None, db: DatabaseFile = None, tracker: TrackerName = None) -> None:
    """Show what the bot would say on one report, and why. Posts nothing."""
    from bot.suggestions.lookup import describe_case

    typer.echo(describe_case(open_app(config, db), tracker, id))
