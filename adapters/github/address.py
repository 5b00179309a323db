"""This module finds the REST API from an address that a person typed. PyGithub derives GraphQL's from it."""

import re
from urllib.parse import urlsplit

from adapters.tracker import Refused

_ENTERPRISE_PATH = "/api/v3"
PUBLIC_HOSTS = ("github.com", "www.github.com", "api.github.com")
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def list_api_roots(url: str | None, repository: str) -> tuple[str, ...]:
    """List where the API may be, likeliest first. All are on the given host, or on GitHub's API host for it."""
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", repository, re.ASCII):
        raise Refused('The GitHub repository is not in the form "owner/name". Correct `repository`.')
    scheme, host, authority, path = _split(url.strip() if url else "https://github.com")
    if host in PUBLIC_HOSTS:
        return ("https://api.github.com",)
    if host.endswith(".ghe.com"):
        return (f"https://api.{host.removeprefix('api.')}",)
    origin = f"{scheme}://{authority}"
    if _ENTERPRISE_PATH in path:
        return (origin + path.partition(_ENTERPRISE_PATH)[0] + _ENTERPRISE_PATH,)
    page = rf"(?:/repos)?/{re.escape(repository)}(?:\.git)?(?:/.*)?$|(?:/api)?/graphql/?$"
    bare, enterprise = origin + re.sub(page, "", path, flags=re.IGNORECASE).rstrip("/"), origin + _ENTERPRISE_PATH
    return (bare, enterprise) if host in _LOOPBACK or host.startswith("api.") else (enterprise, bare)


def find_site(root: str) -> str:
    if root.endswith(_ENTERPRISE_PATH):
        return root.removesuffix(_ENTERPRISE_PATH)
    return root.replace("://api.", "://", 1)


def _split(url: str) -> tuple[str, str, str, str]:
    """Return scheme, host, host with port, and path. A password is dropped and never repeated."""
    url = re.sub(r"^git@([^:/]+):", r"\1/", url)
    try:
        parts = urlsplit(url if "://" in url else f"https://{url}")
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.scheme, parts.hostname, parts.netloc.rpartition("@")[2], parts.path
    except ValueError:
        pass
    raise Refused("The GitHub `url` is not a web address. Give one such as https://github.example.org, or omit it.")
