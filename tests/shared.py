"""Real histories and recordings that lie beside the checkout. A test that needs one skips where it is absent."""

import gzip
import json
from itertools import islice
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared"


def shared(name):
    path = SHARED / name
    if not path.exists():
        pytest.skip(f"../shared/{name} is not beside the checkout")
    return path


def history(name, count=None):
    """The first rows of a real history."""
    with gzip.open(shared(f"histories/{name}.jsonl.gz"), "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in islice(lines, count)]
