"""Code outside a task's folder knows the task only through these classes."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal, cast

from models.domain.rankings import Key
from models.domain.settings import Parameters
from models.tasks.settings import ModelSettings, TaskSettings

if TYPE_CHECKING:
    from models.learning.change_ranker import ChangeRanker
    from models.learning.ranker import Ranker
    from models.metrics.change_judge import ChangeJudge
    from models.metrics.judge import Judge
    from models.state.report_table import ReportTable
    from models.tasks.policy import Policy
    from models.text.corpus import Corpus

Subject = Literal["person", "report", "name"]
"""A task's candidates are people's keys, reports' ids, or plain names such as labels."""


@dataclass(frozen=True)
class Task:
    """A task ranks candidates for each new report, or for each merged change. It has a subclass for either.

    Classes are given as "module:Class", so that a configuration or a status is read without importing them.
    """

    name: str
    defaults: ModelSettings
    rankers: Mapping[str, str]
    baseline: str
    """This ranker always runs beside the chosen one."""
    judge: str
    wording: Path
    """This file overrides `templates/task.jinja`."""

    def model_names(self, settings: ModelSettings) -> tuple[str, ...]:
        """Return the primary model's name, then those of the shadow models."""
        return tuple(dict.fromkeys((settings.model, self.baseline, *settings.shadow)))

    def check_model(self, name: str) -> None:
        if name not in self.rankers:
            raise ValueError(f"there is no model {name!r} for {self.name}; choose from {self.choices}")

    @property
    def choices(self) -> str:
        return ", ".join(self.rankers)


@dataclass(frozen=True)
class ReportTask(Task):
    """This task ranks candidates when a report is filed. Its policy may put them in a comment."""

    defaults: TaskSettings
    subject: Subject
    policy: str
    variable: str = ""
    """Comment templates and CSV columns use this instead of `name`, if it is set."""
    precedence: int = 0
    """The highest comes first in a comment."""
    edit: str = ""
    """A triager accepts a candidate with this kind of action."""
    shortcuts: str = ""
    """In the inbox, three keys accept the candidates and the fourth searches."""

    def describe(self, label: Key) -> dict[str, Key]:
        """Return a candidate's fields for a replay and the API. A person's label is their login."""
        return {{"person": "login", "report": "id", "name": "name"}[self.subject]: label}

    def build_ranker(self, name: str, corpus: "Corpus", parameters: Parameters) -> "Ranker":
        return cast("Ranker", resolve_name(self.rankers[name])(corpus, parameters))

    def build_judge(self, table: "ReportTable") -> "Judge":
        return cast("Judge", resolve_name(self.judge)(table))

    @property
    def policy_class(self) -> "type[Policy]":
        return cast("type[Policy]", resolve_name(self.policy))


@dataclass(frozen=True)
class ChangeTask(Task):
    """This task ranks the open reports when a change is merged. It has no policy, so the bot never posts a guess."""

    def build_ranker(self, name: str, corpus: "Corpus", judge: "ChangeJudge") -> "ChangeRanker":
        return cast("ChangeRanker", resolve_name(self.rankers[name])(corpus, judge))

    def build_judge(self, table: "ReportTable") -> "ChangeJudge":
        return cast("ChangeJudge", resolve_name(self.judge)(table))
