from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import get_args
from urllib.parse import parse_qs, urlsplit

from adapters.bugzilla.errors import LoginRequired
from adapters.bugzilla.login import reach
from adapters.bugzilla.resolutions import Resolutions
from adapters.bugzilla.site import Site, find_root
from adapters.nearest import find_nearest
from adapters.setup import Finding, InitOptions, Starter
from adapters.tracker import CloseReason, Refused, TrackerError
from models.domain.reports import Resolution

MOST_PRODUCTS = 10
"""If the user names no product, all are followed, unless the site has more than this."""
TIMEOUT = 10
_TEMPLATE = Path(__file__).with_name("starter.jinja")


def guess(options: InitOptions) -> Starter:
    """Ask the site for its products. A site that does not answer is taken for a Bugzilla only as a last resort."""
    site, parts = Site(find_root(options.url), options.ca_file, TIMEOUT), urlsplit(options.url)
    wanted = options.products or parse_qs(parts.query).get("product", [])
    values = {"url": site.root, "mode": "review" if options.login else "dry-run", "example_login": "ann@example.org"}
    try:
        offered = reach(site).list_products()
    except LoginRequired:
        problem, confidence = "The site shows its products only to accounts.", 1
    except TrackerError as error:
        problem, confidence = str(error), 1 if wanted or ".cgi" in parts.path else 0
    else:
        return Starter(_TEMPLATE, {**values, "products": _choose_products(offered, wanted)})
    return Starter(_TEMPLATE, {**values, "products": wanted or ["Your product"], "problem": problem}, confidence)


def _choose_products(offered: list[str], wanted: list[str]) -> list[str]:
    """A wanted product that is not offered is kept, since the bot's account may see more than a visitor."""
    if wanted:
        spellings = {name.casefold(): name for name in offered}
        return [spellings.get(name.casefold(), name) for name in wanted]
    if 0 < len(offered) <= MOST_PRODUCTS:
        return offered
    examples = f", such as {', '.join(sorted(offered)[:MOST_PRODUCTS])}" if offered else ""
    raise Refused(f"The site shows {len(offered)} products{examples}. Name yours with --product.")


def check_closing(title: str, resolutions: Resolutions, offered: Collection[str]) -> Iterator[Finding]:
    chosen = {reason: resolutions.choose(reason, offered) for reason in get_args(CloseReason)}
    if pairs := [f"{reason} as {name}" for reason, name in chosen.items() if name]:
        yield Finding("ok", f"{title}: a triager closes {', '.join(pairs)}.")
    for reason in (reason for reason, name in chosen.items() if not name):
        yield Finding("note", f"{title} has no resolution for {reason}, so closing for that reason will be refused.")


def check_resolutions(title: str, named: Iterable[str], offered: Mapping[str, Resolution] | None) -> Iterator[Finding]:
    """`named` holds the resolutions in the configuration, and `offered` those of the site."""
    if offered is None:
        yield Finding("note", f"{title} does not list its resolutions, so they were not checked.")
        return
    for meaning in get_args(Resolution):
        if names := [name for name in offered if offered[name] == meaning]:
            yield Finding("ok", f"{title}: read as {meaning}: {', '.join(names)}.")
    for name in named:
        if name.strip().upper() not in (each.strip().upper() for each in offered):
            nearest = find_nearest(name, offered)
            advice = f'Did you mean "{nearest}"?' if nearest else "Correct or remove it."
            yield Finding("FAIL", f'{title} has no resolution "{name}", which `resolutions` names. {advice}')
    if "fixed" not in offered.values():
        advice = 'Name those that do, as in resolutions = { SHIPPED = "fixed" }.'
        yield Finding("note", f"{title}: no resolution counts as fixed, so the bot will learn no owners. {advice}")
