"""This module finds the person, report, component or label that a triager is typing, and says if Enter may take it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from adapters.tracker import Record
from bot.actions.comments.drafting import Drafter, NamedCandidate
from bot.store.reports.addresses import read_address
from bot.triage.roster import Roster
from bot.web.view import Section
from models.domain.rankings import Candidate, Key
from models.domain.reports import possible_ids, split_component
from models.tasks.registry import TASKS

FOUND = 8


@dataclass(frozen=True, slots=True)
class Found:
    """Exact matches come first."""

    matches: list[NamedCandidate]
    exact: int
    """This many of the matches are called exactly what was typed."""
    is_sure: bool
    """The first match is the only exact one, or else the only one."""
    is_site_unknown: bool = False
    """The match has the number in a pasted address, but it cannot be told whether that is this tracker's."""

    def __len__(self) -> int:
        return len(self.matches)


@dataclass(frozen=True, slots=True)
class Search:
    """A search is for one task's answer on one report."""

    section: Section
    roster: Roster
    record: Record
    task: str

    def find(self, text: str) -> Found:
        finders = {"person": self._people, "report": self._reports, "name": self._names}
        return finders[TASKS[self.task].subject](text.strip())

    def _people(self, text: str) -> Found:
        """Someone who is away is found only by their whole login. `dora` may be a newcomer, and not `isadora`."""
        people = self.section.store.catalogue.find_people(text, FOUND)
        logins = {each.key: each.login.casefold() for each in people if not self.roster.is_placeholder(each.key)}
        typed = text.removeprefix("@").casefold()
        whole = [key for key, login in logins.items() if login == typed]
        exact = whole or [key for key, login in logins.items() if login.split("@")[0] == typed]
        found = self._found([key for key in logins if not self.roster.why_barred_now(self.task, key)], exact)
        if exact or not found:
            return found
        person = found.matches[0].person
        begins_a_word = person and re.search(rf"(?<!\w){re.escape(typed)}", f"{person.login} {person.name}".casefold())
        return replace(found, is_sure=found.is_sure and bool(begins_a_word))

    def _names(self, text: str) -> Found:
        """The report's own product comes first among components of one name, but the triager must pick."""
        typed, known = text.casefold(), self.section.names(TASKS[self.task].edit)
        names = sorted(
            (name for name in known if all(word in name.casefold() for word in typed.split())),
            key=lambda name: (split_component(name)[0] != self.record.product, len(name)),
        )
        whole = [name for name in names if name.casefold() == typed]
        return self._found(names, whole or [name for name in names if split_component(name)[1].casefold() == typed])

    def _reports(self, text: str) -> Found:
        """A number that is found only in a title is never taken unasked."""
        store, address = self.section.store, read_address(text)
        if record := store.mirror.find(text):
            return self._found([], [record.report.id])
        if address is None:
            found = self._found(store.catalogue.find_titles(text, FOUND), [])
            return Found(found.matches, 0, found.is_sure and possible_ids(text) == [text])
        may_be_ours = not address.is_of_repository and store.mirror.site() is None
        matches = self._found(possible_ids(address.id) if may_be_ours else [], []).matches
        return Found(matches, 0, is_sure=False, is_site_unknown=bool(matches))

    def _found(self, keys: Sequence[Key], exact: Sequence[Key]) -> Found:
        is_report = TASKS[self.task].subject == "report"
        shown = [key for key in dict.fromkeys((*exact, *keys)) if not is_report or key != self.record.report.id][:FOUND]
        candidates = (Candidate(key, 0, passed_over=self.roster.why_barred_now(self.task, key)) for key in shown)
        matches = list(Drafter(self.section.store.mirror, self.record, current=True).name(self.task, candidates))
        return Found(matches, len(exact), is_sure=len(matches) == 1 or len(exact) == 1)
