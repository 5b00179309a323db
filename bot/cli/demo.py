"""The demo runs the real daemon on a synthetic tracker, in a temporary folder."""

import logging
import tempfile
import textwrap
import threading
from functools import partial
from pathlib import Path

from adapters.synthetic.settings import SyntheticSettings
from adapters.synthetic.tracker import SyntheticTracker
from bot.actions.comments import admission
from bot.actions.kinds import permissions
from bot.app import App
from bot.config.schema import Comments, Config, Site
from bot.daemon.daemon import Daemon
from bot.daemon.jobs import Jobs
from bot.quality.figures import Figures
from bot.quality.status import status_of
from bot.site.server import site_of
from bot.suggestions.case import logged_case
from bot.terminal.options import show
from models.domain.reports import ReportId

log = logging.getLogger(__name__)


def run_demo(seconds: float | None, pace: float, port: int | None) -> None:
    tracker = SyntheticTracker(pace)
    settings = SyntheticSettings(
        kind="synthetic", tracker=tracker, actions=tuple(permissions()), poll_seconds=min(pace / 2, 1)
    )
    log.info("Every report and person in this demo is synthetic. Ctrl-C ends it.")
    logging.getLogger(admission.__name__).setLevel(logging.WARNING)  # The commentary prints each comment whole.
    with tempfile.TemporaryDirectory(prefix="triagist-demo-") as folder:
        config = Config(database=Path(folder) / "demo.db", comments=Comments(hourly_cap=100_000), site=Site(port=port))
        daemon = Daemon(App(config), [settings])
        daemon.stop_on_signals(exit_code=0)
        jobs = daemon.jobs[0]
        if jobs.guard(jobs.poll):
            tracker.open_for_reports()
            if seconds is not None:
                timer = threading.Timer(seconds, daemon.stop.set)
                timer.daemon = True
                timer.start()
            commentary = Commentary(jobs)
            commentary.tell()
            with site_of(daemon) as address:
                logging.getLogger("bot").setLevel(logging.WARNING)  # Routine lines would hide the site's address.
                tell = partial(commentary.tell, address)
                daemon.run(lambda scheduler: scheduler.add_job(tell, "interval", seconds=jobs.interval))
        show("status.txt", trackers=[status_of(jobs.store)])


class Commentary:
    """This prints each comment and its outcome. It says "issue", as the comments do, which are worded for GitHub."""

    def __init__(self, jobs: Jobs) -> None:
        self.store, self.renderer = jobs.store, jobs.bot.renderer
        self.figures = Figures(self.store.database, self.store.key)
        self._shown: set[ReportId] = set()
        self._judged: set[tuple[ReportId, str]] = set()

    def tell(self, site: str | None = None) -> None:
        for id, task, verdict in self.figures.live_verdicts():
            if id not in self._shown and (case := logged_case(self.store, self.renderer, id)):
                self._shown.add(id)
                comment = textwrap.indent(case.comment or "", "  | ", lambda _: True)
                link = f"  See it at {site}?id={id}\n" if site else ""
                print(f"\nIssue {id}: {case.record.title}\n{comment}\n{link}", flush=True)
            if verdict in ("accepted", "missed") and (id, task) not in self._judged:
                self._judged.add((id, task))
                mrr = self.figures.online(task).mrr or 0
                print(f"Issue {id}: suggested {task} {verdict}. Online MRR@10 is now {mrr:.3f}.", flush=True)
