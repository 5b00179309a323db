"""A test makes real git repositories with this."""

import os
import shutil
import subprocess
import time

import pytest

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


class Repository:
    def __init__(self, path):
        self.path = path
        path.mkdir()
        self.git("init", "--initial-branch=main")

    def git(self, *arguments, author="dev1@example.org", committer=None, at=None, written_at=None):
        at = at or time.time()
        who = {"GIT_AUTHOR_NAME": "A", "GIT_AUTHOR_EMAIL": author, "GIT_AUTHOR_DATE": f"@{written_at or at:.0f} +0000"}
        who |= {"GIT_COMMITTER_NAME": "C", "GIT_COMMITTER_EMAIL": committer or author}
        environment = {"PATH": os.environ["PATH"], "GIT_COMMITTER_DATE": f"@{at:.0f} +0000", **who}
        command = ["git", "-c", "gc.auto=0", *map(str, arguments)]
        done = subprocess.run(command, cwd=self.path, env=environment, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def commit(self, message, *paths, text=None, **details):
        """Change these files, and return the commit's hash."""
        for path in paths:
            (self.path / path).parent.mkdir(parents=True, exist_ok=True)
            (self.path / path).write_text(text or message, encoding="utf-8")
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--allow-empty-message", f"--message={message}", **details)
        return self.git("rev-parse", "HEAD")

    def branch(self, name):
        self.git("switch", "--create", name)

    def merge(self, branch, message, into="main", **details):
        self.git("switch", into)
        self.git("merge", "--no-ff", f"--message={message}", branch, **details)
        return self.git("rev-parse", "HEAD")

    def clone(self, name, *options):
        self.git("-c", "protocol.file.allow=always", "clone", *options, self.path.as_uri(), self.path.parent / name)
        return self.path.parent / name
