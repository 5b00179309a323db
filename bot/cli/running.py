import signal
from contextlib import nullcontext
from typing import Annotated

import typer

from bot.common.logs import start_logging
from bot.terminal.options import ConfigFile, DatabaseFile, Port, configured, open_app


def run(
    config: ConfigFile = None,
    once: Annotated[bool, typer.Option("--once", help="Sync, train if due, triage and post, then exit")] = False,
    json_logs: Annotated[bool, typer.Option("--json-logs", help="Log one JSON object a line")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Log retries and retrains too")] = False,
) -> None:
    """Poll the trackers, rank and comment on new reports, serve the inbox, and send its actions."""
    from bot.app import App
    from bot.daemon.daemon import ONCE_WAITS_SECONDS, Daemon
    from bot.store.files.locks import exclusively
    from bot.sync.client import FOREVER

    start_logging(json_logs, verbose)
    settings = configured(config)
    app = App(settings, patience=ONCE_WAITS_SECONDS if once else FOREVER)
    for tracker in settings.trackers:
        app.connect(tracker)  # A missing key must fail before anything is written.
    with exclusively(settings.database):
        daemon = Daemon(app, settings.trackers)
        daemon.stop_on_signals(exit_code=int(once))
        if not once:
            from bot.site.server import site_of

            daemon.raise_if_all_refuse()
            with site_of(daemon) if settings.site.enabled else nullcontext():
                daemon.run()
        elif not daemon.run_once():
            raise typer.Exit(1)


def review(config: ConfigFile = None, db: DatabaseFile = None, port: Port = None) -> None:
    """Serve the inbox and the rest of the site alone. Decisions go out when `triagist run` next runs."""
    from bot.site.server import serving
    from bot.web.view import Section, View

    app = open_app(config, db)
    site = app.config.site if port is None else app.config.site.model_copy(update={"port": port})
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: app.stop.set())
    with serving(View(site, [Section(bot) for bot in app.stored()])):
        while not app.stop.wait(0.5):
            pass


def demo(
    seconds: Annotated[float | None, typer.Option(min=0, help="Stop after this long, not at Ctrl-C")] = None,
    pace: Annotated[float, typer.Option(min=0.05, help="Seconds between new reports")] = 5,
    port: Port = None,
) -> None:
    """Run the bot and its inbox on a synthetic tracker. No account is needed."""
    from bot.cli.demo import run_demo

    run_demo(seconds, pace, port)
