"""A first configuration, from the address that a user pastes."""

import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from adapters.bugzilla.errors import LoginRequired
from adapters.bugzilla.login import reach
from adapters.bugzilla.site import Site, find_root
from adapters.tracker import TrackerError
from bot.common import wording
from bot.common.errors import UserError

MOST_PRODUCTS = 10
"""A Bugzilla with no more products than this is followed whole unless some are named."""
TIMEOUT = 10
_REPOSITORY = re.compile(r"(?:/api/v3)?(?:/repos)?/([\w.-]+/[\w.-]+?)(?:\.git)?(?:/.*)?")


def starter(url: str, products: list[str], login: str | None, ca_file: Path | None) -> tuple[str, str]:
    """The file's text, and what to do next."""
    url = re.sub(r"^git@([^:/]+):", r"\1/", url.strip())
    url = f"github.com/{url}" if re.fullmatch(r"[\w-]+/[\w.-]+", url) else url
    url = url if "://" in url else f"https://{url}"
    ca = str(ca_file.absolute()) if ca_file else None
    tracker = _identify(url, Site(find_root(url), ca, TIMEOUT), products)
    environment = wording.environment()
    environment.filters["toml"] = lambda value: json.dumps(value, ensure_ascii=False)
    values = {"url": None, "problem": None, "login": login, "ca_file": ca} | tracker
    text, advice = (
        environment.get_template(f"setup/{name}").render(values) for name in ("triagist.toml", "advice.txt")
    )
    return f"{text}\n", advice.strip()


def _identify(url: str, site: Site, products: list[str]) -> dict[str, Any]:
    """Any host but GitHub's own is asked whether it is a Bugzilla; if it does not say, the address decides."""
    parts = urlsplit(url)
    host, repository = parts.hostname or "", _REPOSITORY.fullmatch(parts.path)
    if host in ("github.com", "www.github.com", "api.github.com") or host.endswith(".ghe.com"):
        if not repository:
            raise UserError("That address names no repository. Give one such as https://github.com/owner/name.")
        return {"kind": "github", "repository": repository[1], "url": host.endswith(".ghe.com") and f"https://{host}"}
    products = products or parse_qs(parts.query).get("product", [])
    bugzilla = {"kind": "bugzilla", "url": site.root, "products": products or ["Your product"]}
    try:
        offered = reach(site).list_products()
    except TrackerError as error:
        if repository and not products and ".cgi" not in parts.path and not isinstance(error, LoginRequired):
            return {"kind": "github", "repository": repository[1], "url": f"{parts.scheme}://{parts.netloc}"}
        problem = "The site shows its products only to accounts." if isinstance(error, LoginRequired) else str(error)
        return bugzilla | {"problem": problem}
    return bugzilla | {"products": _choose(offered, products)}


def _choose(offered: list[str], wanted: list[str]) -> list[str]:
    """A wanted product that is not offered is kept, since the bot's account may see more than a visitor."""
    if wanted:
        spelt = {name.casefold(): name for name in offered}
        return [spelt.get(name.casefold(), name) for name in wanted]
    if 0 < len(offered) <= MOST_PRODUCTS:
        return offered
    examples = f", such as {', '.join(sorted(offered)[:MOST_PRODUCTS])}" if offered else ""
    raise UserError(f"The site shows {len(offered)} products{examples}. Name yours with --product.")
