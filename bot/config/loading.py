"""This module reads the configuration file, and says in one line what is wrong with it."""

import os
import tomllib
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from adapters.kinds import KINDS
from adapters.nearest import find_nearest
from bot.common.errors import UserError
from bot.common.logs import keep_secret
from bot.config.schema import Config
from models.tasks.registry import all_tasks

DEFAULT_PATH = Path("triagist.toml")


def load_config(path: Path | None) -> Config:
    path = path or DEFAULT_PATH
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        general = {key: table[key] for key in table if key not in all_tasks()}
        config = Config.model_validate(general, context=path.absolute().parent)
    except FileNotFoundError:
        raise UserError(
            f"{path} does not exist. Write it with `triagist init URL`, or name a file with --config."
        ) from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise UserError(f"{path}: {_describe(error)}.") from None
    for task in all_tasks().keys() & table:
        if not isinstance(table[task], dict):
            raise UserError(f"{path}: {task} should be a table, headed [{task}].")
        try:
            config = config.with_task(task, **table[task])
        except ValueError as error:
            problem = _describe(error, task) if isinstance(error, ValidationError) else f"{task}: {error}"
            raise UserError(f"{path}: {problem}.") from None
    return config


def load_config_or_defaults(path: Path | None) -> Config:
    return load_config(path) if path or DEFAULT_PATH.exists() else Config()


def _describe(error: ValidationError, *within: str) -> str:
    """Describe one problem, preferring an unknown key since it often causes the others. Never echo a value."""
    problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    path = (*within, *problem["loc"])
    location = [part for part in path if not str(part).startswith(("constrained-", "literal[", "function-"))]
    where = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")
    if problem["type"] == "extra_forbidden":
        return f"unknown key {where}{_hint(path)}"
    if problem["type"] == "missing":
        return f"the key {where} is missing"
    if where == "trackers":
        return "each tracker is a table headed [[trackers]], with double brackets"
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "should")
    return f"{where}: {message}" if where else message


def _hint(location: tuple[int | str, ...]) -> str:
    *tables, key = (part for part in location if isinstance(part, str))
    plug_ins: list[tuple[str, Any]] = [("trackers", kind) for kind in KINDS.values()]
    plug_ins += [(name, type(task.defaults)) for name, task in all_tasks().items()]
    own_keys = [key for name, table in plug_ins for key in _with_inner(name, table, ())]
    known = dict.fromkeys([*_keys(Config, ()), *own_keys])
    siblings = [name for *path, name in known if path == tables]
    elsewhere = [".".join(path) for path in known if path[-1] == key]
    if elsewhere:
        return f"; did you mean {' or '.join(elsewhere[:2])}"
    nearest = find_nearest(key, siblings, least=0.5)
    return f"; did you mean {nearest}" if nearest else f"; the keys here are {', '.join(siblings)}"


def _keys(table: Any, path: tuple[str, ...]) -> list[tuple[str, ...]]:
    if isinstance(table, type) and issubclass(table, BaseModel):
        fields = table.model_fields.items()
        return [key for name, field in fields for key in _with_inner(field.alias or name, field.annotation, path)]
    return [key for inner in get_args(table) for key in _keys(inner, path)]


def _with_inner(name: str, annotation: Any, path: tuple[str, ...]) -> list[tuple[str, ...]]:
    return [(*path, name), *_keys(annotation, (*path, name))]


def read_secret(variable: str, user: str) -> str:
    """Return a secret that the configuration names, and keep it out of the logs from now on."""
    secret = os.environ.get(variable, "").strip()
    if not secret:
        raise UserError(f"{user}: the environment variable {variable} is not set. Put the secret in it.")
    keep_secret(secret)
    return secret
