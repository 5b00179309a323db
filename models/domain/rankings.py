"""What a ranker says of a report, and what the bot makes of it."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from models.domain.reports import ReportId

Key = ReportId
"""A person's key, a report's id, or a name."""

PLACES = 10
MOST_SHOWN = 3
LIKELY = 0.5
DECLARED = "declared"
"""The kind of reason that rests on a triager's word, and falls when that is taken back."""
EXPLAINED = 5
"""Rankers of people give reasons for this many: those shown, and any passed over before them."""

Silence = Literal[
    "off",
    "nothing",
    "assigned",
    "reporter",
    "default",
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
    "unexplained",
    "retired",
]


@dataclass(frozen=True, slots=True)
class Reason:
    """A fact that a reader can check. The templates hold the wording for each kind."""

    kind: str
    count: int = 0
    total: int = 0
    report: ReportId | None = None
    """A report that the fact rests on. The reason falls if that report is hidden."""
    words: tuple[str, ...] = ()
    """Text that it quotes from the new report. The reason falls if the text is edited away."""
    change: str | None = None
    """A merged change that the fact rests on."""
    name: str | None = None
    """A component or label that it rests on."""

    def without_report(self) -> "Reason | None":
        """What is left when its report may not be named: a tally stands without its example."""
        return replace(self, report=None) if self.total else None


@dataclass(frozen=True, slots=True)
class Candidate:
    key: Key
    score: float
    """Higher is better; a probability before calibration if the ranker states probabilities."""
    reasons: tuple[Reason, ...] = ()
    """Strongest first."""
    state: str | None = None
    """A report's state at the moment of ranking."""
    probability: float | None = None
    """Of being the right answer, if the report has one."""
    passed_over: PassedOver | None = None
    chance: float | None = None
    """That naming it would be borne out."""

    @property
    def is_likely(self) -> bool:
        return (self.chance or self.probability or 0) >= LIKELY


@dataclass(frozen=True, slots=True)
class Example:
    """A shortlist and its features as they were when the report was ranked; labelled once the outcome is known."""

    keys: tuple[Key, ...]
    features: Any
    """An array of candidates by features."""


@dataclass(frozen=True, slots=True)
class Ranking:
    """One model's answer for one report."""

    task: str
    model: str
    candidates: tuple[Candidate, ...]
    version: int = 0
    """How many fitted models came before, counting this one; 0 for a model that was never fitted."""
    shadow: bool = False
    """Scored but never spoken from."""
    picks: tuple[Key, ...] = ()
    """What a comment would name."""
    confidence: float | None = None
    """In the picks; None where that has no bearing on whether the bot speaks."""
    silence: Silence | None = None
    level: float | None = field(default=None, compare=False)
    """The highest precision target at which the bot would have spoken."""
    example: Example | None = field(default=None, compare=False)

    @property
    def shown(self) -> tuple[Candidate, ...]:
        if self.silence or self.shadow:
            return ()
        return tuple(candidate for key in self.picks for candidate in self.candidates if candidate.key == key)


@dataclass(frozen=True, slots=True)
class Suggestion:
    """Every model's ranking for one report."""

    id: ReportId
    rankings: tuple[Ranking, ...]

    def primary(self, task: str) -> Ranking:
        """The ranking that the bot speaks from."""
        return next(ranking for ranking in self.rankings if ranking.task == task and not ranking.shadow)

    @property
    def speaks(self) -> bool:
        return any(ranking.shown for ranking in self.rankings)


@dataclass(frozen=True, slots=True)
class SecondLook:
    """The primary models' rankings after the reporter added to a report."""

    suggestion: Suggestion
    position: int
    """In the log."""
    had_spoken: bool
    """Whether an earlier look had something to say."""
