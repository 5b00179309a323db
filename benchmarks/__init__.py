"""These modules measure accuracy, speed and memory. Run each with `python -m benchmarks.NAME`."""

import os
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The command sets this too.


def environment() -> dict[str, str]:
    """Let a child process import this project from any folder."""
    return os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
