"""Reports are printed only after the tracker has confirmed that they are still public."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import typer

if TYPE_CHECKING:
    from bot.app import Bot

Result = TypeVar("Result")


def checked(bot: "Bot", render: Callable[[], Result]) -> Result:
    """Return what `render` makes of the public reports. If the tracker cannot be asked, standard error says so."""
    from bot.sync.visibility import COMMAND_PATIENCE, UNCHECKED

    result, is_confirmed = bot.visibility.show(render, COMMAND_PATIENCE)
    if not is_confirmed:
        typer.echo(UNCHECKED, err=True)
    return result
