"""Everything that can be found wrong before the bot runs."""

import os
import threading
from collections.abc import Callable, Iterator

from adapters.tracker import Names, TrackerError
from bot.comments.rendering import Renderer
from bot.config.schema import Config, TrackerSettings
from bot.connecting import make_tracker, read_secret
from bot.daemon.backoff import AFTER_REFUSAL
from bot.daemon.link import Link
from bot.embedding.encoder import load_encoder
from bot.errors import UserError
from bot.identity import is_certain, is_likely, pair_up
from bot.setup.findings import Finding
from bot.setup.names import Evidence, check_names, list_settings
from bot.setup.resolutions import check_resolutions
from bot.store.database import Store
from bot.store.desk import Desk
from bot.store.holds import Holds
from bot.store.trackers import Trackers


def run_checks(config: Config) -> Iterator[Finding]:
    yield from (_attempt(check, config) for check in (_database, _template))
    yield from _trackers(config)
    yield from (_attempt(check, config) for check in (_site, _embeddings))


def _attempt(check: Callable[[Config], str], config: Config) -> Finding:
    try:
        return Finding("ok", check(config))
    except UserError as error:
        return Finding("FAIL", str(error))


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


def _trackers(config: Config) -> Iterator[Finding]:
    told: dict[str, Names] = {}
    desks = _open_desks(config)
    for settings in config.trackers:
        title = settings.title
        try:
            told[title] = _ask_tracker(settings, config, desks.get(title))
        except (TrackerError, UserError) as error:
            yield Finding("FAIL", str(error) if isinstance(error, UserError) else f"{title}: {error}")
            continue
        posting = "" if settings.mode == "dry-run" else ", and nothing shows that the bot may not comment"
        yield Finding("ok", f"{title} can be read{posting}.")
        if settings.kind == "bugzilla":
            yield from check_resolutions(settings, told[title].resolutions)
    mirrors = {title: (desk.mirror, desk.state.synced_at is not None) for title, desk in desks.items()}
    evidence = [Evidence(told.get(each.title, Names()), *mirrors.get(each.title, ())) for each in config.trackers]
    yield from check_names(list_settings(config), evidence)


def _ask_tracker(settings: TrackerSettings, config: Config, desk: Desk | None) -> Names:
    """Every request that the checks send to one tracker. Where the bot has run, they keep to its waits."""
    tracker = make_tracker(settings)

    def ask() -> Names:
        wanted = list_settings(config)
        if not wanted and settings.kind != "bugzilla":
            return Names()
        logins = {each.login for each in wanted if each.kind == "account" and each.login}
        return tracker.list_names(sorted(logins), former=list(config.people.aliases))

    if desk:
        Holds(desk.store).shorten(AFTER_REFUSAL)
        names = Link(desk, tracker, settings, threading.Event(), AFTER_REFUSAL).read(ask)
    else:
        tracker.connect()
        names = ask()
    if settings.mode != "dry-run":
        tracker.check_posting()
    return names


def _open_desks(config: Config) -> dict[str, Desk]:
    """By title. A database that is missing or unusable has none."""
    try:
        store = Store(config.database)
    except UserError:
        return {}
    found = pair_up(config.trackers, Trackers(store).all(), is_certain, is_likely)
    return {title: Desk(store, state.key, name=title) for title, state in found.items()}


def _site(config: Config) -> str:
    for variable in (*config.site.users.values(), config.site.webhook_env):
        if variable:
            read_secret(variable, "site")
    return f"The site will listen on {config.site.host}."


def _embeddings(config: Config) -> str:
    if load_encoder(config.embeddings):
        return "The embedding model works."
    return "The bot will run without an embedding model."
