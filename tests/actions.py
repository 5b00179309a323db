"""Enough of GitHub Actions to run our workflow: its conditions, its `run:` steps and its caches."""

import io
import os
import re
import subprocess
import sys
import tarfile
from itertools import count
from pathlib import Path

import yaml

WORKFLOW = Path(__file__).parents[1] / "deploy/github-workflow.yml"
COMMANDS = {
    "pip": "",
    "triagist": f'exec "{sys.executable}" -m bot "$@"',
    "gh": f'exec "{sys.executable}" -S "{Path(__file__).parent / "doubles/github_cli.py"}" "$@"',
    "sleep": "",
}


class Repository:
    """Each run has a clean workspace. `caches` is all that outlives it: a tar file for each key."""

    def __init__(self, folder, config, secrets):
        self.folder, self.config, self.secrets, self.caches = folder, config, secrets, folder / "caches"
        self.caches.mkdir()
        self.environment = {"PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}", "CACHES": str(self.caches)}
        self.environment |= {"GITHUB_REF": "refs/heads/main", "GITHUB_WORKFLOW": "Triagist", "PASSED_RUN": ""}
        self.log = ""
        self.unsaved, self.unrestored = (), ()  # The cache action fails on keys with these prefixes.
        self._run_ids = count(1000)
        (folder / "bin").mkdir()
        for name, script in COMMANDS.items():
            self.install(name, script)

    def install(self, name, script):
        (path := self.folder / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def keys(self, prefix=""):
        """The newest last."""
        return [path.name for path in sorted(self.caches.glob(f"{prefix}*"), key=lambda path: path.stat().st_mtime_ns)]

    def cached(self, key, name):
        with tarfile.open(self.caches / key) as archive:
            return archive.extractfile(name).read()

    def plant(self, key, name, content):
        with tarfile.open(self.caches / key, "w") as archive:
            (member := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(member, io.BytesIO(content))

    def run(self, afresh=False):
        """Whether every job passed."""
        run_id, passed, self.log = next(self._run_ids), True, ""
        self._context = {f"secrets.{name}": value for name, value in self.secrets.items()}
        self._context |= {"github.run_id": run_id, "github.run_attempt": 1, "inputs.afresh": afresh}
        self._context["vars.TRIAGIST_SOURCE"] = "triagist.whl"
        for name, job in yaml.safe_load(WORKFLOW.read_text())["jobs"].items():
            if self._is_due(job, passed):
                self.workspace = self._context["github.workspace"] = self.folder / f"{run_id}-{name}"
                passed &= self._run_job(job)
        if passed:
            self.environment["PASSED_RUN"] = str(run_id)
        return passed

    def _run_job(self, job):
        (self.workspace / ".github").mkdir(parents=True)
        (self.workspace / ".github/triagist.toml").write_text(self.config)
        passed = True
        for step in job["steps"]:
            if self._is_due(step, passed):
                succeeded, outputs = self._run_script(job, step) if "run" in step else self._use(step)
                self._context[f"steps.{step.get('id')}.outcome"] = "success" if succeeded else "failure"
                self._context |= self._expand(outputs, f"steps.{step.get('id')}.outputs.")
                passed &= succeeded
        return passed

    def _run_script(self, job, step):
        (outputs := self.folder / "outputs").write_text("")
        own = {"GITHUB_OUTPUT": str(outputs), "GNUPGHOME": str(self.folder)}
        environment = os.environ | self.environment | own | self._expand(job.get("env", {}) | step.get("env", {}))
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        result = subprocess.run(command, cwd=self.workspace, env=environment, capture_output=True, text=True)
        self.log += result.stdout + result.stderr
        return result.returncode == 0, dict(line.split("=", 1) for line in outputs.read_text().splitlines())

    def _use(self, step):
        """As in the real cache action, a failed save only warns, and a failed download is a miss."""
        action, given = step["uses"].partition("@")[0], self._expand(step["with"])
        if action == "actions/cache/save":
            if not given["key"].startswith(self.unsaved):
                with tarfile.open(self.caches / given["key"], "x") as archive:
                    archive.add(self.workspace / given["path"], given["path"])
        elif action == "actions/cache/restore":
            for key in self.keys(given.get("restore-keys", given["key"]))[-1:]:
                if not key.startswith(self.unrestored):
                    subprocess.run(["tar", "-xf", self.caches / key, given["path"]], cwd=self.workspace, check=True)
                    return True, {"cache-matched-key": key}
            return given.get("fail-on-cache-miss") != "True", {}
        else:
            assert action in ("actions/checkout", "actions/setup-python")
        return True, {}

    def _is_due(self, part, passed):
        terms = part.get("if", "always").strip("${} ").split(" && ")
        return (passed or "always()" in terms) and all(map(self._evaluate, terms))

    def _evaluate(self, term):
        if match := re.fullmatch(r"(\S+) ([=!])= (\S+)", term):
            return (self._evaluate(match[1]) == self._evaluate(match[3])) == (match[2] == "=")
        if term.startswith("!"):
            return not self._evaluate(term[1:])
        return term.strip("'") if term.startswith(("'", "always")) else self._context.get(term, "")

    def _expand(self, table, prefix=""):
        return {
            prefix + name: re.sub(r"\$\{\{ (.*?) }}", lambda match: str(self._evaluate(match[1])), str(value))
            for name, value in table.items()
        }
