"""This module builds the Jinja environments, which find both shared templates and each task's own."""

from datetime import UTC, datetime
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, FunctionLoader, PackageLoader, StrictUndefined

from adapters.quoting import one_line
from bot.common.plurals import counted
from models.domain.changes import spoken_name
from models.tasks.registry import CHANGE_TASKS, TASKS, all_tasks


class Wording:
    """This gives a task's macros and names. What its file lacks comes from `templates/task.jinja`."""

    def __init__(self, environment: Environment, task: str) -> None:
        self._modules = [environment.get_template(name).module for name in (f"tasks/{task}", "task.jinja")]

    def __getattr__(self, name: str) -> Any:
        own, shared = self._modules
        return getattr(own if hasattr(own, name) else shared, name)


def environment(**options: Any) -> Environment:
    """Nothing is escaped by default. The filters `quote` and `link` suit text that is shown but never posted."""
    loader = ChoiceLoader([PackageLoader("templates", "."), FunctionLoader(_task_source)])
    made = Environment(
        loader=loader, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, auto_reload=False, **options
    )
    made.filters |= {
        "quote": one_line,
        "link": lambda record: f"report {one_line(str(record.report.id))}",
        "who": lambda person: one_line(person.login),
        "day": lambda seconds: f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d}",
        "count": "{:,}".format,
        "counted": counted,
        "spoken_name": spoken_name,
        "percent": lambda share: "–" if share is None else f"{share:.0%}",
    }
    made.globals |= {"tasks": TASKS, "change_tasks": CHANGE_TASKS, "wording": cache(lambda task: Wording(made, task))}
    return made


plain_environment = cache(environment)


def _task_source(name: str) -> str | None:
    task = all_tasks().get(name.removeprefix("tasks/"))
    return task.wording.read_text(encoding="utf-8") if task else None
