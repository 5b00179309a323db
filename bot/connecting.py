"""The adapter for a configured tracker."""

import os

from adapters.tracker import Tracker
from bot.config.schema import TrackerSettings
from bot.errors import UserError
from bot.logs import keep_secret


def make_tracker(settings: TrackerSettings, anonymous: bool = False) -> Tracker:
    """Sends no request. An anonymous one reads no secret and cannot post."""
    token = read_secret(settings.token_env, settings.title) if settings.token_env and not anonymous else None
    if settings.ca_file and not settings.ca_file.exists():
        raise UserError(f"{settings.title}: the certificate file {settings.ca_file} does not exist. Correct ca_file.")
    ca_file, timeout = str(settings.ca_file) if settings.ca_file else None, settings.timeout_seconds
    if settings.kind == "bugzilla":
        from adapters.bugzilla.tracker import BugzillaTracker

        url, products, resolutions = settings.url or "", settings.products, settings.resolutions
        return BugzillaTracker(
            url, products, settings.login, token, resolutions=resolutions, ca_file=ca_file, timeout=timeout
        )
    from adapters.github.tracker import GitHubTracker

    repository, app_id = settings.repository or "", None if anonymous else settings.app_id
    return GitHubTracker(
        settings.url, repository, settings.login, token, app_id=app_id, ca_file=ca_file, timeout=timeout
    )


def read_secret(variable: str, user: str) -> str:
    """From then on it is kept out of the logs."""
    secret = os.environ.get(variable, "").strip()
    if not secret:
        raise UserError(f"{user}: the environment variable {variable} is not set. Put the secret in it.")
    keep_secret(secret)
    return secret
