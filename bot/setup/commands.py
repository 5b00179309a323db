from pathlib import Path
from typing import Annotated

import typer

from bot.common.errors import UserError
from bot.common.logs import redact
from bot.terminal.options import ConfigFile, configured


def init(
    url: Annotated[str, typer.Argument(help="A GitHub repository, or any page of a Bugzilla")],
    product: Annotated[list[str] | None, typer.Option(help="A Bugzilla product; repeat it for several")] = None,
    login: Annotated[str | None, typer.Option(help="The bot's account")] = None,
    ca_file: Annotated[Path | None, typer.Option(help="The certificates of a private authority")] = None,
    config: ConfigFile = None,
) -> None:
    """Write a commented configuration for a tracker."""
    from bot.config.loading import DEFAULT_PATH
    from bot.setup.starter import write_starter

    path = config or DEFAULT_PATH
    if path.exists():
        raise UserError(f"{path} already exists. Add a [[trackers]] table to it, or name another file with --config.")
    text, advice = write_starter(url, product or [], login, ca_file)
    with path.open("x", encoding="utf-8") as file:
        file.write(text)
    typer.echo(f"Wrote {path}.\n{advice}")


def check(config: ConfigFile = None) -> None:
    """Test the configuration, its names, credentials and permissions. Changes no tracker or database."""
    from bot.setup.checks import run_checks

    failed = False
    for finding in run_checks(configured(config)):
        typer.echo(redact(f"{finding.verdict:4} {finding.text}"))
        failed |= finding.verdict == "FAIL"
    if failed:
        raise typer.Exit(1)
