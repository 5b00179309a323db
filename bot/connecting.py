"""The adapter for a configured tracker."""

import os

from adapters.tracker import Tracker
from bot.config.schema import TrackerSettings
from bot.errors import UserError
from bot.logs import keep_secret


def make_tracker(settings: TrackerSettings) -> Tracker:
    """Sends no request."""
    token = _token(settings)
    if settings.ca_file and not settings.ca_file.exists():
        raise UserError(f"{settings.title}: the certificate file {settings.ca_file} does not exist. Correct ca_file.")
    ca_file, timeout = str(settings.ca_file) if settings.ca_file else None, settings.timeout_seconds
    if settings.kind == "bugzilla":
        from adapters.bugzilla.tracker import BugzillaTracker

        return BugzillaTracker(
            settings.url or "", settings.products, settings.login, token, ca_file=ca_file, timeout=timeout
        )
    from adapters.github.tracker import GitHubTracker

    repository, app_id = settings.repository or "", settings.app_id
    return GitHubTracker(
        settings.url, repository, settings.login, token, app_id=app_id, ca_file=ca_file, timeout=timeout
    )


def _token(settings: TrackerSettings) -> str | None:
    if settings.token_env is None:
        return None
    token = os.environ.get(settings.token_env, "").strip()
    if not token:
        raise UserError(
            f"{settings.title}: the environment variable {settings.token_env} is not set. Put the key in it."
        )
    keep_secret(token)
    return token
