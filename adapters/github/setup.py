"""This module tells `init` whether an address is a GitHub repository. It sends no request."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from adapters.github.address import PUBLIC_HOSTS
from adapters.setup import InitOptions, Starter
from adapters.tracker import Refused

_TEMPLATE = Path(__file__).with_name("starter.jinja")
_REPOSITORY = re.compile(r"(?:/api/v3)?(?:/repos)?/([\w.-]+/[\w.-]+?)(?:\.git)?(?:/.*)?")


def recognise(options: InitOptions) -> Starter | None:
    """Accept "owner/name", and addresses on GitHub's own hosts that hold no password."""
    is_short = re.fullmatch(r"[\w-]+/[\w.-]+", options.address)
    url = f"https://github.com/{options.address}" if is_short else options.url
    origin = re.match(r"https?://([\w.-]+)(?::\d+)?(?:[/?#]|$)", url.lower())
    host = origin[1] if origin else ""
    if host not in PUBLIC_HOSTS and not host.endswith(".ghe.com"):
        return None
    if not (repository := _REPOSITORY.fullmatch(urlsplit(url).path)):
        raise Refused("That address names no repository. Give one such as https://github.com/owner/name.")
    return Starter(_TEMPLATE, {"repository": repository[1], "url": None if host in PUBLIC_HOSTS else f"https://{host}"})


def guess(options: InitOptions) -> Starter | None:
    """On any other host, a path such as /owner/name suggests GitHub Enterprise Server."""
    parts = urlsplit(options.url)
    if repository := _REPOSITORY.fullmatch(parts.path):
        return Starter(_TEMPLATE, {"repository": repository[1], "url": f"{parts.scheme}://{parts.netloc}"}, 0.5)
    return None
