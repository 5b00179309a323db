"""Everything that can be found wrong before the bot runs."""

import os
from collections.abc import Callable, Iterator

from adapters.bugzilla.settings import BugzillaSettings
from adapters.settings import TrackerSettings
from adapters.tracker import BadKey, Names, Refused, Tracker, TrackerError
from bot.actions.comments.rendering import Renderer
from bot.app import App, Bot
from bot.common.errors import UserError
from bot.config.schema import Config
from bot.config.secrets import read_secret
from bot.setup.findings import Finding
from bot.setup.names import Evidence, check_names, list_settings
from bot.setup.resolutions import check_resolutions
from bot.store.files.database import Database
from bot.sync.backoff import AFTER_REFUSAL
from bot.triage.encoder import load_encoder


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
        Database(path).close()
    return f"The database {path} can be written."


def _template(config: Config) -> str:
    Renderer("plain", config.comments).try_out()
    return "The configuration and the comment template are valid."


def _trackers(config: Config) -> Iterator[Finding]:
    told: dict[str, Names] = {}
    app = App(config)
    bots = _stored(app)
    for settings in config.trackers:
        title = settings.title
        try:
            told[title] = _ask_tracker(settings, app, tracker := app.connect(settings))
        except (TrackerError, UserError) as error:
            yield Finding("FAIL", str(error) if isinstance(error, UserError) else f"{title}: {error}")
            continue
        posting = "" if settings.mode == "dry-run" else ", and nothing shows that the bot may not comment"
        yield Finding("ok", f"{title} can be read{posting}.")
        yield from _check_actions(settings, tracker)
        if isinstance(settings, BugzillaSettings):
            yield from check_resolutions(settings, told[title].resolutions)
    mirrors = {title: (bot.store.mirror, bot.store.state.synced_at is not None) for title, bot in bots.items()}
    evidence = [Evidence(told.get(each.title, Names()), *mirrors.get(each.title, ())) for each in config.trackers]
    yield from check_names(list_settings(config), evidence)


def _check_actions(settings: TrackerSettings, tracker: Tracker) -> Iterator[Finding]:
    for kind in settings.actions:
        try:
            tracker.check_editing(kind)
        except TrackerError as error:
            yield Finding("FAIL", f'{settings.title}: the action "{kind}" would fail. {error}')
            if not isinstance(error, Refused) or isinstance(error, BadKey):
                return
        else:
            yield Finding("ok", f'{settings.title}: nothing shows that the action "{kind}" would be refused.')


def _ask_tracker(settings: TrackerSettings, app: App, tracker: Tracker) -> Names:
    """Its requests keep to the bot's waits."""
    config = app.config

    def ask() -> Names:
        tracker.connect()
        wanted = list_settings(config)
        if not wanted and not isinstance(settings, BugzillaSettings):
            return Names()
        logins = {each.login for each in wanted if each.kind == "account" and each.login}
        return tracker.list_names(sorted(logins), former=list(config.people.aliases))

    app.waits.shorten(AFTER_REFUSAL)
    names = app.backoff(settings).once(ask, writing=False)
    if settings.mode != "dry-run":
        tracker.check_posting()
    return names


def _stored(app: App) -> dict[str, Bot]:
    """By title. A database that is missing or unusable has none."""
    try:
        return {bot.store.name: bot for bot in app.stored()}
    except UserError:
        return {}


def _site(config: Config) -> str:
    for variable in (*config.site.users.values(), config.site.webhook_env):
        if variable:
            read_secret(variable, "site")
    return f"The site will listen on {config.site.host}."


def _embeddings(config: Config) -> str:
    if load_encoder(config.embeddings):
        return "The embedding model works."
    return "The bot will run without an embedding model."
