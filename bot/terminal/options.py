"""Several commands share these options and look-ups."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bot.common.errors import UserError, choose

if TYPE_CHECKING:
    from adapters.settings import TrackerSettings
    from bot.app import App
    from bot.config.schema import Config

ConfigFile = Annotated[Path | None, typer.Option("--config", "-c", help="The configuration [default: triagist.toml]")]
DatabaseFile = Annotated[Path | None, typer.Option("--db", help="A database to use in place of the configured one")]
TrackerName = Annotated[str | None, typer.Option("--tracker", help="Which tracker, if there are several")]
Port = Annotated[int | None, typer.Option(min=0, max=65535, help="The site's port [default: 8765]")]
Id = Annotated[str, typer.Argument(help="The report's number or key")]


def configured(path: Path | None) -> "Config":
    """Load the configuration, and raise if it names no tracker."""
    from bot.config.loading import DEFAULT_PATH, load_config

    config = load_config(path)
    if not config.trackers:
        raise UserError(
            f"{path or DEFAULT_PATH} names no tracker. Add a [[trackers]] table, or run `triagist init URL`."
        )
    return config


def _for_database(path: Path | None, database: Path) -> "Config":
    """With a database alone, every other setting is the default."""
    from bot.config.loading import load_config
    from bot.config.schema import Config

    return (load_config(path) if path else Config()).model_copy(update={"database": database, "trackers": ()})


def open_app(path: Path | None, database: Path | None = None) -> "App":
    from bot.app import App
    from bot.config.loading import load_config

    return App(_for_database(path, database) if database else load_config(path))


def choose_tracker(config: "Config", name: str | None) -> "TrackerSettings":
    trackers = {tracker.title: tracker for tracker in config.trackers}
    return trackers[choose(list(trackers), name)]


def wording(template: str, **values: Any) -> str:
    from bot.common.wording import plain_environment

    return plain_environment().get_template(template).render(values).strip("\n")


def show(template: str, **values: Any) -> None:
    typer.echo(wording(f"terminal/{template}", **values))
