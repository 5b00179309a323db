"""This module gathers one tracker's tables and its clock."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from bot.store.actions.decisions import Aside, Decisions
from bot.store.actions.log import Actions
from bot.store.actions.team import Team
from bot.store.files.cache import Cache
from bot.store.files.database import Database
from bot.store.problems import Problems
from bot.store.rankings.backlog import Backlog
from bot.store.rankings.change_rankings import ChangeRankings
from bot.store.rankings.fixes import Fixes
from bot.store.rankings.provisional import Provisional
from bot.store.rankings.second_looks import SecondLooks
from bot.store.rankings.storms import Storms
from bot.store.rankings.suggestions import SuggestionLog
from bot.store.rankings.table import cited_in
from bot.store.reports.catalogue import Catalogue
from bot.store.reports.changes import Changes
from bot.store.reports.clones import Clones
from bot.store.reports.mirror import Mirror
from bot.store.trackers import Trackers, TrackerState
from models.domain.rankings import Suggestion
from models.domain.reports import ReportId


class Tables:
    def __init__(
        self, database: Database, key: str, name: str, cache: Cache | None, clock: Callable[[], float]
    ) -> None:
        """`name` is what the configuration calls the tracker, which may have changed since the bot last ran."""
        self.database, self.key, self.name, self.cache, self.clock = database, key, name, cache, clock
        self.mirror = Mirror(database, key)
        self.events = self.mirror.events
        self.changes = Changes(database, key)
        self.clones = Clones(database, key)
        self.catalogue = Catalogue(database, key)
        self.suggestions = SuggestionLog(database, key)
        self.second_looks = SecondLooks(database, key)
        self.backlog = Backlog(database, key)
        self.all_rankings = self.suggestions.rankings, self.second_looks.rankings, self.backlog.rankings
        self.change_rankings = ChangeRankings(database, key)
        self.fixes = Fixes(database, key)
        self.storms = Storms(database, key)
        self.provisional = Provisional(database, key)
        self.actions = Actions(database, key)
        self.decisions = Decisions(database, key)
        self.aside = Aside(database, key)
        self.team = Team(database, key)
        self.problems = Problems(database, key)

    @property
    def state(self) -> TrackerState:
        return replace(Trackers(self.database).get(self.key), name=self.name)

    def update(self, **columns: Any) -> None:
        Trackers(self.database).update(self.key, **columns)

    def now(self) -> float:
        """Return the tracker's time, going by how far its clock was from ours when it was last read."""
        return self.clock() + self.state.skew

    def today(self) -> float:
        """Return the time as of which a report is ranked on request. In a replay that is just after the last filing."""
        return max((self.mirror.filing_time(1) or 0) + 1, 0 if self.state.is_replay else self.now())

    def suggestion(self, id: ReportId) -> Suggestion | None:
        """Return the suggestion that a comment on the report is drafted from."""
        return self.second_looks.rankings.suggestion(id) or self.suggestions.suggestion(id)

    def cited_on(self, id: ReportId) -> set[ReportId]:
        """Return the reports that any stored ranking of this one lists or rests a reason on."""
        return {each for table in self.all_rankings if (found := table.suggestion(id)) for each in cited_in(found)}
