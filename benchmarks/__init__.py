"""Measurements of accuracy, speed and memory. Each module is run with `python -m benchmarks.NAME`."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the command sets it
