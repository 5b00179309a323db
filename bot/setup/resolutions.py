"""How a Bugzilla's resolutions will be read."""

from collections.abc import Iterator, Mapping
from typing import get_args

from adapters.bugzilla.settings import BugzillaSettings
from adapters.nearest import find_nearest
from bot.setup.findings import Finding
from models.domain.reports import Resolution


def check_resolutions(settings: BugzillaSettings, offered: Mapping[str, Resolution] | None) -> Iterator[Finding]:
    """`offered` is None if the site does not list them."""
    title = settings.title
    if offered is None:
        yield Finding("note", f"{title} does not list its resolutions, so they were not checked.")
        return
    for meaning in get_args(Resolution):
        if names := [name for name in offered if offered[name] == meaning]:
            yield Finding("ok", f"{title}: read as {meaning}: {', '.join(names)}.")
    for name in settings.resolutions:
        if name.strip().upper() not in (each.strip().upper() for each in offered):
            nearest = find_nearest(name, offered)
            advice = f'Did you mean "{nearest}"?' if nearest else "Correct or remove it."
            yield Finding("FAIL", f'{title} has no resolution "{name}", which `resolutions` names. {advice}')
    if "fixed" not in offered.values():
        advice = 'Name those that do, as in resolutions = { SHIPPED = "fixed" }.'
        yield Finding("note", f"{title}: no resolution counts as fixed, so the bot will learn no owners. {advice}")
