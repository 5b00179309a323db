"""Everything that can be found wrong before the bot runs."""

import os
from collections.abc import Callable, Iterator
from functools import partial

from adapters.tracker import TrackerError
from bot.comments.rendering import Renderer
from bot.config.schema import Config, TrackerSettings
from bot.connecting import make_tracker, read_secret
from bot.embedding.encoder import load_encoder
from bot.errors import UserError
from bot.store.database import Store


def run_checks(config: Config) -> Iterator[tuple[bool, str]]:
    """For each check, whether it passed, and a line that says what was found or what to do."""
    checks: list[Callable[[], str]] = [partial(_database, config), partial(_template, config)]
    checks += [partial(_tracker, settings) for settings in config.trackers]
    checks += [partial(_site, config), partial(_embeddings, config)]
    for check in checks:
        try:
            yield True, check()
        except UserError as error:
            yield False, str(error)


def _database(config: Config) -> str:
    path = config.database
    if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise UserError(f"{path} cannot be written. Create its folder and give this user access, or change `database`.")
    if path.exists():
        Store(path).close()
    return f"The database {path} can be written."


def _template(config: Config) -> str:
    Renderer("plain", config.comments)
    return "The configuration and the comment template are valid."


def _tracker(settings: TrackerSettings) -> str:
    tracker, posts = make_tracker(settings), settings.mode != "dry-run"
    try:
        tracker.connect()
        if posts:
            tracker.check_posting()
    except TrackerError as error:
        raise UserError(f"{settings.title}: {error}") from None
    return f"{settings.title} can be read{', and nothing shows that the bot may not comment' if posts else ''}."


def _site(config: Config) -> str:
    for variable in (*config.site.users.values(), config.site.webhook_env):
        if variable:
            read_secret(variable, "site")
    return f"The site will listen on {config.site.host}."


def _embeddings(config: Config) -> str:
    if load_encoder(config.embeddings):
        return "The embedding model works."
    return "The bot will run without an embedding model."
