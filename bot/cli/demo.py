"""The real daemon on a synthetic tracker, with a commentary."""

import logging
import tempfile
import textwrap
import threading
from pathlib import Path

from adapters.synthetic.phrases import PRODUCT
from adapters.synthetic.tracker import SyntheticTracker
from bot.cases import logged_case
from bot.cli.options import show
from bot.config.schema import Comments, Config, Site, TrackerSettings
from bot.daemon.daemon import Daemon
from bot.daemon.worker import Worker
from bot.site.server import serving
from bot.site.view import View
from bot.status import status_of
from bot.store.figures import Figures
from models.rankings import Task
from models.reports import ReportId

log = logging.getLogger(__name__)


def run_demo(seconds: float | None, pace: float, port: int | None) -> None:
    """Everything is kept in a scratch folder and gone afterwards."""
    tracker = SyntheticTracker(pace)
    settings = TrackerSettings.model_construct(
        kind="synthetic", name=PRODUCT, mode="review", poll_seconds=min(pace / 2, 1)
    )
    log.info("Every report and person in this demo is synthetic. Ctrl-C ends it.")
    with tempfile.TemporaryDirectory(prefix="triagist-demo-") as folder:
        config = Config(database=Path(folder) / "demo.db", comments=Comments(hourly_cap=100_000), site=Site(port=port))
        daemon = Daemon(config, [(settings, tracker)])
        daemon.stop_on_signals(exit_code=0)
        worker = daemon.workers[0]
        if worker.guard(worker.poll):
            tracker.open_for_reports()
            if seconds is not None:
                timer = threading.Timer(seconds, daemon.stop.set)
                timer.daemon = True
                timer.start()
            commentary = Commentary(worker)
            with serving(View.of_daemon(daemon)):
                daemon.run(lambda scheduler: scheduler.add_job(commentary.tell, "interval", seconds=worker.interval))
        show("status.txt", trackers=[status_of(worker.desk)])


class Commentary:
    """Prints each comment once, and later what came of it."""

    def __init__(self, worker: Worker) -> None:
        self.desk, self.renderer = worker.desk, worker.renderer
        self.figures = Figures(self.desk.store, self.desk.key)
        self._shown: set[ReportId] = set()
        self._judged: set[tuple[ReportId, Task]] = set()

    def tell(self) -> None:
        for id, task, hit in self.figures.live_verdicts():
            if id not in self._shown and (case := logged_case(self.desk, self.renderer, id)):
                self._shown.add(id)
                comment = textwrap.indent(case.comment or "", "  | ", lambda _: True)
                print(f"\nBug {id}: {case.record.title}\n{comment}\n", flush=True)
            if hit is not None and (id, task) not in self._judged:
                self._judged.add((id, task))
                verdict, mrr = "accepted" if hit else "missed", self.figures.online(task).mrr or 0
                print(f"Bug {id}: suggested {task} {verdict}. Online MRR@10 is now {mrr:.3f}.", flush=True)
