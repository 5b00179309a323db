"""A history of any length, from real ones."""

import gzip
import json
import random
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from pathlib import Path
from typing import Any

GAP = timedelta(minutes=15)
KEPT = 0.8


def resample(histories: Sequence[Path], size: int) -> Iterator[dict[str, Any]]:
    """The histories over and over, ending last week, with their people, links and delays.

    Each copy keeps a random four fifths of the title's words and the description's lines. The vocabulary stops
    growing after the first round, so terms are commoner, and searches dearer, than on a real tracker of this size.
    """
    chance, start = random.Random(1), datetime.now(UTC).replace(microsecond=0) - timedelta(days=7) - size * GAP
    for number, (copy, row) in enumerate(islice(_rounds(histories), size)):
        shift = start + number * GAP - datetime.fromisoformat(row["created_at"])
        times = {
            key: datetime.fromisoformat(row[key]) + shift
            for key in ("created_at", "assigned_at", "closed_at")
            if row[key]
        }
        yield {
            **{key: value for key, value in row.items() if key not in ("comments", "changes")},
            **{key: min(time, start + size * GAP).isoformat() for key, time in times.items()},
            **{key: copy * 10**6 + row[key] for key in ("id", "duplicate_of") if row[key]},
            "title": " ".join(word for word in row["title"].split() if chance.random() < KEPT),
            "body": "\n".join(line for line in (row["body"] or "").splitlines() if chance.random() < KEPT),
        }


def write_resampled(histories: Sequence[Path], size: int, path: Path) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{json.dumps(row)}\n" for row in resample(histories, size))
    return path


def _rounds(histories: Sequence[Path]) -> Iterator[tuple[int, dict[str, Any]]]:
    for copy in count():
        with gzip.open(histories[copy % len(histories)], "rt", encoding="utf-8") as lines:
            yield from ((copy, json.loads(line)) for line in lines)
