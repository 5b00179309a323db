"""This module finds what is wrong before the bot runs."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing

from adapters.clones.git import CloneError, Git
from adapters.nearest import find_nearest
from adapters.settings import Account, TrackerSettings
from adapters.setup import Finding
from adapters.tracker import BadKey, KnownNames, Refused, Tracker, TrackerError
from bot.actions.comments.rendering import Renderer
from bot.actions.kinds import triager_kinds
from bot.actions.kinds.ask import ASK
from bot.actions.kinds.label import LABEL
from bot.app import App, Bot
from bot.common.errors import UserError
from bot.config.loading import read_secret
from bot.config.schema import Config
from bot.setup.names import Evidence, check_names, list_settings
from bot.store.files.database import Database
from bot.sync.backoff import AFTER_REFUSAL
from bot.sync.clones import find_warnings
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
        Database(path, upgrade=False).close()
    return f"The database {path} can be written."


def _template(config: Config) -> str:
    Renderer("plain", config.comments).try_out()
    return "The configuration and the comment template are valid."


def _trackers(config: Config) -> Iterator[Finding]:
    known: dict[str, KnownNames] = {}
    app = App(config)
    is_outdated = _needs_upgrade(config)
    if is_outdated:
        yield Finding(
            "note",
            f"{config.database} is from an older release or a backup, so these checks do not use its reports. "
            "`triagist run` upgrades it. Check again after that.",
        )
    bots = {} if is_outdated else _stored(app)
    for settings in config.trackers:
        title = settings.title
        yield from _check_clones(settings, bots.get(title))
        try:
            known[title], own_findings = _ask_tracker(settings, app, tracker := app.connect(settings))
        except (TrackerError, UserError) as error:
            yield Finding("FAIL", str(error) if isinstance(error, UserError) else f"{title}: {error}")
            continue
        posting = "" if settings.mode == "dry-run" else ", and nothing shows that the bot may not comment"
        yield Finding("ok", f"{title} can be read{posting}.")
        yield from _check_actions(settings, tracker)
        yield from own_findings
        for name, account in settings.triagers.items():
            yield from _check_triager(settings, app, name, account)
    evidence = []
    for settings in config.trackers:
        names, bot = known.get(settings.title, KnownNames()), bots.get(settings.title)
        mirror, synced = (bot.store.mirror, bot.store.state.has_every_report) if bot else (None, False)
        evidence.append(Evidence(names, mirror, synced, has_unread_mirror=is_outdated))
    yield from check_names(list_settings(config), evidence)


def _check_clones(settings: TrackerSettings, bot: Bot | None) -> Iterator[Finding]:
    states = bot.store.clones.states() if bot else {}
    for clone in settings.clones:
        try:
            tip = Git(clone.path).find_tip(clone.branch)
            warnings = find_warnings(clone, tip, states.get(clone.key), bot.store.now() if bot else 0)
        except CloneError as error:
            yield Finding("FAIL", f"{settings.title}: {error}")
            continue
        yield Finding("ok", f"{settings.title}: the clone {clone.path} can be read, up to commit {tip.hash[:10]}.")
        yield from (Finding("note", f"{settings.title}: {each}") for each in warnings)


def _check_actions(settings: TrackerSettings, tracker: Tracker) -> Iterator[Finding]:
    for kind in settings.actions:
        try:
            triager_kinds()[kind].check(tracker)
            if kind == ASK.permission and settings.needs_info_label:  # Asking adds that label.
                LABEL.check(tracker)
        except TrackerError as error:
            yield Finding("FAIL", f'{settings.title}: the action "{kind}" would fail. {error}')
            if not isinstance(error, Refused) or isinstance(error, BadKey):
                return
        else:
            yield Finding("ok", f'{settings.title}: nothing shows that the action "{kind}" would be refused.')


def _check_needs_info_label(settings: TrackerSettings, tracker: Tracker) -> Iterator[Finding]:
    """The label is sent as it is written, so its letter case matters."""
    if not (label := settings.needs_info_label):
        return
    subject, labels = f'{settings.title}: needs_info_label "{label}"', tracker.list_choices().labels
    if labels is None:
        yield Finding("note", f"{subject} was not checked, since the tracker does not list its labels.")
    elif label in labels:
        yield Finding("ok", f"{subject} exists.")
    else:
        nearest = find_nearest(label, labels)
        advice = f'Did you mean "{nearest}"?' if nearest else "Create it on the tracker, or correct it."
        yield Finding("FAIL", f"{subject} matches no label. {advice}")


def _check_triager(settings: TrackerSettings, app: App, name: str, account: Account) -> Iterator[Finding]:
    subject = f"{settings.title}, triager {name}"
    own = settings.as_triager(account).model_copy(update={"name": subject})
    try:
        tracker = app.connect(own)
        app.backoff(own).once(tracker.connect, writing=False)
        tracker.check_posting()
    except (TrackerError, UserError) as error:
        yield Finding("FAIL", str(error) if isinstance(error, UserError) else f"{subject}: {error}")
        return
    owner = f", and belongs to {login}" if (login := tracker.name_account()) else ""
    yield Finding("ok", f"{subject}: the token works{owner}.")
    yield from (each for each in _check_actions(own, tracker) if each.verdict != "ok")
    if app.config.site.users and name not in app.config.site.users:
        yield Finding("note", f"{subject} is not in site.users, so only commands run by that user will use the token.")


def _ask_tracker(settings: TrackerSettings, app: App, tracker: Tracker) -> tuple[KnownNames, list[Finding]]:
    """Return the tracker's names and the findings of its own check. The requests obey the bot's back-off."""
    config = app.config

    def ask() -> tuple[KnownNames, list[Finding]]:
        tracker.connect()
        wanted = list_settings(config)
        logins = {each.login for each in wanted if each.kind == "account" and each.login}
        names = tracker.list_names(sorted(logins), former=list(config.people.aliases)) if wanted else KnownNames()
        return names, [*settings.check(tracker), *_check_needs_info_label(settings, tracker)]

    app.waits.shorten(AFTER_REFUSAL)
    answer = app.backoff(settings).once(ask, writing=False)
    if settings.mode != "dry-run":
        tracker.check_posting()
    return answer


def _needs_upgrade(config: Config) -> bool:
    """A database that is missing or unusable needs none."""
    try:
        with closing(Database(config.database, upgrade=False)) as database:
            return database.needs_upgrade()
    except UserError:
        return False


def _stored(app: App) -> dict[str, Bot]:
    """Return the stored bots by title, or none if the database is missing or unusable."""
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
