"""This makes a history of any length from real ones."""

import gzip
import json
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count, islice
from pathlib import Path
from typing import Any

GAP = timedelta(minutes=15)
KEPT = 0.8
TEXTS = ("title", "body")
WORD = re.compile(r"[A-Za-z]{4,}")
ENDING = "\ue000"


def read_history(history: Path, size: int | None = None) -> list[dict[str, Any]]:
    with gzip.open(history, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, islice(lines, size)))


def resample(histories: Sequence[Path], size: int) -> Iterator[dict[str, Any]]:
    """Repeat the histories, with their people, links and delays, so that the last report is a week old.

    Each copy keeps a random four fifths of the title's words and the description's lines. A word that only one report
    has is spelt anew in each copy, so new words keep arriving at the rate at which they do in the real history.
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
            **row,
            "changes": [
                each | {"at": min(datetime.fromisoformat(each["at"]) + shift, start + size * GAP).isoformat()}
                for each in row.get("changes") or ()
                if each["field"] != "assignee"
            ],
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
    read = cache(_read)
    for copy in count():
        ending = "".join(chr(ord("a") + int(digit)) for digit in str(copy)) if copy >= len(histories) else ""
        for row in read(histories[copy % len(histories)]):
            yield copy, row | {key: row[key].replace(ENDING, ending) for key in TEXTS}


def _read(history: Path) -> list[dict[str, Any]]:
    """Read a history, and put `ENDING` after each word that only one report has."""
    rows = [row | {"comments": None} for row in read_history(history)]
    counts = Counter(word for row in rows for word in set(WORD.findall(f"{row['title']} {row['body']}")))
    return [
        row | {key: WORD.sub(lambda word: word[0] + ENDING * (counts[word[0]] == 1), row[key] or "") for key in TEXTS}
        for row in rows
    ]
