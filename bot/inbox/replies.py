"""This module gives the saved replies: the defaults, as the team's configuration has changed them."""

import re
import tomllib
from collections.abc import Collection
from functools import cache
from importlib.resources import files

from bot.common.errors import UserError
from bot.config.schema import Config, SavedReply

_BLANK = re.compile(r".{0,12}?(\{[\w ]+\})")
"""A blank is known by the characters before it, so that the same braces in a triager's code are left alone."""


def saved_replies(config: Config, allowed: Collection[str]) -> dict[str, SavedReply]:
    """One that says the report is being closed is left out where closing is not allowed."""
    return {
        name: each.model_copy(update={"title": each.title or name, "label": each.label if "label" in allowed else None})
        for name, each in (_defaults() | config.replies).items()
        if each.text.strip() and (not each.close or "close" in allowed)
    }


def refuse_blanks(config: Config, text: str) -> None:
    for each in (_defaults() | config.replies).values():
        if blank := next((found[1] for found in _BLANK.finditer(each.text) if found[0] in text), None):
            raise UserError(f"Fill in {blank} first.")


@cache
def _defaults() -> dict[str, SavedReply]:
    tables = tomllib.loads((files("templates") / "replies.toml").read_text(encoding="utf-8"))
    return {name: SavedReply(**table) for name, table in tables.items()}
