"""The configuration names secrets, but never holds them."""

import os

from bot.common.errors import UserError
from bot.common.logs import keep_secret


def read_secret(variable: str, user: str) -> str:
    """Return the secret, and keep it out of the logs from now on."""
    secret = os.environ.get(variable, "").strip()
    if not secret:
        raise UserError(f"{user}: the environment variable {variable} is not set. Put the secret in it.")
    keep_secret(secret)
    return secret
