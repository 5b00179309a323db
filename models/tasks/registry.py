"""To add a task, give it a folder and list it here."""

from models.tasks.assignees.task import ASSIGNEES
from models.tasks.duplicates.task import DUPLICATES
from models.tasks.fixes.task import FIXES
from models.tasks.routing.task import COMPONENTS, LABELS
from models.tasks.task import ChangeTask, ReportTask, Task

TASKS: dict[str, ReportTask] = {task.name: task for task in (ASSIGNEES, DUPLICATES, COMPONENTS, LABELS)}
"""These tasks rank for a report. Comments, the inbox's guesses and the API know only these."""
CHANGE_TASKS: dict[str, ChangeTask] = {task.name: task for task in (FIXES,)}
"""These tasks rank for a merged change."""


def all_tasks() -> dict[str, Task]:
    return {**TASKS, **CHANGE_TASKS}
