"""This module gathers the evidence that an open report can be closed.

Nothing here is stored: each finding is worked out from the mirror as it is now, so it goes when its evidence does.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

from bot.actions.fields import finding_name
from bot.backlog import queries
from bot.backlog.queries import Ending, Mention
from bot.inbox.standings import Standings
from bot.store.rankings.fixes import FixGuess
from bot.store.reports.statements import Stated
from bot.store.tracker_store import TrackerStore
from bot.triage.roster import Roster
from bot.triage.team import team_of
from models.domain.changes import SHORT_HASH, names_of
from models.domain.events import Merged
from models.domain.rankings import Key, Reason
from models.domain.reports import DAY, ReportId
from models.tasks.registry import TASKS

Kind = Literal["change", "named", "said", "duplicate", "fixed", "unanswered", "owner"]

LEAST_FIX = 0.3
"""A guess that a change fixed a report needs this chance at the merge. On real trackers, few below it were right."""
LONG_AGO = 30 * DAY
SURENESS = {
    "said fixed": 0.8,
    "said duplicate": 0.6,
    "closed by a change": 0.7,
    "in a change's title": 0.4,
    "in a change's text": 0.15,
    "marked as asked": 0.45,
    "asked in a comment": 0.3,
}
"""These order the findings that have no chance among those that do. They are judgements, so no page shows them."""
HEDGED, DISCUSSED_SINCE, UNMERGED = 0.75, 0.3, 0.3
"""Sureness is scaled by these if a statement is hedged, if the thread went on, or if a named fix is not merged."""
NOTICED_WITHIN, OVERLOOKED, OVERLOOKED_IN_SIGHT = 30 * DAY, 0.6, 0.15
"""Most fixes are noticed within a month, so a guess's odds then fall, and further if the two texts were linked."""
SAME_VISIT = DAY
"""A member's comment this soon after a change or a statement belongs to it, and does not prolong the discussion."""
CONFIRMED = 4
"""Sureness is scaled by this if someone has since written that the problem is gone."""


@dataclass(frozen=True, slots=True)
class Finding:
    report: ReportId
    kind: Kind
    sureness: float
    chance: float | None = None
    """Only a model's guess has a chance."""
    task: str | None = None
    key: Key | None = None
    """This is the task's candidate: another report, or a person."""
    change: str | None = None
    at: float | None = None
    """The comment or the request that the finding rests on was made at this time."""
    reasons: tuple[Reason, ...] = ()
    closes: bool = False
    """The change says that it fixes the report."""

    @property
    def name(self) -> str:
        """Findings that point to the same change or the same candidate have one name, and are dismissed together."""
        if self.change is not None:
            return finding_name("change", self.change)
        return finding_name(self.kind, self.at if self.key is None else self.key)


