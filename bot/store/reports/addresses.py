"""This module reads the web address of a report, as a person pastes it."""

import re
from typing import NamedTuple

_ADDRESS = re.compile(
    r"""<?(?:https?://)?(?:www\.|redirect\.)?(?P<host>[^\s/?#]+?)(?::80|:443)?(?P<folder>(?:/[^\s/?#]+)*?)
        /(?:(?:issues|browse)/|(?P<script>show_bug\.cgi\?(?:[^\s#]*&)?id=))(?P<id>[\w-]+)(?:[/?#&]\S*|[.,>])?""",
    re.IGNORECASE | re.VERBOSE,
)
LONGEST = 500


class Address(NamedTuple):
    site: str
    """This is the host and any folder, such as `github.com/owner/name`, in lower case."""
    id: str
    is_of_repository: bool


def read_address(text: str) -> Address | None:
    if len(text) > LONGEST or not (match := _ADDRESS.fullmatch(text.strip())):
        return None
    return Address(f"{match['host']}{match['folder']}".casefold(), match["id"], not match["script"])


def site_of(url: str, product: str) -> str | None:
    """Return the site of a stored report. A history file has no addresses, but may name a repository as the product."""
    if address := read_address(url):
        return address.site
    return f"github.com/{product}".casefold() if re.fullmatch(r"[\w-]+/[\w.-]+", product) else None
