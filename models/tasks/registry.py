"""To add a task, give it a folder and list it here."""

from models.tasks.assignees.task import ASSIGNEES
from models.tasks.duplicates.task import DUPLICATES
from models.tasks.routing.task import COMPONENTS, LABELS
from models.tasks.task import Task

TASKS: dict[str, Task] = {task.name: task for task in (ASSIGNEES, DUPLICATES, COMPONENTS, LABELS)}
