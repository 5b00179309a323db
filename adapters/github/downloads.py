"""This module downloads files anonymously, so that only public ones are read."""

import logging
import time
from urllib.parse import urljoin, urlsplit

import requests

from adapters.github.client import USER_AGENT, ignore_netrc
from adapters.github.uploads import is_key
from adapters.tracker import LARGEST_ATTACHMENT

log = logging.getLogger(__name__)

LONGEST_WAIT = 10
MOST_REDIRECTS = 3
PAUSE = 300
"""A host that timed out is left alone for this many seconds, so that its files do not each cost a timeout."""

_STORAGE = ("objects.githubusercontent.com", "github-production-repository-file-5c1aeb.s3.amazonaws.com")


class Downloads:
    """A download never raises, since trouble with the file host is no reason to stop asking the API."""

    def __init__(self, site: str, ca_file: str | None, timeout: float) -> None:
        self._site, self._ca_file = site, ca_file
        self._timeout = min(timeout, LONGEST_WAIT)
        self._paused_until = 0.0

    def read(self, key: str) -> str | None:
        if not is_key(key) or time.monotonic() < self._paused_until:
            return None
        deadline = time.monotonic() + self._timeout
        try:
            content = self._download(f"{self._site}/{key}", deadline)
        except (OSError, ValueError) as error:  # its message may hold a signed address
            log.warning("Skipped an attachment that %s did not deliver (%s).", self._site, type(error).__name__)
            if time.monotonic() >= deadline:
                self._paused_until = time.monotonic() + PAUSE
            return None
        return None if content is None or b"\0" in content else content.decode("utf-8", "replace")

    def _download(self, url: str, deadline: float) -> bytes | None:
        for _ in range(MOST_REDIRECTS + 1):
            with requests.get(
                url,
                headers={"User-Agent": USER_AGENT},
                auth=ignore_netrc,
                allow_redirects=False,
                stream=True,
                timeout=_time_left(deadline),
                verify=self._ca_file or True,
            ) as response:
                if not response.is_redirect:
                    return _read_body(response, deadline)
                url = urljoin(url, response.headers["location"])
            if not is_storage(url, self._site):
                break
        return None


def is_storage(url: str, site: str) -> bool:
    """Tell whether the site keeps files there. An Enterprise Server may use its `media` subdomain."""
    there, home = urlsplit(url), urlsplit(site)
    others = _STORAGE if home.netloc == "github.com" else (f"media.{home.netloc}".lower(),)
    return there.scheme == home.scheme and there.netloc.lower() in (home.netloc.lower(), *others)


def _read_body(response: requests.Response, deadline: float) -> bytes | None:
    """An HTML reply is the sign-in page, and not the file."""
    if response.status_code >= 500 or response.status_code == 429:
        response.raise_for_status()
    if response.status_code != 200 or "html" in response.headers.get("content-type", "").lower():
        return None
    content = bytearray()
    for chunk in response.iter_content(4096):
        content += chunk
        if len(content) > LARGEST_ATTACHMENT:
            return None
        _time_left(deadline)
    return bytes(content)


def _time_left(deadline: float) -> float:
    left = deadline - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return left
