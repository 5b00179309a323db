from pathlib import Path

from models.domain.rankings import Key
from models.domain.reports import split_component
from models.tasks.settings import TaskSettings
from models.tasks.task import ReportTask

QUIET = TaskSettings(model="learned", speak=False, precision=0.6)


class ComponentsTask(ReportTask):
    def describe(self, label: Key) -> dict[str, Key]:
        product, component = split_component(str(label))
        return {"product": product, "component": component}


COMPONENTS = ComponentsTask(
    name="components",
    subject="name",
    defaults=QUIET,
    rankers={name: f"{__package__}.rankers:{name.title()}Components" for name in ("learned", "recent")},
    baseline="recent",
    judge=f"{__package__}.judge:ComponentJudge",
    policy=f"{__package__}.policy:ComponentPolicy",
    wording=Path(__file__).with_name("components.jinja"),
    precedence=-1,
    edit="component",
    shortcuts="789m",
)
LABELS = ReportTask(
    name="labels",
    subject="name",
    defaults=QUIET,
    rankers={name: f"{__package__}.rankers:{name.title()}Labels" for name in ("learned", "recent")},
    baseline="recent",
    judge=f"{__package__}.judge:LabelJudge",
    policy=f"{__package__}.policy:LabelPolicy",
    wording=Path(__file__).with_name("labels.jinja"),
    precedence=-2,
    edit="label",
    shortcuts="uiol",
)
