"""The Actions workflow's own steps, against the GitHub double. Whatever it caches or logs, anyone can read."""

import secrets
import shutil
import subprocess
import sys
import time

import pytest

from bot.config.schema import Embeddings
from bot.triage.encoder import load_encoder
from tests.actions import COMMANDS, Repository
from tests.doubles.github import GitHubDouble
from tests.harness import CRASH, QUICK, file_copy, synthetic_history, toml

pytestmark = pytest.mark.skipif(sys.platform != "linux" or not shutil.which("gpg"), reason="needs Linux and gpg")

SECRET, SEALED, MODEL = "TRIAGIST_STATE_SECRET", "triagist-sealed-", "triagist-model-"
STARTED = "triagist-started-"
COUNT = '[ "$1" = run ] || exit 0; echo >>state/runs; echo run $(wc -l <state/runs)'


class Dispatched(Repository):
    """With the workflow's other inputs."""

    def run(self, afresh=False, resume=False):
        self.resume = resume
        return super().run(afresh)

    def _run_job(self, job):
        self._context["inputs.resume"] = self.resume
        return super()._run_job(job)


@pytest.fixture
def github():
    with GitHubDouble(login="github-actions[bot]") as double:
        double.load(synthetic_history(30))
        yield double


@pytest.fixture
def repository(github, tmp_path):
    tracker = github.settings() | {"token_env": "GITHUB_TOKEN", "mode": "post"}
    config = f'database = "../state/triagist.db"\n{toml(QUICK | {"embeddings": {"enabled": False}}, [tracker])}'
    return Dispatched(tmp_path, config, {"GITHUB_TOKEN": github.token, SECRET: secrets.token_hex(32)})


@pytest.fixture
def counting(repository):
    """In place of the bot, a command that counts its runs in the state and logs the count."""
    repository.install("triagist", COUNT)
    assert repository.run(), repository.log
    return repository


def test_two_runs_share_their_state_and_cache_nothing_readable(github, repository, tmp_path):
    _, copy = file_copy(github)
    assert repository.run(), repository.log
    public = repository.log.encode()
    assert repository.run(), repository.log
    assert len(github.bot_comments(copy)) == 1
    assert CRASH[1].encode() in (repository.folder / "1001-triage/state/triagist.db").read_bytes()

    assert repository.keys(SEALED) == [f"{SEALED}1000-1", f"{SEALED}1001-1"]
    public += repository.log.encode() + b"".join(path.read_bytes() for path in repository.caches.iterdir())
    for private in (*CRASH, "SQLite format", *repository.secrets.values()):
        assert private.encode() not in public
    sealed = repository.cached(repository.keys(SEALED)[-1], "state.gpg")
    assert gpg(tmp_path, "--passphrase", "a guess", "--decrypt", given=sealed) == b""  # so not merely compressed


def test_review_mode_fails_the_run_since_no_one_can_approve(github, repository):
    repository.config = repository.config.replace('"post"', '"review"')
    _, copy = file_copy(github)
    assert not repository.run()
    assert 'needs mode = "post"' in repository.log
    assert not github.bot_comments(copy)
    assert len(repository.keys(SEALED)) == 1


def test_a_fall_back_to_review_fails_each_run_until_a_person_resumes(github, repository):
    fall_back = "import sqlite3; sqlite3.connect('state/triagist.db').executescript('update trackers set held = 1')"
    repository.install("triagist", f'{COMMANDS["triagist"].removeprefix("exec ")}; "{sys.executable}" -c "{fall_back}"')
    repository.run()
    repository.install("triagist", COMMANDS["triagist"])
    _, held = file_copy(github)
    assert not repository.run()
    assert "Post again" in repository.log

    later = github.file(*CRASH, reporter="rosa", component="Grid")
    assert repository.run(resume=True), repository.log
    assert (len(github.bot_comments(held)), len(github.bot_comments(later))) == (0, 1)


def test_resuming_without_a_state_is_an_ordinary_run(repository):
    assert repository.run(resume=True), repository.log


def test_the_embedding_model_is_stored_once(repository):
    if load_encoder(Embeddings()) is None:
        pytest.skip("the embedding model cannot be had")
    repository.config = repository.config.replace('"fulltext"', '"learned"').replace(
        "enabled = false", "enabled = true"
    )
    assert repository.run(), repository.log
    if "cannot be had" in repository.log:
        pytest.skip("the embedding model cannot be downloaded")
    repository.environment["HF_HUB_OFFLINE"] = "1"
    assert repository.run(), repository.log
    assert "cannot be had" not in repository.log
    (key,) = repository.keys(MODEL)
    assert synthetic_history(1)[0]["title"].encode() not in (repository.caches / key).read_bytes()


