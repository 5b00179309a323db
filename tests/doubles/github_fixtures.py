"""What the tests of the GitHub adapter share."""

import time

import pytest

from adapters.github.tracker import GitHubTracker
from adapters.tracker import MARKER
from tests.doubles.github import GitHubDouble
from tests.doubles.github_state import stamp

OURS = f"Who might take this: `ann`\n\n{MARKER}."


@pytest.fixture
def double():
    with GitHubDouble() as running:
        yield running


@pytest.fixture
def tracker(double):
    return connect(double)


def connect(double, **changes):
    settings = {"url": double.url, "repository_name": double.repository, "login": None, "token": double.token}
    connected = GitHubTracker(**{**settings, **changes})
    connected.connect()
    return connected


def make_rows(count, step=1):
    """Open reports of long ago, a minute apart."""
    return [
        {
            "id": number,
            "created_at": stamp(1_500_000_000 + 60 * number),
            "title": f"Report {number}",
            "reporter": "rita",
        }
        for number in range(1, count * step + 1, step)
    ]


def shift_clock(double, seconds):
    double.clock = lambda: time.time() + seconds


def index_records(pages):
    return {record.report.id: record for page in pages for record in page.records}
