"""This module tells a chat that comments are waiting. It sends no report's text."""

import logging

import requests

from bot.config.loading import read_secret
from bot.config.schema import Site
from bot.store.tracker_store import TrackerStore

log = logging.getLogger(__name__)

QUIET_SECONDS = 15 * 60
TIMEOUT = 10


class Chat:
    def __init__(self, settings: Site) -> None:
        self._webhook = read_secret(settings.webhook_env or "", "site")
        self._site = settings.url

    def tell_of_waiting(self, store: TrackerStore) -> None:
        """Send a message if a comment has come since the last one, at most every 15 minutes. A failure is retried."""
        told_at, now = store.state.notified_at, store.now()
        waiting = store.actions.in_state("waiting")
        if abs(now - told_at) < QUIET_SECONDS or all(action.queued_at <= told_at for action in waiting):
            return
        count = "1 comment is" if len(waiting) == 1 else f"{len(waiting)} comments are"
        text = f"Triagist: {count} waiting for review on {store.name}. {self._site or ''}".strip()
        try:
            requests.post(self._webhook, json={"text": text}, timeout=TIMEOUT).raise_for_status()
        except requests.RequestException as error:  # Its message holds the secret address.
            cause = type(error).__name__ if error.response is None else f"HTTP {error.response.status_code}"
            log.warning("%s: the chat webhook failed (%s). Check its address.", store.name, cause)
        else:
            store.update(notified_at=now)
