"""This compares our Gibbs DRETOM with MALLET, the paper's own tool. It needs `mallet` on the PATH."""

import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import typer

from adapters.dumps.dump import Dump
from benchmarks.tables import figure, publish, table
from bot.app import App
from bot.config.schema import Config, People
from bot.evaluation.study import SLICES, Study
from bot.replay.running import fill_store
from models.domain.settings import Fitting
from models.papers.topics.expertise import affinity, reciprocal_ranks, tally
from models.papers.topics.inference import ETA, OPTIMISE_EVERY, fit_topics
from models.papers.topics.topics import Topics
from models.state.arrays import Array
from models.tasks.assignees.topical import LARGEST_SHARE, LEAST_COUNT

TOPICS, ITERATIONS, THETA = 60, 1000, 0.1
RUNS = range(SLICES - 3, SLICES)


@dataclass(frozen=True)
class Mallet:
    """MALLET runs on one thread, with our priors and our schedule for alpha."""

    folder: Path

    def fit(self, texts: list[list[str]]) -> tuple[float, Array]:
        """Return the seconds that sampling took, Java's start included, and the documents' topics."""
        self._import(texts, "train", "--keep-sequence --token-regex \\S+")
        started = time.perf_counter()
        self._run(
            f"train-topics --input train.mallet --num-topics {TOPICS} --num-iterations {ITERATIONS} --num-threads 1 "
            f"--alpha 5 --beta {ETA} --optimize-interval {OPTIMISE_EVERY} --optimize-burn-in {ITERATIONS // 5} "
            "--random-seed 1 --show-topics-interval 0 --output-doc-topics topics.txt --inferencer-filename inferencer"
        )
        return time.perf_counter() - started, self._read_topics()

    def infer(self, texts: list[list[str]]) -> Array:
        self._import(texts, "test", "--use-pipe-from train.mallet")
        self._run(
            "infer-topics --input test.mallet --inferencer inferencer --random-seed 1 --output-doc-topics topics.txt"
        )
        return self._read_topics()

    def _import(self, texts: list[list[str]], name: str, options: str) -> None:
        lines = (f"{number} x {' '.join(text)}\n" for number, text in enumerate(texts))
        (self.folder / "texts.txt").write_text("".join(lines), encoding="utf-8")
        self._run(f"import-file --input texts.txt --output {name}.mallet {options}")

    def _read_topics(self) -> Array:
        return np.loadtxt(self.folder / "topics.txt")[:, 2:]

    def _run(self, arguments: str) -> None:
        subprocess.run(["mallet", *arguments.split()], cwd=self.folder, check=True, capture_output=True)


def main(history: Path, write: bool = False) -> None:
    with App.replaying(Config(), history.name, "plain") as bot, tempfile.TemporaryDirectory() as folder:
        fill_store(bot.store, Dump([history]))
        study = Study(bot.store, People())
        runs = [compare(study, run, Mallet(Path(folder))) for run in RUNS]
    rows = [
        [
            name,
            figure(np.concatenate([run[tool][1] for run in runs]).mean()),
            f"{sum(run[tool][0] for run in runs):.0f} s",
        ]
        for tool, name in enumerate(("Triagist", "MALLET"))
    ]
    publish("mallet", table([history.name.partition(".")[0], "MRR@10", "Time to fit"], rows), write)


def compare(study: Study, run: int, mallet: Mallet) -> list[tuple[float, Array]]:
    """Return our seconds and reciprocal ranks, then MALLET's. Each infers topics in its own way."""
    train, test = study.split(run, least_reports=20)
    collection = study.documents.collect(train, LEAST_COUNT, LARGEST_SHARE)
    people, owners = np.unique(study.table.owners(train), return_inverse=True)
    started = time.perf_counter()
    topics = Topics(fit_topics(collection, TOPICS, Fitting(iterations=ITERATIONS)))
    ours = (
        time.perf_counter() - started,
        topics.of(collection.counts()),
        topics.of(study.documents.counts(topics.columns, test)),
    )
    known = [[word for word in study.documents.words(position) if word in topics.columns] for position in test]
    theirs = *mallet.fit(collection.texts()), mallet.infer(known)
    right = np.searchsorted(people, study.table.owners(test))
    return [
        (seconds, reciprocal_ranks(tested @ affinity(tally(owners, trained, len(people)), THETA).T, right))
        for seconds, trained, tested in (ours, theirs)
    ]


if __name__ == "__main__":
    typer.run(main)
