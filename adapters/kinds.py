"""This module registers the kinds of tracker. A new kind is a folder beside the others, and an entry here."""

from adapters.bugzilla.settings import BugzillaSettings
from adapters.github.settings import GitHubSettings
from adapters.quoting import Dialect
from adapters.settings import TrackerSettings

KINDS: dict[str, type[TrackerSettings]] = {"bugzilla": BugzillaSettings, "github": GitHubSettings}


def dialect_of(markup: str) -> type[Dialect]:
    return next((kind.dialect for kind in KINDS.values() if kind.dialect.markup == markup), Dialect)