@pytest.mark.parametrize("secret", ["", "hunter2", f"short\n{'x' * 40}"], ids=["missing", "short", "two-lines"])
def test_it_stops_without_a_good_secret(github, repository, secret):
    repository.secrets[SECRET] = secret
    assert not repository.run()
    assert f"Set the repository secret {SECRET}" in repository.log
    assert not github.requests
    assert repository.keys() == []


@pytest.mark.parametrize("harm", ["another secret", "cut short", "altered", "never encrypted"])
def test_a_state_that_cannot_be_trusted_stops_it_until_a_person_starts_afresh(counting, harm, tmp_path):
    (key,) = counting.keys(SEALED)
    sealed = counting.cached(key, "state.gpg")
    if harm == "another secret":
        counting.secrets[SECRET] = secrets.token_hex(32)
    elif harm == "never encrypted":
        counting.plant(key, "state.gpg", gpg(tmp_path, "--store", given=(counting.caches / key).read_bytes()))
    else:
        counting.plant(key, "state.gpg", sealed[:-1] + bytes([sealed[-1] ^ 1] * (harm == "altered")))

    assert not counting.run()
    assert "Start afresh" in counting.log and "run 1" not in counting.log and "run 2" not in counting.log
    assert counting.keys(SEALED) == [key]
    assert counting.run(afresh=True) and "run 1" in counting.log
    assert counting.run() and "run 2" in counting.log


def test_a_run_that_fails_keeps_its_progress(counting):
    counting.install("triagist", f"{COUNT}; exit 1")
    for number in (2, 3):
        assert not counting.run()
        assert f"run {number}" in counting.log


@pytest.mark.parametrize("failing", ["download", "listing", "every save", "first save"])
def test_a_cache_that_fails_stops_the_run_before_the_bot_starts(counting, failing):
    counting.unrestored = (SEALED,) if failing == "download" else ()
    counting.unsaved = {"every save": ("",), "first save": (STARTED,)}.get(failing, ())
    counting.install("gh", "exit 1" if failing == "listing" else COMMANDS["gh"])
    assert not counting.run()
    assert "run 1" not in counting.log and "run 2" not in counting.log

    counting.unrestored = counting.unsaved = ()
    counting.install("gh", COMMANDS["gh"])
    assert counting.run() and "run 2" in counting.log


def test_after_a_failed_save_runs_stop_until_no_comment_can_still_land(counting):
    counting.unsaved = (SEALED,)
    assert not counting.run()
    assert "could not be saved" in counting.log
    counting.unsaved = ()
    for minutes in (0, 30, 150):
        counting.install("date", f"echo {int(time.time()) + 60 * minutes}")
        assert not counting.run()
        assert "was not saved" in counting.log and "run 2" not in counting.log
    counting.install("date", f"echo {int(time.time()) + 60 * 160}")
    assert counting.run() and "run 2" in counting.log and "::warning::" in counting.log
    assert counting.run() and "run 3" in counting.log and "::warning::" not in counting.log


def test_a_state_that_github_dropped_stops_it_until_a_person_starts_afresh(counting):
    for entry in counting.caches.iterdir():
        entry.unlink()
    for _ in range(2):
        assert not counting.run()
        assert "Start afresh" in counting.log and "run 1" not in counting.log
    assert counting.run(afresh=True) and "run 1" in counting.log


def test_only_the_newest_three_states_are_kept(counting):
    for number in range(2, 6):
        assert counting.run() and f"run {number}" in counting.log
    assert counting.keys(SEALED) == [f"{SEALED}{id}-1" for id in (1002, 1003, 1004)]
    assert len(counting.keys(STARTED)) == 3


def test_the_state_of_a_workflow_that_noted_no_starts_is_used(counting):
    (counting.caches / counting.keys(STARTED)[0]).unlink()
    assert counting.run() and "run 2" in counting.log


def test_half_an_archive_is_not_saved(counting):
    counting.install("tar", f'[ "$1" = -c ] && {{ echo half; exit 2; }}; exec {shutil.which("tar")} "$@"')
    assert not counting.run()
    assert "run 2" in counting.log
    assert len(counting.keys(SEALED)) == 1


def test_a_database_outside_the_state_folder_is_noticed(repository):
    repository.install("triagist", "touch .github/triagist.db")
    assert not repository.run()
    assert "../state/triagist.db" in repository.log


def test_the_plain_caches_of_the_earlier_workflow_are_deleted(repository):
    for key in ("triagist-71-1", "triagist-72-2", "triagist-docs-1", "pip-1-1"):
        repository.plant(key, "state/triagist.db", CRASH[1].encode())
    repository.install("triagist", "touch state/triagist.db")
    assert repository.run(), repository.log
    assert set(repository.keys()) - set(repository.keys(STARTED)) == {"triagist-docs-1", "pip-1-1", f"{SEALED}1000-1"}


def gpg(home, *arguments, given):
    command = ["gpg", "--homedir", home, "--batch", "--no-autostart", "--pinentry-mode", "loopback", *arguments]
    return subprocess.run(command, input=given, capture_output=True).stdout
