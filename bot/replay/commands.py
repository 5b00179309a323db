from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.common.errors import UserError
from bot.dumps.commands import Reading, open_dump, reads_dumps, split_off_clones, tell_findings, tracker_of
from bot.terminal.options import ConfigFile, TrackerName, choose_tracker, configured, show

if TYPE_CHECKING:
    from adapters.tracker import Source
    from bot.config.schema import Config


@reads_dumps
def replay(
    reading: Reading,
    dumps: Annotated[
        list[Path] | None,
        typer.Argument(help="Files or folders, then any git clones; without any, the configured tracker"),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Write each report's suggestions here, as JSON Lines")] = None,
    fixes: Annotated[
        Path | None, typer.Option(help="Write the open reports that each merged change may have fixed, as JSON Lines")
    ] = None,
    db: Annotated[
        Path | None, typer.Option(help="Keep the replay's database here, in place of an earlier replay's")
    ] = None,
    report: Annotated[Path | None, typer.Option(help="Write a report here, as one HTML file")] = None,
    assignee_model: Annotated[str | None, typer.Option(help="The model that ranks people")] = None,
    duplicate_model: Annotated[str | None, typer.Option(help="The model that ranks earlier reports")] = None,
    config: ConfigFile = None,
    tracker: TrackerName = None,
) -> None:
    """Show what the bot would have said on past reports, and how well. Never writes to a tracker."""
    from bot.app import App
    from bot.common.scratch import protect, replacing
    from bot.config.loading import DEFAULT_PATH, load_config_or_defaults
    from bot.quality.status import status_of
    from bot.replay import running as replaying
    from bot.replay.live import complete_mirror
    from models.tasks.fixes.task import FIXES

    settings = load_config_or_defaults(config) if dumps else configured(config)
    settings = _with_models(settings, assignees=assignee_model, duplicates=duplicate_model)
    if db and db.exists():
        _refuse_live_database(db)
    inputs = [*(dumps or ()), config or DEFAULT_PATH]
    protect(inputs, {"--db": db, "--out": out, "--fixes": fixes, "--report": report})
    protect([settings.database], {"--out": out, "--fixes": fixes, "--report": report})
    with ExitStack() as stack:
        lines, fix_lines = (
            stack.enter_context(stack.enter_context(replacing(path)).open("w", encoding="utf-8")) if path else None
            for path in (out, fixes)
        )
        page = stack.enter_context(replacing(report)) if report else None
        files, clones = split_off_clones(dumps or [])
        dump = open_dump(files or clones, reading, tracker_of(settings, tracker)) if dumps else None
        source: Source
        if dump:
            name, markup, source = dump.name, str(dump.markup), dump
        else:
            live = choose_tracker(settings, tracker)
            name, markup, source = live.title, live.dialect.markup, complete_mirror(settings, live)
        bot = stack.enter_context(App.replaying(settings, name, markup, db))
        store = bot.store
        replaying.fill_store(store, source, clones, settings.people.aliases)
        caveats = tell_findings(dump) if dump else []
        if fixes and not store.events.has_merged_changes():
            raise UserError(
                f"--fixes needs merged changes, and {name} has none. "
                "Name a file of them, or a git clone, after the history."
            )
        engine = replaying.replay(
            bot.triage,
            replaying.line_writer(store, bot.renderer, lines) if lines else lambda _: None,
            replaying.change_line_writer(FIXES.name, fix_lines) if fix_lines else lambda _: None,
        )
        scores, summary = replaying.score_replay(store, engine), status_of(store)
        if page:
            from bot.quality.report import render_report

            page.write_text(render_report(bot, caveats), encoding="utf-8")
    show("replay.txt", trackers=[summary], scores=scores, caveats=caveats)


def _refuse_live_database(db: Path) -> None:
    from bot.store.files.database import Database
    from bot.store.trackers import REPLAY, Trackers

    with closing(Database(db)) as database:
        if {state.mode for state in Trackers(database).all()} - {REPLAY}:
            raise UserError(f"{db} is a live bot's database, which a replay would overwrite. Choose another file.")


def _with_models(config: "Config", **names: str | None) -> "Config":
    try:
        for task, name in names.items():
            config = config.with_task(task, model=name) if name else config
    except ValueError as error:
        raise UserError(f"{error}.") from None
    return config
