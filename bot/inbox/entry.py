"""An entry shows a triager one report, with its thread, its best current guesses and what has been decided."""

import json
import secrets
from functools import cached_property
from hashlib import blake2s
from itertools import islice

from adapters.tracker import Record
from bot.actions.comments.drafting import Drafter, NamedCandidate, primary_rankings
from bot.actions.decided import LoggedDecision
from bot.actions.fields import Seen, count_changes
from bot.actions.kinds.ask import name_empty_parts
from bot.actions.triager import Triager
from bot.config.schema import SavedReply
from bot.inbox.cited import CitedChange, changes_cited_by
from bot.inbox.comparison import Comparison, Text
from bot.inbox.listing import Filter, Listing
from bot.inbox.matches import Match
from bot.inbox.replies import saved_replies
from bot.inbox.search import Found, Search
from bot.inbox.standings import STORM, Standing, standing_of
from bot.inbox.thread import Thread
from bot.store.actions.log import Action
from bot.suggestions.case import Case
from bot.triage.guesses import as_shown
from bot.triage.team import team_of
from bot.web.view import Section
from models.domain.rankings import DECLARED, MOST_SHOWN, NAMED, Candidate, Suggestion
from models.domain.reports import ReportId, component_key, is_ruled_out
from models.tasks.registry import TASKS

JUNK_AT_ONCE = 30
WEAK = {"person": 0.15, "name": 0.15, "report": 0.02}
"""A guess with a lower chance is folded. A similar report is worth reading even if it is seldom the original."""


def token_of(record: Record, log: list[LoggedDecision]) -> str:
    """Return the form value that names a report as a page shows it, with these decisions."""
    seen = Seen(count_changes(record.changes), log[0].decision.id if log else 0, secrets.token_hex(4))
    return json.dumps([record.report.id, seen])


class Entry:
    def __init__(self, section: Section, triager: Triager, record: Record, listing: Listing | None = None) -> None:
        self.section, self.store, self.triager = section, section.store, triager
        self.record, self.id = record, record.report.id
        self.roster = section.bot.roster()
        self._is_member = team_of(self.store, self.roster).is_member
        self._listing = listing
        section.bot.viewed.note(self.id)

    @cached_property
    def case(self) -> Case:
        logged = self.store.suggestions.suggestion(self.id) or Suggestion(self.id, ())
        return Case(self.store, self.section.renderer, self.record, logged, roster=self.roster)

    @cached_property
    def suggestion(self) -> Suggestion | None:
        """Return the latest suggestion. A report that was never ranked is ranked now, if the models are ready."""
        found = self.store.backlog.rankings.suggestion(self.id) or self.store.suggestion(self.id)
        return found or self.section.consult(self.roster.as_of_now(self.record), patience=1)

    @cached_property
    def guesses(self) -> dict[str, list[NamedCandidate]]:
        """Tasks are in the order of a comment. One with neither guesses nor names to choose from is left out."""
        rankings = primary_rankings(as_shown(self.suggestion or Suggestion(self.id, ()), self.record, self.roster))
        guesses = {task: self._guess(task, rankings[task].candidates if task in rankings else ()) for task in TASKS}
        return {
            name: found
            for name, found in sorted(guesses.items(), key=lambda each: -TASKS[each[0]].precedence)
            if found or TASKS[name].subject != "name" or self.section.names(TASKS[name].edit)
        }

    def count_strong(self, guesses: list[NamedCandidate]) -> int:
        """Return how many are shown. The weak guesses after the last strong one are folded."""
        return max((place for place, each in enumerate(guesses, 1) if not self._is_weak(each)), default=0)

    def _is_weak(self, named: NamedCandidate) -> bool:
        """A declared owner is never folded, and neither is a first guess that the title names."""
        candidate, kinds = named.candidate, {each.reason.kind for each in named.facts}
        is_first = named is self.guesses[named.task][0]
        if candidate.probability is None or DECLARED in kinds or (NAMED in kinds and is_first):
            return False
        return max(candidate.probability, candidate.chance or 0) < WEAK[TASKS[named.task].subject]

    def match(self, similar: Record) -> Match:
        match = Match(self.store, similar, self.id, self._is_member)
        if match.answered:
            self.section.bot.viewed.note(match.answered[0].report.id)
        return match

    @cached_property
    def thread(self) -> Thread:
        return Thread(self.store, self.record, self._is_member)

    @cached_property
    def cited(self) -> list[CitedChange]:
        return changes_cited_by(self.store, self.record)

    @cached_property
    def standing(self) -> Standing | None:
        return self._listing.standing(self.id) if self._listing else standing_of(self.store, self.roster, self.record)

    @property
    def is_by_team(self) -> bool:
        return self._is_member(self.record.report.reporter)

    @cached_property
    def saved_replies(self) -> dict[str, SavedReply]:
        return saved_replies(self.section.bot.config, self.triager.allowed)

    @property
    def empty_parts(self) -> str:
        return name_empty_parts(self.record)

    @property
    def replies_off_tracker(self) -> list[Action]:
        """Return the replies that the thread does not show: any that are on their way, and the last if it failed."""
        written = [each for each in self._actions if each.text]
        coming = ("ready", "sending", "noted", "posted")
        return [each for each in written if each.effect_at is None and (each.state in coming or each is written[-1])]

    @cached_property
    def version(self) -> str:
        """This changes whenever the entry would look different."""
        parts = self.record, self.store.mirror.comments.on(self.id), self._actions, self.news, self.suggestion is None
        decisions = [each.decision for each in self.log]
        return blake2s(ascii((parts, self.cited, decisions, self.case.action)).encode(), digest_size=8).hexdigest()

    @property
    def news(self) -> str:
        """This changes whenever someone else has done something that the triager should see before deciding."""
        others = [(each.decision.id, each.stands) for each in self.log if each.decision.who != self.triager.who]
        comment = self.case.action
        revision = comment.revision if comment and comment.state == "waiting" else None
        return json.dumps([count_changes(self.record.changes).total(), others[:1], revision])

    @cached_property
    def junk(self) -> list[tuple[Record, str]]:
        """If this report looks like spam or an unfilled form, return it and the others that do, each with its flag."""
        if not (self.standing and self.standing.junk):
            return []
        listing = self._listing or Listing(self.store, self.roster, Filter())
        ids = list(dict.fromkeys([self.id, *listing.junk]))[:JUNK_AT_ONCE]
        found = ((self.store.mirror.record(id), listing.standing(id)) for id in ids)
        return [(record, standing.junk) for record, standing in found if record and standing]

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

    def token_of(self, other: Record) -> str:
        return self.token if other.report.id == self.id else token_of(other, self.triager.log_of(other.report.id))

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

    def search(self, task: str, text: str) -> Found:
        return Search(self.section, self.roster, self.record, task).find(text)

    @cached_property
    def _actions(self) -> list[Action]:
        return self.store.actions.decided_on(self.id)

    @cached_property
    def _drafter(self) -> Drafter:
        return Drafter(self.store.mirror, self.record, current=True)

    def _guess(self, task: str, candidates: tuple[Candidate, ...]) -> list[NamedCandidate]:
        record = self.record
        had = (*record.labels, component_key(record.product, record.component)) if TASKS[task].subject == "name" else ()
        possible = (each for each in candidates if each.passed_over != "left" and not is_ruled_out(str(each.key), had))
        named = (each for each in self._drafter.name(task, possible) if not self._repeats_this(each))
        return list(islice(named, MOST_SHOWN))

    def _repeats_this(self, named: NamedCandidate) -> bool:
        return bool(named.record and named.record.resolution and named.record.resolution.duplicate_of == self.id)
