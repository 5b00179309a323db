from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field

from models.domain.libraries import check_can_fit
from models.domain.settings import Parameters
from models.papers.titles import SPACES
from models.tasks.settings import TaskSettings
from models.tasks.task import ReportTask

if TYPE_CHECKING:
    from models.learning.ranker import Ranker
    from models.text.corpus import Corpus


class DuplicateSettings(TaskSettings):
    share: float = Field(ge=0, le=1)


class DuplicatesTask(ReportTask):
    """This task also accepts the title models, alone or joined with `+`."""

    def check_model(self, name: str) -> None:
        parts = name.split("+")
        if len(SPACES.keys() & parts) < len(parts):
            super().check_model(name)
        for part in parts:
            check_can_fit(part)

    @property
    def choices(self) -> str:
        return f"{super().choices}, or any of {', '.join(SPACES)} joined by +"

    def build_ranker(self, name: str, corpus: "Corpus", parameters: Parameters) -> "Ranker":
        if name in self.rankers:
            return super().build_ranker(name, corpus, parameters)
        from models.tasks.duplicates.titled import TitleRanker

        return TitleRanker(corpus, parameters, name.split("+"))


DUPLICATES = DuplicatesTask(
    name="duplicates",
    subject="report",
    defaults=DuplicateSettings(model="learned", precision=0.3, share=0.10),
    rankers={"learned": f"{__package__}.learned:LearnedDuplicates", "fulltext": f"{__package__}.fulltext:Fulltext"},
    baseline="fulltext",
    judge=f"{__package__}.judge:DuplicateJudge",
    policy=f"{__package__}.policy:DuplicatePolicy",
    wording=Path(__file__).with_name("wording.jinja"),
    precedence=1,
    edit="duplicate",
    shortcuts="456d",
)
