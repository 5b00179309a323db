"""This builds a bot's folder for a large synthetic tracker, and runs the command on it."""

import sys
import time
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path
from unittest.mock import patch
from zlib import crc32

import numpy as np

from adapters.dumps.history import Row, to_record
from adapters.kinds import KINDS
from adapters.settings import TrackerSettings
from adapters.synthetic.tracker import SyntheticTracker
from adapters.tracker import Page, Record, Tracker
from benchmarks.resampling import resample
from bot import cli
from bot.app import App, Bot
from bot.config.loading import load_config
from bot.daemon.daemon import Daemon
from bot.daemon.jobs import Jobs
from bot.triage.encoder import Encoder
from models.domain.reports import Report, ReportId
from models.state.arrays import Array

COMMAND = [sys.executable, "-m", "benchmarks.large"]
CONFIG = '[site]\nport = 0\n\n[[trackers]]\nkind = "large"\nmode = "dry-run"\n'
DIMENSIONS = 384
RANKED = 1000


class QuietTracker(SyntheticTracker):
    """Everything is public, and the first scan finds one new report."""

    def __init__(self) -> None:
        super().__init__(pace=1, past=0)
        text = "Crash when exporting a chart", "The application closes as soon as the export of a large chart begins."
        self._new = [Record(Report(time.time_ns() // 1000, time.time(), *text), title=text[0])]

    def scan(self, cursor: str | None, lookback: float = 0) -> Iterator[Page]:
        new, self._new = self._new, []
        yield Page(tuple(new), "")

    def visible(self, ids: Collection[ReportId]) -> set[ReportId]:
        return set(ids)


class LargeSettings(TrackerSettings):
    def build(self, token: str | None) -> Tracker:
        return QuietTracker()

    @property
    def address(self) -> str:
        return "large"


KINDS["large"] = LargeSettings


def store_reports(folder: Path, histories: Sequence[Path], size: int) -> None:
    """Store the pages of a first sync, unless the folder has them."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "triagist.toml").write_text(CONFIG, encoding="utf-8")
    records = (
        to_record(Row.model_validate(row | {"changes": None}), (), row["changes"]) for row in resample(histories, size)
    )
    jobs = _open_jobs(folder)
    if len(jobs.store.mirror) < size:
        while page := tuple(islice(records, 5000)):
            jobs.store.save_page(Page(page, ""))
    jobs.bot.app.close()


def open_bot(folder: Path) -> Bot:
    """Learn from the stored reports, or restore the checkpoint. Vectors are synthetic, and 1,000 reports are ranked."""
    jobs = _open_jobs(folder)
    with (
        patch("bot.sync.mirroring.WARM_UP", RANKED),
        patch("bot.triage.triage.EMBEDDED_AT_ONCE", sys.maxsize),
        patch.object(Encoder, "__call__", _synthetic_vector),
    ):
        jobs.poll()
    return jobs.bot


def _open_jobs(folder: Path) -> Jobs:
    config = load_config(folder / "triagist.toml")
    [jobs] = Daemon(App(config), config.trackers).jobs
    return jobs


def _synthetic_vector(encoder: Encoder, text: str) -> Array:
    random = np.random.default_rng(crc32(text.encode(errors="replace")))
    return random.integers(-127, 128, DIMENSIONS, np.int8)


if __name__ == "__main__":
    cli.main()
