"""Every model by name. Classes are imported when built, so that a configuration is checked without them."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from models.rankings import Task
from models.settings import Parameters
from models.topics.libraries import check_can_fit

if TYPE_CHECKING:
    from models.ranker import Ranker
    from models.text.corpus import Corpus

RANKERS: dict[Task, dict[str, str]] = {
    "assignees": {
        "learned": "models.assignees.learned:LearnedAssignees",
        "recent": "models.assignees.recent:Recent",
        "dretom": "models.assignees.topical:Dretom",
        "dratom": "models.assignees.topical:Dratom",
        "dratom-bayes": "models.assignees.topical:DratomBayes",
        "drasim": "models.assignees.topical:Drasim",
    },
    "duplicates": {
        "learned": "models.duplicates.learned:LearnedDuplicates",
        "fulltext": "models.duplicates.fulltext:Fulltext",
    },
}
SPACES = {
    "tfidf": "models.titles.spaces:Tfidf",
    "word2vec": "models.titles.spaces:Word2Vec",
    "glove": "models.titles.spaces:Glove",
    "lda": "models.titles.spaces:Lda",
}
"""Rankers of duplicates by title, which can be joined with `+`."""
DEFAULTS: dict[Task, str] = {"assignees": "learned", "duplicates": "learned"}
BASELINES: dict[Task, str] = {"assignees": "recent", "duplicates": "fulltext"}


def check_name(task: Task, name: str) -> str:
    """Return the name, or raise a ValueError that lists the choices or says what the model needs."""
    parts = name.split("+")
    if name in RANKERS[task] or (task == "duplicates" and len(SPACES.keys() & parts) == len(parts)):
        return "+".join(map(check_can_fit, parts))
    choices = ", ".join(RANKERS[task]) + (
        f", or any of {', '.join(SPACES)} joined by +" if task == "duplicates" else ""
    )
    raise ValueError(f"there is no model {name!r} for {task}; choose from {choices}")


def build(task: Task, name: str, corpus: "Corpus", parameters: Parameters) -> "Ranker":
    if name not in RANKERS[task]:
        from models.duplicates.titled import Titled

        return Titled(corpus, parameters, name.split("+"))
    ranker: Ranker = resolve_name(RANKERS[task][name])(corpus, parameters)
    return ranker
