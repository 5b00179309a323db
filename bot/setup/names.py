"""This module finds names in [people], [skip] and [replies] that match nothing, and so would silently do nothing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from adapters.nearest import find_nearest
from adapters.setup import Finding
from adapters.tracker import KnownNames, is_pattern
from bot.config.schema import Config
from bot.store.reports.mirror import Mirror
from bot.triage.roster import matches

Kind = Literal["account", "label", "component"]

_ALIASES = "people.aliases"
_REPLIES = "replies."
_NEVER_SUGGESTED = ("people.away", "people.excluded")
_TYPO_SIMILARITY = 0.75
"""An outsider's login that is this similar to a member's is taken for a typing mistake."""


@dataclass(frozen=True, slots=True)
class ConfiguredName:
    key: str
    kind: Kind
    text: str

    @property
    def login(self) -> str:
        return self.text.removeprefix("@")

    def matches(self, names: Iterable[str]) -> bool:
        """Match as the bot would. An alias, or the label of a saved reply, is never a pattern."""
        if self.key == _ALIASES or self.key.startswith(_REPLIES):
            return any(name.casefold() == self.text.casefold() for name in names)
        return any(matches(name, [self.text]) for name in names)


def list_settings(config: Config) -> list[ConfiguredName]:
    people, skip = config.people, config.skip
    tables: list[tuple[str, Kind, Iterable[str]]] = [
        ("people.away", "account", people.away),
        ("people.excluded", "account", people.excluded),
        ("people.placeholders", "account", people.placeholders),
        ("people.team", "account", people.team),
        ("people.outsiders", "account", people.outsiders),
        (_ALIASES, "account", (*people.aliases, *people.aliases.values())),
        ("skip.labels", "label", skip.labels),
        ("skip.components", "component", skip.components),
        ("skip.authors", "account", skip.authors),
        *((f"{_REPLIES}{name}.label", "label", filter(None, [each.label])) for name, each in config.replies.items()),
    ]
    return [ConfiguredName(key, kind, text) for key, kind, texts in tables for text in dict.fromkeys(texts)]


@dataclass(eq=False)
class Evidence:
    """The evidence is what one tracker listed, and its mirror. `synced` says that the mirror has every report."""

    names: KnownNames
    mirror: Mirror | None = None
    synced: bool = False
    has_unread_mirror: bool = False

    def listed(self, kind: Kind) -> frozenset[str]:
        names = self.names
        return {"account": names.logins, "label": names.labels.names, "component": names.components.names}[kind]

    @cached_property
    def mirrored(self) -> dict[Kind, set[str]]:
        logins, labels, components = self.mirror.names() if self.mirror is not None else (set(), set(), set())
        return {"account": logins, "label": labels, "component": components}

    def rules_out(self, setting: ConfiguredName) -> bool:
        """Tell whether a match would have been seen. A pattern matters only for people who are in the mirror."""
        if self.has_unread_mirror:
            return False
        if setting.kind == "account":
            return setting.login in self.names.checked_logins or (self.synced and is_pattern(setting.text))
        return (self.names.labels if setting.kind == "label" else self.names.components).complete


def check_names(settings: Sequence[ConfiguredName], trackers: Sequence[Evidence]) -> Iterator[Finding]:
    """A name is right if it matches on any tracker, and wrong only if every one rules it out."""
    findings = [_explain(setting, trackers) for setting in settings if not _is_matched(setting, trackers)]
    yield from findings
    if settings and not findings:
        has_replies = any(each.key.startswith(_REPLIES) for each in settings)
        tables = "[people], [skip] and [replies]" if has_replies else "[people] and [skip]"
        yield Finding("ok", f"Every name in {tables} matches something.")


def _is_matched(setting: ConfiguredName, trackers: Sequence[Evidence]) -> bool:
    """The mirrors come last, as they are slow to read."""
    listed = any(setting.matches(each.listed(setting.kind)) for each in trackers)
    return listed or any(setting.matches(each.mirrored[setting.kind]) for each in trackers)


def _explain(setting: ConfiguredName, trackers: Sequence[Evidence]) -> Finding:
    known = {name for each in trackers for name in (*each.listed(setting.kind), *each.mirrored[setting.kind])}
    subject, nearest = f'{setting.key}: "{setting.text}"', find_nearest(setting.text, known)
    guess = f' Did you mean "{nearest}"?' if nearest else ""
    checked = all(each.rules_out(setting) for each in trackers)
    if setting.kind == "account" and any(setting.matches(each.names.outsiders) for each in trackers):
        is_typo = checked and setting.key in _NEVER_SUGGESTED and find_nearest(setting.text, known, _TYPO_SIMILARITY)
        text = f"{subject} is an account, but not one seen in this project.{guess}"
        return Finding("FAIL" if is_typo else "note", text)
    if checked:
        return Finding("FAIL", f"{subject} matches no {setting.kind}.{guess or ' Correct or remove it.'}")
    return Finding("note", f"{subject} was not checked: no match was seen, but a tracker may have one.{guess}")
