import re
from typing import Self

from pydantic import field_validator

from adapters.github import setup
from adapters.github.dialect import Markdown
from adapters.settings import Account, TrackerSettings, host_of
from adapters.tracker import Tracker


class GitHubSettings(TrackerSettings):
    dialect = Markdown
    required = ("repository",)
    limits_accounts = True
    polls_merges = True
    recognise = staticmethod(setup.recognise)
    guess = staticmethod(setup.guess)

    repository: str = ""
    app_id: int | None = None

    @field_validator("repository")
    @classmethod
    def _is_repository(cls, repository: str) -> str:
        if not re.fullmatch(r"[\w.-]+/[\w.-]+", repository):
            raise ValueError('must look like "owner/name"')
        return repository

    def as_triager(self, account: Account) -> Self:
        return super().as_triager(account).model_copy(update={"app_id": None})

    def build(self, token: str | None) -> Tracker:
        from adapters.github.tracker import GitHubTracker

        return GitHubTracker(
            *(self.url, self.repository, self.login, token),
            app_id=self.app_id if token else None,
            ca_file=str(self.ca_file) if self.ca_file else None,
            timeout=self.timeout_seconds,
        )

    @property
    def address(self) -> str:
        return f"{host_of(self.url or 'https://github.com').removeprefix('api.')}/{self.repository.lower()}"

    @property
    def title(self) -> str:
        return self.name or self.repository.lower()

    @property
    def scope(self) -> tuple[str, ...]:
        return (self.repository.lower(),)
