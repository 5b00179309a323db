"""Logs go to standard error, as text or JSON, with every known secret removed."""

import json
import logging
import sys
from datetime import UTC, datetime
from urllib.parse import quote_plus

_secrets: set[str] = set()


def keep_secret(secret: str) -> None:
    """Keep a secret out of the logs, also in its URL-encoded form, and line by line for a private key."""
    _secrets.update(form for line in secret.splitlines() for form in (line, quote_plus(line)) if len(line) >= 6)


def redact(text: str) -> str:
    for secret in sorted(_secrets, key=len, reverse=True):
        text = text.replace(secret, "[secret]")
    return text


class Handler(logging.Handler):
    """This looks up standard error for each line, since a progress bar replaces it while it shows."""

    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self.as_json = as_json

    def emit(self, record: logging.LogRecord) -> None:
        time, level = datetime.fromtimestamp(record.created, UTC), record.levelname.lower()
        message = redact(self.format(record))
        if self.as_json:
            line = json.dumps({"time": time.isoformat(timespec="seconds"), "level": level, "message": message})
        else:
            line = f"{time.astimezone():%Y-%m-%d %H:%M:%S} {'' if level == 'info' else level + ': '}{message}"
        print(line, file=sys.stderr, flush=True)


def start_logging(as_json: bool = False, verbose: bool = False) -> None:
    logging.basicConfig(level=logging.ERROR, format="%(message)s", handlers=[Handler(as_json)], force=True)
    logging.captureWarnings(True)
    for package in ("adapters", "bot"):
        logging.getLogger(package).setLevel(logging.DEBUG if verbose else logging.INFO)
