"""Who is who: aliases, placeholder accounts, declared owners, and who or what is not to be named."""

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
Told = TypeVar("Told", bound=Event)
_PEOPLE = {kind: {"assignee", "fixer", "by"}.intersection(kind.__slots__) for kind in get_args(Event)}
_MENTION = re.compile(r"(?<![\w.+-])(?:([\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)|@([\w-]{1,39}))")


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Letter case and a leading @ do not matter; * stands for anything."""
    name = name.casefold()
    return any(fnmatchcase(name, pattern.casefold().removeprefix("@").replace("[", "[[]")) for pattern in patterns)


@lru_cache(1 << 12)
def _is_placeholder(login: str, configured: tuple[str, ...]) -> bool:
    return matches(login, (*PLACEHOLDERS, *configured))


class Roster:
    def __init__(self, store: TrackerStore, settings: People) -> None:
        self.store = store
        self.settings = settings
        self._aliases = {alias.casefold(): login for alias, login in settings.aliases.items()}
        self.refresh()

    def refresh(self) -> None:
        """Take in what the mirror has learned of people since."""
        self._known: dict[str, tuple[str, str]] = {}
        self._unassignable = self.store.mirror.unassignable()
        self._new_since = self.store.state.new_since
        self.refresh_declared()

    def refresh_declared(self) -> None:
        """Take in what triagers have declared since, and what the tracker now offers."""
        self._absences = {each.login.casefold(): each for each in self.store.team.absences()}
        self._ownerships = self.store.team.ownerships()
        self._listed = cache(self.store.catalogue.listed)

    def translate(self, event: Told) -> Told:
        """The event with aliases resolved, and no placeholder or bot as an owner or an actor."""
        changed: dict[str, Any] = {}
        for name in _PEOPLE[type(event)]:
            if (key := getattr(event, name)) != (owner := self._owner(key)):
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
            assignee=self._owner(report.assignee),
            default_assignee=self._owner(report.default_assignee),
            mentions=self._mentions(report),
            owners=self.owners(report.product, report.component, report.labels, report.created_at),
        )

    def as_of_now(self, record: Record) -> Report:
        """The report as it would be if it were filed now, where it stands."""
        fields: dict[str, Any] = {name: getattr(record, name) for name in ("title", "product", "component", "labels")}
        return replace(record.report, created_at=self.store.today(), assignee=record.holder, **fields)

    def owners(self, product: str, component: str, labels: Collection[str], at: float) -> tuple[tuple[str, str], ...]:
        """The keys of those who were by then declared to own such a report, and for what."""
        owning = (each for each in self._ownerships if each.since <= at and each.covers(product, component, labels))
        return tuple(
            (self._identify(self.store.mirror.key_of(each.login) or each.login)[0], each.name) for each in owning
        )

    def is_nobody(self, key: str) -> bool:
        return self._owner(key) is None

    def bars(self, task: str, key: Key, at: float) -> PassedOver | None:
        """Why a task may not name this at that time. What the tracker says today does not apply to a replayed past."""
        if TASKS[task].subject == "person":
            return self.bars_person(str(key), at)
        listed = self._listed(TASKS[task].edit) if TASKS[task].subject == "name" and at >= self._new_since else None
        return "retired" if listed is not None and key not in listed else None

    def bars_now(self, task: str, key: Key) -> PassedOver | None:
        return self.bars(task, key, self.store.today())

    def bars_person(self, key: str, at: float) -> PassedOver | None:
        login = self._identify(key)[1]
        names = [login, *(alias for alias, main in self._aliases.items() if main.casefold() == login.casefold())]
        if any(matches(name, self.settings.excluded) for name in names):
            return "excluded"
        if any(matches(name, self.settings.away) for name in names):
            return "away"
        for absence in filter(None, (self._absences.get(name.casefold()) for name in names)):
            if absence.since <= at < absence.until:
                return "gone" if absence.until == math.inf else "away"
        return "unassignable" if key in self._unassignable and at >= self._new_since else None

    def _mentions(self, report: Report) -> tuple[str, ...]:
        """The people whose @login or address is in the text."""
        text = f"{report.title}\n{report.body[:5000]}"
        names = dict.fromkeys(address or login for address, login in _MENTION.findall(text if "@" in text else ""))
        keys = (self.store.mirror.key_of(name) for name in islice(names, MOST_MENTIONS))
        return tuple(filter(None, map(self._owner, keys)))

    def _owner(self, key: str | None) -> str | None:
        if key is None:
            return None
        key, login = self._identify(key)
        return None if _is_placeholder(login, self.settings.placeholders) else key

    def _identify(self, key: str) -> tuple[str, str]:
        """The key and login of the person's main account. Where a dump knew them by login, that stays their key."""
        if key not in self._known:
            login = self.store.mirror.person(key).login
            main = self._aliases.get(login.casefold(), login)
            main_key = self.store.mirror.key_of(main)
            merged = main_key is not None and (main != login or main_key == login)
            self._known[key] = (main_key or key, main) if merged else (key, login)
        return self._known[key]
