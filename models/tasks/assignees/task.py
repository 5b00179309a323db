from pathlib import Path

from models.tasks.settings import TaskSettings
from models.tasks.task import ReportTask

ASSIGNEES = ReportTask(
    name="assignees",
    subject="person",
    defaults=TaskSettings(model="learned", precision=0.5),
    rankers={
        "learned": f"{__package__}.learned:LearnedAssignees",
        "recent": f"{__package__}.recent:Recent",
        "dretom": f"{__package__}.topical:Dretom",
        "dratom": f"{__package__}.topical:Dratom",
        "dratom-bayes": f"{__package__}.topical:DratomBayes",
        "drasim": f"{__package__}.topical:Drasim",
    },
    baseline="recent",
    judge=f"{__package__}.judge:AssigneeJudge",
    policy=f"{__package__}.policy:AssigneePolicy",
    wording=Path(__file__).with_name("wording.jinja"),
    variable="people",
    edit="assign",
    shortcuts="123p",
)
