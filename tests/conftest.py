import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import pytest
from hypothesis import settings

from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.github import GitHubDouble
from tests.harness import Bot, file_copy, history_with_specialist, synthetic_history

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(params=[BugzillaDouble, GitHubDouble], ids=["bugzilla", "github"])
def double(request):
    with request.param() as tracker:
        yield tracker


@pytest.fixture
def past(request):
    """A test that needs a name in a comment asks for the specialist's history, with `names_someone`."""
    return history_with_specialist(240) if getattr(request, "param", None) == "specialist" else synthetic_history(160)


@pytest.fixture
def bot(double, past, tmp_path):
    """A bot in post mode that has had its first run on a tracker with a synthetic past."""
    double.load(past)
    bot = Bot(tmp_path, double)
    assert bot.once()
    return bot


@pytest.fixture
def held(bot, double):
    """Jobs that have queued, but not yet sent, a comment with a duplicate and people; and the two reports."""
    original, copy = file_copy(double)
    jobs = bot.daemon().jobs[0]
    assert jobs.poll()
    return jobs, original, copy
