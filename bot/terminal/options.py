"""Several commands share these options and look-ups."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from bot.common.errors import UserError, choose

if TYPE_CHECKING:
    from adapters.settings import TrackerSettings
    from bot.app import App, Bot
    from bot.config.schema import Config

Result = TypeVar("Result")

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


def open_app(path: Path | None, database: Path | None = None) -> "App":
    """With a database alone, every other setting is the default."""
    from bot.app import App
    from bot.config.loading import load_config
    from bot.config.schema import Config

    config = Config() if database and not path else load_config(path)
    return App(config.model_copy(update={"database": database, "trackers": ()}) if database else config)


def choose_tracker(config: "Config", name: str | None) -> "TrackerSettings":
    trackers = {tracker.title: tracker for tracker in config.trackers}
    return trackers[choose(list(trackers), name)]


def wording(template: str, **values: Any) -> str:
    from bot.common.wording import plain_environment

    return plain_environment().get_template(template).render(values).strip("\n")


def show(template: str, **values: Any) -> None:
    typer.echo(wording(f"terminal/{template}", **values))


def checked(bot: "Bot", render: Callable[[], Result]) -> Result:
    """Return what `render` makes of the public reports. If the tracker cannot be asked, standard error says so."""
    from bot.sync.visibility import COMMAND_PATIENCE, UNCHECKED

    result, is_confirmed = bot.visibility.show(render, COMMAND_PATIENCE)
    if not is_confirmed:
        typer.echo(UNCHECKED, err=True)
    return result
