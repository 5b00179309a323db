"""Options and look-ups that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bot.errors import UserError

if TYPE_CHECKING:
    from bot.config.schema import Config, TrackerSettings
    from bot.store.desk import Desk

ConfigFile = Annotated[Path | None, typer.Option("--config", "-c", help="The configuration [default: triagist.toml]")]
DatabaseFile = Annotated[Path | None, typer.Option("--db", help="A database to use in place of the configured one")]
TrackerName = Annotated[str | None, typer.Option("--tracker", help="Which tracker, if there are several")]
Port = Annotated[int | None, typer.Option(min=0, max=65535, help="The site's port [default: 8765]")]
Id = Annotated[str, typer.Argument(help="The report's number or key")]


def configured(path: Path | None) -> "Config":
    """A configuration that names at least one tracker."""
    from bot.config.loading import DEFAULT_PATH, load_config

    config = load_config(path)
    if not config.trackers:
        raise UserError(
            f"{path or DEFAULT_PATH} names no tracker. Add a [[trackers]] table, or run `triagist init URL`."
        )
    return config


def configured_or_database(path: Path | None, database: Path | None) -> "Config":
    """With a database alone, every other setting is the default."""
    from bot.config.loading import load_config
    from bot.config.schema import Config

    if database is None:
        return load_config(path)
    return (load_config(path) if path else Config()).model_copy(update={"database": database, "trackers": ()})


def open_desks(config: "Config", name: str | None = None) -> "list[Desk]":
    """The database's trackers that are still configured, or all where none is."""
    from bot.identity import is_certain, is_likely, pair_up
    from bot.store.database import Store
    from bot.store.desk import Desk
    from bot.store.trackers import Trackers

    store = Store(config.database)
    stored = Trackers(store).all()
    found = pair_up(config.trackers, stored, is_certain, is_likely)
    if not config.trackers:
        found = {state.name: state for state in stored}
    names = [each.title for each in config.trackers if each.title in found] or list(found)
    if not names:
        raise UserError(f"{config.database} knows nothing of this tracker yet. Run `triagist run` first.")
    return [Desk(store, found[each].key, name=each) for each in (names if name is None else [choose(names, name)])]


def open_desk(config: "Config", name: str | None) -> "Desk":
    desks = {desk.name: desk for desk in open_desks(config)}
    return desks[choose(list(desks), name)]


def choose(names: list[str], name: str | None) -> str:
    if name is None and len(names) == 1:
        return names[0]
    if name is None or name not in names:
        raise UserError(f"Choose a tracker with --tracker: {', '.join(names)}.")
    return name


def choose_tracker(config: "Config", name: str | None) -> "TrackerSettings":
    trackers = {tracker.title: tracker for tracker in config.trackers}
    return trackers[choose(list(trackers), name)]


def wording(template: str, **values: Any) -> str:
    from bot.comments.rendering import plain_environment

    return plain_environment().get_template(template).render(values).strip("\n")


def show(template: str, **values: Any) -> None:
    typer.echo(wording(f"terminal/{template}", **values))