class Evidence:
    """Iterating yields the findings on every open report, or on one."""

    def __init__(self, store: TrackerStore, roster: Roster, report: ReportId | None = None) -> None:
        self.store, self.report = store, report
        self.standings = Standings(store, roster)
        self._is_member = team_of(store, roster).is_member
        self._stated = store.mirror.statements.all(report)
        self._reverted = cache(self._is_reverted)

    def __iter__(self) -> Iterator[Finding]:
        for find in (self._guessed_fixes, self._named, self._said_fixed, self._matches, self._unanswered):
            yield from find()

    def awaits_answer(self, id: ReportId) -> bool:
        """Return whether the team has asked for information, and the reporter still has time to give it."""
        progress = self.standings.progress.get(id)
        return progress is not None and progress.is_asked and self.standings.today - progress.since < LONG_AGO

    def _guessed_fixes(self) -> Iterator[Finding]:
        found: set[ReportId] = set()
        for guess in self.store.fixes.on_open_reports(LEAST_FIX, self.report):
            change = None if guess.report in found else self.store.mirror.merged.get(guess.change)
            if change and not self._reverted(change.id) and (weight := self._weight(guess.report, change.at)):
                found.add(guess.report)
                chance = self._chance_now(guess, change)
                yield Finding(guess.report, "change", weight * chance, chance, change=change.id, reasons=guess.reasons)

    def _chance_now(self, guess: FixGuess, change: Merged) -> float:
        """Return the guess's chance, given that the report is still open."""
        cited = {name for each in self._stated.get(guess.report, ()) if each.kind == "cites" for name in each.named}
        is_in_sight = not cited.isdisjoint(names_of(change)) or guess.is_linked
        waited = min(max(self.standings.today - change.at, 0) / NOTICED_WITHIN, 1)
        right = guess.probability * (OVERLOOKED_IN_SIGHT if is_in_sight else OVERLOOKED) ** waited
        return float(round(right / (right + 1 - guess.probability), 4))

    def _named(self) -> Iterator[Finding]:
        """Only a report's surest mention counts. One that many changes name without closing it tracks a long task."""
        by_report: dict[ReportId, list[Mention]] = defaultdict(list)
        for mention in queries.mentions(self.store, self.report):
            by_report[mention.report].append(mention)
        for id, found in by_report.items():
            ordered = sorted(found, key=lambda each: (each.closes, each.is_in_title, each.merged_at), reverse=True)
            best = next((each for each in ordered if not self._reverted(each.change)), None)
            if best and (weight := self._weight(id, best.merged_at)):
                where = "in a change's title" if best.is_in_title else "in a change's text"
                sureness = SURENESS["closed by a change"] if best.closes else SURENESS[where] / len(found)
                is_last = best.merged_at >= max(each.merged_at for each in found) - SAME_VISIT
                sureness *= weight * (1 if is_last else DISCUSSED_SINCE)
                yield Finding(id, "named", sureness, change=best.change, closes=best.closes)

    def _said_fixed(self) -> Iterator[Finding]:
        for id, said, weight in self._said("fixed"):
            changes = self.store.mirror.merged.named(map(str, said.named))
            standing = [each for each in changes if not self._reverted(each.id)]
            if changes and not standing:
                continue
            is_unmerged = not changes and any(len(str(name)) < SHORT_HASH for name in said.named)
            sureness = SURENESS["said fixed"] * weight * (UNMERGED if is_unmerged else 1)
            yield Finding(id, "said", sureness, change=standing[0].id if standing else None, at=said.at)

    def _matches(self) -> Iterator[Finding]:
        """Yield the models' matches, and those that the team has stated, as the other reports stand now."""
        task = next(name for name, each in TASKS.items() if each.subject == "report" and each.edit)
        guessed = [each for each in self.store.backlog.guesses(self.report) if each.task == task]
        said = list(self._said("duplicate"))
        pairs = [*((each.report, each.key) for each in guessed), *((id, each.named[0]) for id, each, _ in said)]
        endings = queries.endings(self.store, {id for pair in pairs for id in pair})
        for id, stated, weight in said:
            if (other := stated.named[0]) != id and (kind := self._kind_of_match(id, other, endings)):
                yield Finding(id, kind, SURENESS["said duplicate"] * weight, None, task, other, at=stated.at)
        for id, _, other, chance in guessed:
            kind = self._kind_of_match(id, other, endings)
            if kind == "fixed" or (kind and _filing_order(other, endings) < _filing_order(id, endings)):
                yield Finding(id, kind, chance, chance, task, other)

    def _kind_of_match(self, id: ReportId, other: ReportId, endings: dict[ReportId, Ending]) -> Kind | None:
        """A fix has evidently not helped if it came before the filing, or before someone met the problem again."""
        if (theirs := endings.get(other)) is None:
            return None
        if theirs.resolution is None or theirs.closed_at is None:
            return "duplicate"
        has_helped = theirs.closed_at > endings[id].filed_at and self._weight(id, theirs.closed_at)
        return "fixed" if theirs.resolution == "fixed" and has_helped else None

    def _unanswered(self) -> Iterator[Finding]:
        """The team's request is a flag, a label, a question from the inbox, or a last comment that asks for more."""
        asked = {
            id: (said.at, weight) for id, said, weight in self._said("request") if said.at == self._stated[id][-1].at
        }
        for id, progress in self.standings.progress.items():
            if self.report not in (None, id):
                continue
            if progress.is_asked:
                at, sureness = progress.since, SURENESS["marked as asked"]
            elif id in asked and progress.turn == "waiting":
                at, sureness = asked[id][0], SURENESS["asked in a comment"] * asked[id][1]
            else:
                continue
            if self.standings.today - at >= LONG_AGO:
                yield Finding(id, "unanswered", sureness, at=at)

    def _said(self, kind: str) -> Iterator[tuple[ReportId, Stated, float]]:
        """Yield each report's last statement of this kind by a member of the team, with its weight, if it stands."""
        for id, stated in self._stated.items():
            said = next((each for each in reversed(stated) if each.kind == kind and self._is_member(each.by)), None)
            if said and (weight := self._weight(id, said.at)):
                yield id, said, weight * (HEDGED if said.is_hedged else 1)

    def _weight(self, id: ReportId, at: float) -> float:
        """Return how much is left of evidence from that time: nothing once someone says that the problem persists."""
        later = [each for each in self._stated.get(id, ()) if each.at > at]
        if verdicts := [each.kind for each in later if each.kind in ("fixed", "persists")]:
            return CONFIRMED if verdicts[-1] == "fixed" else 0
        went_on = later and (later[-1].at > at + SAME_VISIT or not self._is_member(later[-1].by))
        return DISCUSSED_SINCE if went_on else 1

    def _is_reverted(self, id: str) -> bool:
        merged = self.store.mirror.merged
        change = merged.get(id) if id in self._maybe_reverted else None
        return change is not None and merged.revert_of(change) is not None

    @cached_property
    def _maybe_reverted(self) -> set[str]:
        return queries.named_by_reverts(self.store)


def _filing_order(id: ReportId, endings: dict[ReportId, Ending]) -> tuple[float, str]:
    """Of two open reports the later is the duplicate. Of two that were filed in one second, the lower id is earlier."""
    return endings[id].filed_at, str(id).zfill(20)
