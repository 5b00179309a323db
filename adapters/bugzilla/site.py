import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from adapters.tracker import Refused

PAGE = re.compile(r"/(rest|[^/]+\.cgi)(/.*)?$")


@dataclass(frozen=True, slots=True)
class Site:
    root: str
    """This is the front page's address, without a trailing slash."""
    ca_file: str | None
    timeout: float
    api_path: str = "rest"

    @property
    def host(self) -> str:
        return urlsplit(self.root).netloc.lower()


def find_root(url: str) -> str:
    """`url` may be any page of the site, or its REST API."""
    url = url.strip()
    try:
        parts = urlsplit(url if "://" in url else f"https://{url}")
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise Refused(
            "The Bugzilla url is not a web address. Set it to the front page, as in https://bugs.example.org."
        )
    if "@" in parts.netloc:
        raise Refused("The Bugzilla url holds a user name or password. Remove it, and use login and an API key.")
    return f"{parts.scheme}://{parts.netloc}{PAGE.sub('', parts.path).rstrip('/')}"
