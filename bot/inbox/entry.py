"""An entry shows a triager one report, with its best current guesses and what has been decided."""

import json
import secrets
from functools import cached_property
from itertools import islice

from adapters.tracker import Record
from bot.actions.comments.drafting import Drafter, NamedCandidate, primary_rankings
from bot.actions.decided import LoggedDecision
from bot.actions.fields import Seen, count_changes
from bot.actions.triager import Triager
from bot.inbox.comparison import Comparison, Text
from bot.inbox.listing import STORM, Filter, Listing
from bot.suggestions.case import Case
from bot.web.view import Section
from models.domain.rankings import DECLARED, MOST_SHOWN, Candidate, Reason, Suggestion
from models.domain.reports import ReportId, component_key, is_ruled_out
from models.tasks.registry import TASKS

FOUND = 8


def token_of(record: Record, log: list[LoggedDecision]) -> str:
    """Return the form value that names a report as a page shows it, with these decisions."""
    seen = Seen(count_changes(record.changes), log[0].decision.id if log else 0, secrets.token_hex(4))
    return json.dumps([record.report.id, seen])


class Entry:
    def __init__(self, section: Section, triager: Triager, record: Record, listing: Listing | None = None) -> None:
        self.section, self.store, self.triager = section, section.store, triager
        self.record, self.id = record, record.report.id
        self.roster = section.bot.roster()
        self._listing = listing

    @cached_property
    def case(self) -> Case:
        logged = self.store.suggestions.suggestion(self.id) or Suggestion(self.id, ())
        return Case(self.store, self.section.renderer, self.record, logged)

    @cached_property
    def suggestion(self) -> Suggestion | None:
        """Return the latest suggestion. A report that was never ranked is ranked now, if the models are ready."""
        found = self.store.backlog_rankings.suggestion(self.id) or self.store.suggestion(self.id)
        return found or self.section.consult(self.roster.as_of_now(self.record), patience=1)

    @cached_property
    def guesses(self) -> dict[str, list[NamedCandidate]]:
        """A task with neither guesses nor names to choose from is left out."""
        rankings = primary_rankings(self.suggestion) if self.suggestion else {}
        guesses = {task: self._guess(task, rankings[task].candidates if task in rankings else ()) for task in TASKS}
        return {
            name: found
            for (name, found), task in zip(guesses.items(), TASKS.values(), strict=True)
            if found or task.subject != "name" or self.section.names(task.edit)
        }

    @property
    def holder(self) -> str | None:
        key = self.record.holder
        return self.store.mirror.login_of(key) if key and not self.roster.is_placeholder(key) else None

    @cached_property
    def log(self) -> list[LoggedDecision]:
        return self.triager.log_of(self.id)

    @cached_property
    def token(self) -> str:
        """The entry's forms send this back, to say what it showed."""
        return token_of(self.record, self.log)

    @cached_property
    def storm(self) -> tuple[Record, list[Record]] | None:
        """If this entry stands for a burst of duplicates, return the original and its repeats."""
        originals, look_up = self.store.storms.originals(), self.store.mirror.record
        if list(originals.values()).count(originals.get(self.id, self.id)) < STORM:
            return None
        storm = (self._listing or Listing(self.store, self.roster, Filter())).storms.get(self.id)
        original = storm and look_up(storm[0])
        return (original, list(filter(None, map(look_up, storm[1])))) if storm and original else None

    def token_of(self, repeat: Record) -> str:
        return token_of(repeat, self.triager.log_of(repeat.report.id))

    def why_repeat(self, record: Record) -> NamedCandidate | None:
        """Return the match that put a report in the storm."""
        suggestion, drafter = self.store.suggestion(record.report.id), Drafter(self.store.mirror, record)
        rankings = primary_rankings(suggestion).values() if suggestion else ()
        matches = (
            drafter.name(each.task, each.candidates[:1]) for each in rankings if TASKS[each.task].subject == "report"
        )
        return next((named for found in matches for named in found), None)

    @cached_property
    def text(self) -> Text:
        return Comparison(self.store.mirror, self.record).ours

    def compare(self, other: ReportId) -> Comparison | None:
        named = [each for found in self.guesses.values() for each in found if each.record and each.label == other]
        quoted = [words for each in named for fact in each.facts for words in fact.reason.words]
        record = self.store.mirror.record(other)
        return Comparison(self.store.mirror, self.record, record, quoted) if record else None

    def search(self, task: str, text: str) -> list[NamedCandidate]:
        """An exact match comes first."""
        catalogue, subject, text = self.store.catalogue, TASKS[task].subject, text.strip()
        keys: list[ReportId]
        if subject == "person":
            keys = [each.key for each in catalogue.find_people(text, FOUND) if not self.roster.is_placeholder(each.key)]
        elif subject == "report":
            keys = [id for id in catalogue.find_reports(text, FOUND) if id != self.id]
        else:
            words, exact = (
                text.casefold().split(),
                (text.casefold(), component_key(self.record.product, text).casefold()),
            )
            names = (name for name in self.section.names(TASKS[task].edit) if all(w in name.casefold() for w in words))
            keys = [*sorted(names, key=lambda name: (name.casefold() not in exact, len(name)))[:FOUND]]
        found = (Candidate(key, 0, passed_over=self.roster.why_barred_now(task, key)) for key in keys)
        return list(self._drafter.name(task, found))

    @cached_property
    def _drafter(self) -> Drafter:
        return Drafter(self.store.mirror, self.record, current=True)

    def _guess(self, task: str, candidates: tuple[Candidate, ...]) -> list[NamedCandidate]:
        """Owners who were declared since the ranking come first."""
        record, listed, today = self.record, list(candidates), self.store.today()
        if TASKS[task].subject == "person":
            owners = dict(self.roster.owners(record.product, record.component, record.labels, today))
            weighed = {each.key for each in listed if any(reason.kind == DECLARED for reason in each.reasons)}
            news = {
                key: Candidate(key, 0, (Reason(DECLARED, name=name),))
                for key, name in owners.items()
                if key not in weighed
            }
            listed = [*news.values(), *(each for each in listed if each.key not in news and each.passed_over != "left")]
        had = (*record.labels, component_key(record.product, record.component)) if TASKS[task].subject == "name" else ()
        possible = (
            each
            for each in listed
            if not is_ruled_out(str(each.key), had) and not self.roster.why_barred(task, each.key, today)
        )
        named = (each for each in self._drafter.name(task, possible) if not self._repeats_this(each))
        return list(islice(named, MOST_SHOWN))

    def _repeats_this(self, named: NamedCandidate) -> bool:
        return bool(named.record and named.record.resolution and named.record.resolution.duplicate_of == self.id)
