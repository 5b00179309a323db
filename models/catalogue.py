"""Every model by name. Classes are imported when built, so that a configuration is checked without them."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from models.rankings import Task
from models.settings import Parameters

if TYPE_CHECKING:
    from models.ranker import Ranker
    from models.text.corpus import Corpus

RANKERS: dict[Task, dict[str, str]] = {
    "assignees": {
        "learned": "models.assignees.learned:LearnedAssignees",
        "recent": "models.assignees.recent:Recent",
        "dretom": "models.assignees.dretom:Dretom",
    },
    "duplicates": {
        "learned": "models.duplicates.learned:LearnedDuplicates",
        "fulltext": "models.duplicates.fulltext:Fulltext",
    },
}
DEFAULTS: dict[Task, str] = {"assignees": "learned", "duplicates": "learned"}
BASELINES: dict[Task, str] = {"assignees": "recent", "duplicates": "fulltext"}


def check_name(task: Task, name: str) -> str:
    """Return the name, or raise a ValueError that lists the choices."""
    if name not in RANKERS[task]:
        raise ValueError(f"there is no model {name!r} for {task}; choose from {', '.join(RANKERS[task])}")
    return name


def build(task: Task, name: str, corpus: "Corpus", parameters: Parameters) -> "Ranker":
    ranker: Ranker = resolve_name(RANKERS[task][name])(corpus, parameters)
    return ranker
