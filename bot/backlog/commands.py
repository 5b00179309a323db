from pathlib import Path
from typing import Annotated

import typer

from bot.common.errors import UserError
from bot.terminal.options import ConfigFile, DatabaseFile, TrackerName, checked, open_app, wording


def backlog(
    csv: Annotated[Path | None, typer.Option(help="Write the whole list here; - for standard output")] = None,
    limit: Annotated[int, typer.Option(min=1, help="How many rows of the table to print")] = 50,
    again: Annotated[
        bool, typer.Option("--again", help="Seek duplicates and owners anew, however lately that was done")
    ] = False,
    config: ConfigFile = None,
    db: DatabaseFile = None,
    tracker: TrackerName = None,
) -> None:
    """List the open reports that can probably be closed, the surest first, each with its evidence. Posts nothing."""
    from bot.backlog.findings import current_findings
    from bot.backlog.ranking import fresh_since, rank_backlog
    from bot.backlog.showing import CSV_HEADER, as_csv, show_findings
    from bot.common.progress import progress
    from bot.common.scratch import protect, replacing
    from bot.config.loading import DEFAULT_PATH

    bot = open_app(config, db).one_stored(tracker)
    protect([config or DEFAULT_PATH, bot.config.database], {"--csv": csv})
    store, roster = bot.store, bot.roster()
    if store.state.ranked_from is None or store.state.lacks_history:
        raise UserError("The first sync is still under way. Try again when it has ended.")
    if again:
        store.update(backlog_asked_at=store.now())
    if store.backlog.progress(fresh_since(store))[1]:
        bot.read_only_triage.catch_up()
        with progress(f"Ranking the backlog of {store.name}") as update:
            for count, share in enumerate(rank_backlog(store, roster, bot.read_only_triage.consult), 1):
                update(count, share)
    findings, ranked = list(current_findings(store, roster).values()), store.backlog.progress(0)[0]

    def render() -> tuple[str, str]:
        shown = (show_findings(store, roster, each) for each in (findings if csv else findings[:limit]))
        found = list(filter(None, shown))
        table = wording("terminal/backlog.txt", findings=found[:limit], count=len(findings), ranked=ranked, csv=csv)
        return table, CSV_HEADER + "".join(as_csv(found if csv else ()))

    table, sheet = checked(bot, render)
    if csv == Path("-"):
        typer.echo(sheet, nl=False)
        return
    if csv:
        with replacing(csv) as scratch:
            scratch.write_text(sheet, encoding="utf-8", newline="")
    typer.echo(table)
