from dataclasses import dataclass, field, replace
from typing import Any, Literal

from models.domain.reports import ReportId

Key = ReportId
"""A candidate's key is a person's key, a report's id, or the name of a component or label."""

PLACES = 10
MOST_SHOWN = 3
LIKELY = 0.5
LEAST_GUESS = 0.05
"""A guess for a merged change is explained and kept only if it has at least this probability."""
DECLARED = "declared"
"""A reason of this kind cites a declared owner. No model gives it: it is added when a guess is shown."""
NAMED = "named"
"""A reason of this kind says that the title has the name of the component or label."""
EXPLAINED = 5
"""Rankers of people explain this many candidates: those shown, and any passed over before them."""

Silence = Literal[
    "off",
    "nothing",
    "assigned",
    "reporter",
    "default",
    "usual",
    "vague",
    "record",
    "unsure",
    "share",
    "cited",
    "sibling",
    "spam",
    "flood",
    "overtaken",
]
PassedOver = Literal[
    "reporter",
    "left",
    "away",
    "gone",
    "excluded",
    "unassignable",
    "unlikely",
    "cited",
    "sibling",
    "other error",
    "unexplained",
    "retired",
]


@dataclass(frozen=True, slots=True)
class Reason:
    """A reason is a fact that a reader can check. The templates hold the wording for each kind.

    `report`, `change` (a merged change) and `name` (a component or label) say what it cites. It is dropped if that
    report is hidden, or if the `words` that it quotes from the new report are edited away.
    """

    kind: str
    count: int = 0
    total: int = 0
    report: ReportId | None = None
    words: tuple[str, ...] = ()
    change: str | None = None
    name: str | None = None
    is_private: bool = False
    """The fact comes from a clone, so no comment or API may give it."""

    def without_report(self) -> "Reason | None":
        """Return what may be said when the cited report is hidden. Only a count stands without its example."""
        return replace(self, report=None) if self.total else None


@dataclass(frozen=True, slots=True)
class Candidate:
    key: Key
    score: float
    """Higher is better. If the ranker states probabilities, this is the probability before calibration."""
    reasons: tuple[Reason, ...] = ()
    """The strongest reason comes first."""
    state: str | None = None
    """If the candidate is a report, this is its state when it was ranked."""
    probability: float | None = None
    """This is the probability that the candidate is the right answer, if the report has one."""
    passed_over: PassedOver | None = None
    chance: float | None = None
    """This is the probability that a comment that names the candidate will be confirmed."""
    may_take: bool = False
    """This is True for a person on a project that often assigns its reports. Only then may a comment suggest that."""

    @property
    def is_likely(self) -> bool:
        """A report is a likely duplicate only if neither its probability nor its chance says otherwise."""
        if self.state and self.probability is not None and self.probability < LIKELY:
            return False
        return (self.chance or self.probability or 0) >= LIKELY


@dataclass(frozen=True, slots=True)
class Example:
    """An example holds a shortlist as it was ranked, for training. `features` has a row for each key."""

    keys: tuple[Key, ...]
    features: Any


@dataclass(frozen=True, slots=True)
class Ranking:
    task: str
    model: str
    candidates: tuple[Candidate, ...]
    version: int = 0
    """The version counts the model's adopted fits. It is 0 for a model that was never fitted."""
    shadow: bool = False
    """A shadow model is scored, but never used for comments."""
    picks: tuple[Key, ...] = ()
    """A comment would name these candidates."""
    confidence: float | None = None
    """The confidence in the picks is None if it has no bearing on whether the bot comments."""
    silence: Silence | None = None
    level: float | None = field(default=None, compare=False)
    """This is the highest precision target at which the bot would have commented."""
    example: Example | None = field(default=None, compare=False)

    @property
    def shown(self) -> tuple[Candidate, ...]:
        if self.silence or self.shadow:
            return ()
        return tuple(candidate for key in self.picks for candidate in self.candidates if candidate.key == key)


@dataclass(frozen=True, slots=True)
class Suggestion:
    id: ReportId
    rankings: tuple[Ranking, ...]

    def primary(self, task: str) -> Ranking:
        return next(ranking for ranking in self.rankings if ranking.task == task and not ranking.shadow)

    @property
    def speaks(self) -> bool:
        return any(ranking.shown for ranking in self.rankings)


@dataclass(frozen=True, slots=True)
class ChangeSuggestion:
    """These are all the rankings of the open reports for one merged change."""

    change: str
    rankings: tuple[Ranking, ...]


@dataclass(frozen=True, slots=True)
class SecondLook:
    """The primary models ranked the report again, after its reporter added to it at `position` in the log."""

    suggestion: Suggestion
    position: int
    had_spoken: bool
    """This is True if an earlier ranking of the report had something to show."""
