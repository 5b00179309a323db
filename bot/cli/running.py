"""The commands that run the daemon."""

from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import ConfigFile, Port, configured
from bot.common.logs import start_logging

if TYPE_CHECKING:
    from bot.daemon.daemon import Daemon


def run(
    config: ConfigFile = None,
    once: Annotated[bool, typer.Option("--once", help="Sync, train if due, triage and post, then exit")] = False,
    json_logs: Annotated[bool, typer.Option("--json-logs", help="Log one JSON object a line")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Log retries and retrains too")] = False,
) -> None:
    """Poll the trackers, rank and comment on new reports, serve the inbox, and send its actions."""
    from bot.app import App
    from bot.daemon.daemon import ONCE_WAITS_SECONDS, Daemon
    from bot.store.locks import exclusively
    from bot.sync.link import FOREVER

    start_logging(json_logs, verbose)
    settings = configured(config)
    app = App(settings, patience=ONCE_WAITS_SECONDS if once else FOREVER)
    for tracker in settings.trackers:
        app.connect(tracker)  # a missing key is found before anything is written
    with exclusively(settings.database):
        daemon = Daemon(app, settings.trackers)
        daemon.stop_on_signals(exit_code=int(once))
        if not once:
            daemon.refuse_hopeless_start()
            with site_of(daemon) if settings.site.enabled else nullcontext():
                daemon.run()
        elif not daemon.run_once():
            raise typer.Exit(1)


def site_of(daemon: "Daemon") -> AbstractContextManager[str]:
    from bot.site.server import serving
    from bot.site.view import Section, View

    sections = [Section(jobs.bot, jobs.is_stalled) for jobs in daemon.jobs]
    return serving(View(daemon.jobs[0].bot.config.site, sections))


def demo(
    seconds: Annotated[float | None, typer.Option(min=0, help="Stop after this long, not at Ctrl-C")] = None,
    pace: Annotated[float, typer.Option(min=0.05, help="Seconds between new reports")] = 5,
    port: Port = None,
) -> None:
    """Run the bot and its inbox on a synthetic tracker. No account is needed."""
    from bot.cli.demo import run_demo

    run_demo(seconds, pace, port)
