from pathlib import Path

from models.tasks.settings import ModelSettings
from models.tasks.task import ChangeTask

FIXES = ChangeTask(
    name="fixes",
    defaults=ModelSettings(model="learned"),
    rankers={"learned": f"{__package__}.learned:LearnedFixes", "fulltext": f"{__package__}.fulltext:Fulltext"},
    baseline="fulltext",
    judge=f"{__package__}.judge:FixJudge",
    wording=Path(__file__).with_name("wording.jinja"),
)
