"""These tests check what is read from real git repositories."""

import os

import pytest

from adapters.clones.authors import Authors
from adapters.clones.commits import read_commits
from adapters.clones.git import CloneError, Git
from adapters.clones.landing import land
from models.domain.changes import mentions, names_of
from tests.clones import Repository, needs_git

pytestmark = needs_git

START, NOW = 1_600_000_000, 1_700_000_000
AUTHORS = Authors({"1": "Ann@example.org", "2": "bob"}, {"robert@home.example": "bob"})


@pytest.fixture
def repository(tmp_path):
    made = Repository(tmp_path / "code")
    made.commit("Start", "README", at=START)
    return made


def read(path, branch=None):
    git = Git(path)
    tip = git.find_tip(branch).hash
    return [each.change for each in land(read_commits(git, tip, None), tip, AUTHORS.find, 0, NOW)][1:]


def files_in(path):
    return {each: each.stat().st_mtime_ns for each in path.rglob("*")}


def test_a_commit_has_its_hash_paths_and_bugs_with_or_without_a_work_tree(repository):
    paths = "--output=x", "src/café\n.c"
    hash = repository.commit("--all: [BUG #12 FIXED]\n\nSee bug 13.", *paths, author="ann@EXAMPLE.org", at=START + 5)
    repository.commit("", at=START + 6)
    change, empty = read(repository.path)
    assert (change.at, change.id, change.commit, change.by, change.paths) == (START + 5, hash, hash, "1", paths)
    assert (change.title, change.body, change.is_from_clone) == ("--all: [BUG #12 FIXED]", "See bug 13.", True)
    assert mentions(change) == [(12, True, ""), (13, False, "")]
    assert (empty.title, empty.paths) == ("", ())
    assert read(repository.clone("bare", "--mirror")) == [change, empty]


def test_a_branchs_commits_land_with_their_merge(repository):
    repository.branch("work")
    repository.commit("First on the branch", "a", author="ann@example.org", at=START + 10)
    repository.git("switch", "main")
    repository.commit("On main", "b", at=START + 20)
    repository.merge("main", "Merge main", into="work", at=START + 30)
    repository.commit("Second on the branch", "c", author="ann@example.org", at=START + 40)
    assert [each.title for each in read(repository.path)] == ["On main"]
    repository.merge("work", "Merge pull request #7 from ann/work\n\nMend the timer\n\nFixes #12", at=START + 900)
    changes = read(repository.path)
    assert [(each.title, each.at - START, each.by) for each in changes] == [
        ("On main", 20, None),
        ("First on the branch", 900, "1"),
        ("Second on the branch", 900, "1"),
        ("Mend the timer (PR 7)", 900, "1"),
    ]
    assert mentions(changes[-1]) == [(12, True, "")]


def test_a_number_that_github_added_names_a_pull_request_and_no_bug(repository):
    repository.commit("Mend the timer (#7)", committer="noreply@github.com", at=START + 1)
    [change] = read(repository.path)
    assert "7" in names_of(change)
    assert not mentions(change)


def test_a_wrong_clock_neither_goes_back_nor_delays_later_commits(repository):
    times = [START - 500, START + 9_000_000, *range(START + 1, START + 22), NOW + 500]
    for at in times:
        repository.commit("Step", at=at)
    assert [each.at for each in read(repository.path)] == [START, *[START + 20] * 21, START + 21, NOW]


@pytest.mark.parametrize(
    ("address", "key"),
    [
        ("ann@old.example", "1"),
        ("robert@home.example", "2"),
        ("123+Bob@users.noreply.github.com", "2"),
        ("bob@users.noreply.github.com", "2"),
        ("bob@elsewhere.example", None),
        ("bob", None),
    ],
)
def test_an_author_is_matched_by_address(repository, address, key):
    repository.commit("Work", author=address, at=START + 1)
    repository.commit("Map", ".mailmap", text="<ann@example.org> <ann@old.example>\n", at=START + 2)
    assert read(repository.clone("bare", "--bare"))[0].by == key


def test_no_address_is_kept(repository):
    message = (
        "Mend it for eve@secret.example\n\nBy eve@laptop, for kiln@1.2.\n\nSigned-off-by: Eve <eve@secret.example>"
    )
    repository.commit(message, author="eve@laptop", at=START + 1)
    [change] = read(repository.path)
    assert (change.title, change.body) == ("Mend it for …", "By …, for kiln@1.2.")


def test_a_fetch_is_enough_and_another_branch_can_be_named(repository):
    clone = repository.clone("copy")
    repository.commit("Fetched", at=START + 1)
    repository.branch("next")
    repository.commit("Not released", at=START + 2)
    repository.git("-C", clone, "fetch")
    assert [each.title for each in read(clone)] == ["Fetched"]
    assert [each.title for each in read(clone, "next")] == ["Fetched", "Not released"]
    with pytest.raises(CloneError, match="has no branch nest"):
        read(clone, "nest")


def test_reading_runs_none_of_the_clones_programs_and_writes_nothing(repository, tmp_path):
    repository.commit("Work", ".gitattributes", text="* diff=own\n", at=START + 1)
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n", encoding="utf-8")
    program.chmod(0o755)
    for key in ("core.pager", "core.fsmonitor", "diff.external", "diff.own.textconv", "gpg.program"):
        repository.git("config", key, program)
    repository.git("config", "log.showSignature", "true")
    before = files_in(tmp_path)
    assert read(repository.path)[0].paths == (".gitattributes",)
    assert files_in(tmp_path) == before


def test_a_partial_clone_fetches_nothing(repository):
    repository.commit("Map", ".mailmap", at=START + 1)
    repository.git("config", "uploadpack.allowFilter", "true")
    clone = repository.clone("blobless", "--bare", "--filter=blob:none")
    treeless = repository.clone("treeless", "--bare", "--filter=tree:0")
    before = files_in(repository.path.parent)
    assert read(clone)[0].paths == (".mailmap",)
    with pytest.raises(CloneError, match="Clone it again, in full"):
        read(treeless)
    assert files_in(repository.path.parent) == before


def test_each_trouble_has_its_message(repository, tmp_path, monkeypatch):
    (repository.path / "inner").mkdir()
    for path, message in [
        (tmp_path / "missing", "does not exist"),
        (repository.path / "inner", "is no git repository"),
        (repository.path / "README", "is no git repository"),
        (Repository(tmp_path / "empty").path, "has no commits"),
    ]:
        with pytest.raises(CloneError, match=message):
            read(path)
    monkeypatch.setitem(os.environ, "PATH", str(tmp_path))
    with pytest.raises(CloneError, match="Install git"):
        read(repository.path)
