"""This module times a GitHub App's credentials by GitHub's clock. PyGithub would use this machine's."""

import time
from typing import Any

from github import Auth
from github.InstallationAuthorization import InstallationAuthorization

from adapters.github.client import Client
from adapters.tracker import Refused

MARGIN = 60
JWT_LIFETIME = 300


class App:
    """The `anonymous` client reads the time, since nothing can be signed before that is known."""

    def __init__(self, id: int, key: str, anonymous: Client) -> None:
        self._anonymous = anonymous
        key = key.replace("\\n", "\n")  # environment files often hold a key on one line
        if not _can_sign(id, key):
            raise Refused(
                f"The key of GitHub App {id} is unreadable. Put its whole PEM file in `token_env`'s variable."
            )
        self._sign = Auth.AppAuth.create_jwt_sign(key, "RS256")
        self.auth = Auth.AppAuth(id, sign_func=self._sign_now)

    def now(self) -> float:
        client = self._anonymous
        return client.clock.read(lambda: client.read_clock(expect=range(300, 500)))

    def _sign_now(self, claims: dict[str, Any]) -> str | bytes:
        now = int(self.now())
        return self._sign({**claims, "iat": now - MARGIN, "exp": now + JWT_LIFETIME})


class InstallationAuth(Auth.AppInstallationAuth):
    """The token is renewed by its age, and not by its expiry date."""

    def __init__(self, app: App, installation: int) -> None:
        super().__init__(app.auth, installation)
        self._app = app
        self._renew_at = (0.0, 0.0)

    @property
    def _is_expired(self) -> bool:
        """The wall clock may be set back, and the monotonic one stops while the machine sleeps."""
        wall, monotonic = self._renew_at
        return time.time() >= wall or time.monotonic() >= monotonic

    def _get_installation_authorization(self) -> InstallationAuthorization:
        granted = super()._get_installation_authorization()
        lifetime = granted.expires_at.timestamp() - self._app.now() - MARGIN
        self._renew_at = time.time() + lifetime, time.monotonic() + lifetime
        return granted


def _can_sign(id: int, key: str) -> bool:
    try:
        Auth.AppAuth(id, key).create_jwt()
    except Exception:  # the signing libraries raise many kinds, and any may quote the key
        return False
    return True
