"""The guard checks the host, user and origin of every request."""

import hmac
import secrets
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Response, abort, g, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from bot.actions.triager import local_user
from bot.common.errors import UserError
from bot.config.loading import read_secret
from bot.config.schema import LOOPBACK, Site

SHORTEST_PASSWORD = 12
API = "trying.suggest"
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


class Guard:
    def __init__(self, settings: Site) -> None:
        self.settings = settings
        self._passwords = {name: read_secret(variable, "site") for name, variable in settings.users.items()}
        self._key = secrets.token_bytes()
        if short := [name for name, password in self._passwords.items() if len(password) < SHORTEST_PASSWORD]:
            raise UserError(f"site: the password of {short[0]} needs at least {SHORTEST_PASSWORD} characters.")

    def admit(self) -> None:
        """Refuse the request, or set `g.user` and the `g.token` that its forms must send back."""
        if not self._is_our_host():
            abort(400, "This site does not answer to that name. To use it, set site.url in the configuration.")
        if request.endpoint == "health.healthz" or request.method == "OPTIONS":
            return
        g.user = self._identify()
        g.token = hmac.new(self._key, g.user.encode(), "sha256").hexdigest()
        if request.method in ("GET", "HEAD") or self._is_allowed_origin():
            return
        if not self._is_from_our_page():
            abort(403, "That request came from another site.")
        if request.endpoint != API and not hmac.compare_digest(
            request.form.get("token", "").encode(), g.token.encode()
        ):
            abort(403, "That page was out of date, so nothing was changed. Reload it and try again.")

    def add_headers(self, response: Response) -> Response:
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        if self._is_allowed_origin():
            response.access_control_allow_origin = request.origin
            response.access_control_allow_headers = ["Authorization", "Content-Type"]  # type: ignore[assignment]
        return response

    def _is_allowed_origin(self) -> bool:
        return request.endpoint == API and request.origin in self.settings.origins

    def _is_our_host(self) -> bool:
        """A name that someone else controls could be pointed at this address; a bare address cannot."""
        with suppress(ValueError):
            name = urlsplit(f"//{request.host}").hostname or ""
            if name in (*LOOPBACK, self.settings.host, urlsplit(self.settings.url or "").hostname):
                return True
            return bool(ip_address(name)) and self.settings.host not in LOOPBACK
        return False

    def _is_from_our_page(self) -> bool:
        if fetched_from := request.headers.get("Sec-Fetch-Site"):
            return fetched_from in ("same-origin", "none")
        ours = (request.host, urlsplit(self.settings.url or "").netloc or None)
        return request.origin is None or request.origin.partition("://")[2] in ours

    def _identify(self) -> str:
        if header := self.settings.user_header:
            trusted = any(ip_address(request.remote_addr or "::") in network for network in self.settings.proxies)
            return (trusted and request.headers.get(header, "").strip()) or abort(403, "Come through the proxy.")
        if not self._passwords:
            return local_user()
        given = request.authorization
        name, password = (given.username or "", given.password or "") if given else ("", "")
        if name in self._passwords and hmac.compare_digest(password.encode(), self._passwords[name].encode()):
            return name
        challenge = WWWAuthenticate("basic", {"realm": "Triagist", "charset": "UTF-8"})
        raise Unauthorized("Sign in with your name and password.", www_authenticate=challenge)
