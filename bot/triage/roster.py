"""The roster knows aliases, placeholder accounts, declared owners, and who or what must not be suggested."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from itertools import islice
from typing import Any, TypeVar, get_args

from adapters.tracker import Record
from bot.config.schema import People
from bot.store.tracker_store import TrackerStore
from models.domain.events import Event, Extended, Filed, Revised
from models.domain.rankings import Key, PassedOver
from models.domain.reports import Report
from models.tasks.registry import TASKS

PLACEHOLDERS = ("nobody", "nobody@*", "*[bot]", "*.bugs")
MOST_MENTIONS = 10
BARRED = ("excluded", "away", "gone", "unassignable", "retired")
"""The roster gives these reasons for passing a candidate over. Any of them may end."""
AnyEvent = TypeVar("AnyEvent", bound=Event)
_PERSON_FIELDS = {kind: {"assignee", "fixer", "by"}.intersection(kind.__slots__) for kind in get_args(Event)}
_MENTION = re.compile(r"(?<![\w.+-])(?:([\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)|@([\w-]{1,39}))")


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Letter case and a leading @ do not matter; * stands for anything."""
    name = name.casefold()
    return any(fnmatchcase(name, pattern.casefold().removeprefix("@").replace("[", "[[]")) for pattern in patterns)


@lru_cache(1 << 12)
def _is_placeholder(login: str, configured: tuple[str, ...]) -> bool:
    return matches(login, (*PLACEHOLDERS, *configured))


class Roster:
    def __init__(self, store: TrackerStore, settings: People, needs_info_label: str | None = None) -> None:
        self.store = store
        self.settings = settings
        self.needs_info_label = needs_info_label
        self._aliases = {alias.casefold(): login for alias, login in settings.aliases.items()}
        self.refresh()

    def refresh(self) -> None:
        self._known: dict[str, tuple[str, str]] = {}
        self._unassignable = self.store.mirror.unassignable()
        self._new_since = self.store.state.new_since
        self.refresh_declared()

    def refresh_declared(self) -> None:
        """Reload only the declared absences and owners, and the tracker's components and labels."""
        self._absences = {each.login.casefold(): each for each in self.store.team.absences()}
        self._ownerships = self.store.team.ownerships()
        self.listed, self.used = cache(self.store.catalogue.listed), cache(self.store.catalogue.used)

    def translate(self, event: AnyEvent) -> AnyEvent:
        """Return the event with aliases resolved, and with placeholder accounts and bots replaced by None."""
        changed: dict[str, Any] = {}
        for name in _PERSON_FIELDS[type(event)]:
            if (key := getattr(event, name)) != (owner := self._real_person(key)):
                changed[name] = owner
        if isinstance(event, Filed | Revised | Extended):
            changed["report"] = self.translate_report(event.report)
        if isinstance(event, Revised):
            changed["changes"] = tuple(map(self.translate, event.changes))
        return replace(event, **changed) if changed else event

    def translate_report(self, report: Report) -> Report:
        return replace(
            report,
            reporter=report.reporter and self._identify(report.reporter)[0],
            assignee=self._real_person(report.assignee),
            default_assignee=self._real_person(report.default_assignee),
            mentions=self._mentions(report),
        )

    def as_of_now(self, record: Record) -> Report:
        """Return the report as if it were filed now, with its current fields."""
        fields: dict[str, Any] = {name: getattr(record, name) for name in ("title", "product", "component", "labels")}
        return replace(record.report, created_at=self.store.today(), assignee=record.holder, **fields)

    @property
    def has_owners(self) -> bool:
        return bool(self._ownerships)

    def owners(self, product: str, component: str, labels: Collection[str]) -> dict[str, str]:
        """Map the key of each declared owner of such a report to what they own, unless they are barred now."""
        owners: dict[str, str] = {}
        for each in (each for each in self._ownerships if each.covers(product, component, labels)):
            key = self._real_person(self.store.mirror.key_of(each.login) or each.login)
            if key and not self.why_person_barred(key, self.store.today()):
                owners.setdefault(key, each.name)
        return owners

    def is_placeholder(self, key: str) -> bool:
        return self._real_person(key) is None

    def main_key(self, key: str) -> str:
        return self._identify(key)[0]

    def logins(self, key: str) -> list[str]:
        """Return the person's main login and its aliases."""
        login = self._identify(key)[1]
        return [login, *(alias for alias, main in self._aliases.items() if main.casefold() == login.casefold())]

    def why_barred(self, task: str, key: Key, at: float) -> PassedOver | None:
        """Return why the task may not suggest this then. The tracker's current lists do not apply to the past."""
        if TASKS[task].subject == "person":
            return self.why_person_barred(str(key), at)
        if TASKS[task].subject != "name" or at < self._new_since:
            return None
        listed = self.listed(TASKS[task].edit)
        return "retired" if listed is not None and key not in listed else None

    def why_barred_now(self, task: str, key: Key) -> PassedOver | None:
        return self.why_barred(task, key, self.store.today())

    def why_person_barred(self, key: str, at: float) -> PassedOver | None:
        names = self.logins(key)
        if any(matches(name, self.settings.excluded) for name in names):
            return "excluded"
        if any(matches(name, self.settings.away) for name in names):
            return "away"
        for absence in filter(None, (self._absences.get(name.casefold()) for name in names)):
            if absence.since <= at < absence.until:
                return "gone" if absence.until == math.inf else "away"
        return "unassignable" if key in self._unassignable and at >= self._new_since else None

    def _mentions(self, report: Report) -> tuple[str, ...]:
        text = f"{report.title}\n{report.body[:5000]}"
        names = dict.fromkeys(address or login for address, login in _MENTION.findall(text if "@" in text else ""))
        keys = (self.store.mirror.key_of(name) for name in islice(names, MOST_MENTIONS))
        return tuple(filter(None, map(self._real_person, keys)))

    def _real_person(self, key: str | None) -> str | None:
        if key is None:
            return None
        key, login = self._identify(key)
        return None if _is_placeholder(login, self.settings.placeholders) else key

    def _identify(self, key: str) -> tuple[str, str]:
        """Return the key and login of the person's main account. A login that a dump used as a key stays the key."""
        if key not in self._known:
            login = self.store.mirror.person(key).login
            main = self._aliases.get(login.casefold(), login)
            main_key = self.store.mirror.key_of(main)
            merged = main_key is not None and (main != login or main_key == login)
            self._known[key] = (main_key or key, main) if merged else (key, login)
        return self._known[key]
