"""The engine that a configuration asks for."""

import hashlib
from importlib.metadata import version

from bot.config.schema import Config
from bot.roster import Roster
from models.engine import Engine
from models.rankings import TASKS, Task
from models.speaking.gate import Targets

FEATURES_VERSION = 1
"""Raise it with any change to what a model's features mean."""


def build_engine(config: Config, roster: Roster) -> Engine:
    targets: dict[Task, Targets] = {
        "assignees": Targets(config.assignees.precision, speak=config.assignees.speak),
        "duplicates": Targets(config.duplicates.precision, config.duplicates.share, config.duplicates.speak),
    }
    return Engine({task: config.task(task).models for task in TASKS}, targets, config.parameters, roster.barred)


def signature(config: Config, encoder: str | None) -> str:
    """Changes whenever cached models and features no longer fit."""
    models = [config.task(task).models for task in TASKS]
    people = (config.people.aliases, config.people.placeholders)
    parts = (version("triagist"), FEATURES_VERSION, models, encoder, config.parameters, people)
    return hashlib.sha256(repr(parts).encode()).hexdigest()
