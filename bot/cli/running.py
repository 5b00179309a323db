"""The commands that run the daemon."""

from contextlib import nullcontext
from typing import Annotated

import typer

from bot.cli.options import ConfigFile, Port, configured
from bot.logs import start_logging


def run(
    config: ConfigFile = None,
    once: Annotated[bool, typer.Option("--once", help="Sync, train if due, triage and post, then exit")] = False,
    json_logs: Annotated[bool, typer.Option("--json-logs", help="Log one JSON object a line")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Log retries and retrains too")] = False,
) -> None:
    """Poll the configured trackers and comment on new reports."""
    from bot.connecting import make_tracker

    start_logging(json_logs, verbose)
    settings = configured(config)
    trackers = [(tracker, make_tracker(tracker)) for tracker in settings.trackers]

    from bot.daemon.daemon import ONCE_WAITS_SECONDS, Daemon, exclusively
    from bot.daemon.link import FOREVER

    with exclusively(settings.database):
        daemon = Daemon(settings, trackers, patience=ONCE_WAITS_SECONDS if once else FOREVER)
        daemon.stop_on_signals(exit_code=int(once))
        if not once:
            from bot.site.server import serving
            from bot.site.view import View

            daemon.refuse_hopeless_start()
            with serving(View.of_daemon(daemon)) if settings.site.enabled else nullcontext():
                daemon.run()
        elif not daemon.run_once():
            raise typer.Exit(1)


def demo(
    seconds: Annotated[float | None, typer.Option(min=0, help="Stop after this long, not at Ctrl-C")] = None,
    pace: Annotated[float, typer.Option(min=0.05, help="Seconds between new reports")] = 5,
    port: Port = None,
) -> None:
    """Run the bot and its review site on a synthetic tracker. No account is needed."""
    from bot.cli.demo import run_demo

    run_demo(seconds, pace, port)
