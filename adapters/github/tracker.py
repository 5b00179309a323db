import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from urllib.parse import quote

from adapters.github.access import sign_in
from adapters.github.address import list_api_roots
from adapters.github.client import PAGE_SIZE, Client
from adapters.github.downloads import Downloads
from adapters.github.editing import Editor, check_editing
from adapters.github.fields import dig, is_same_name, parse_number, read_human, read_text
from adapters.github.latest import has_more_than, read_latest
from adapters.github.names import list_choices, list_names
from adapters.github.repository import GONE, Repository
from adapters.github.scan import Cursor, read_cursor, scan
from adapters.tracker import (
    BadKey,
    Choices,
    Edit,
    EditKind,
    KnownNames,
    Latest,
    Malformed,
    Page,
    Record,
    Refused,
    Rejected,
    Thumbs,
    Tracker,
    Unavailable,
    is_automatic,
)
from models.domain.reports import Person, ReportId

_FEW_PEOPLE = 10
_MARKING_PHRASE = re.compile(r"(duplicate\s+of\s+)(?=(?:[\w.-]+/[\w.-]+)?#\d|gh-\d|https?://)", re.IGNORECASE)
_CLOSED_TO_COMMENTS = re.compile(r"\b(?:locked|archived|commenting is disabled)\b", re.IGNORECASE)


@dataclass(eq=False, repr=False)  # a repr would show the token
class GitHubTracker(Tracker):
    """With `app_id`, `token` is the App's private key. After `connect`, `login` is the account that comments."""

    url: str | None
    repository_name: str
    login: str | None
    token: str | None
    _: KW_ONLY
    app_id: int | None = None
    ca_file: str | None = None
    timeout: float = 30
    _write_problem: str | None = field(default=None, init=False)

    def connect(self) -> None:
        roots = list_api_roots(self.url, self.repository_name)
        new_client = partial(Client, ca_file=self.ca_file, timeout=self.timeout)
        access = sign_in(new_client, roots, self.repository_name, self.login, self.token, self.app_id)
        self._repository = Repository(access.client, self.repository_name, access.repository, access.login)
        self._downloads = Downloads(self._repository.site, self.ca_file, self.timeout)
        self.login, self._write_problem = access.login or self.login, access.write_problem

    def name_account(self) -> str | None:
        return self._repository.login

    def check_posting(self) -> None:
        if self._write_problem:
            raise Refused(self._write_problem)
        if self._repository.archived:
            raise Refused(f'{self._repository.name} is archived and takes no comments. Set `mode` to "dry-run".')

    def check_editing(self, kind: EditKind) -> None:
        if self._write_problem:
            raise Refused(self._write_problem)
        check_editing(self._repository, kind)

    def scan(self, cursor: str | None, lookback: float = 0) -> Iterator[Page]:
        return scan(self._repository, read_cursor(cursor), lookback)

    def has_more_than(self, count: int) -> bool:
        return has_more_than(self._repository, count)

    def read_latest(self, order: Latest, cursor: str | None) -> Page:
        return read_latest(self._repository, order, cursor)

    def seconds_until_spare_quota(self) -> float:
        return self._repository.client.seconds_until_spare_quota()

    def now(self) -> float:
        client = self._repository.client
        return client.clock.read(client.read_clock)

    def cursor_at(self, time: float) -> str:
        return Cursor(since=time).write()

    def fetch(self, ids: Collection[ReportId]) -> dict[ReportId, Record]:
        numbers = _index_by_number(ids)
        if not numbers:
            return {}
        self._repository.refresh()
        batch = self._repository.read_numbers(list(numbers))
        if unreadable := [numbers[number] for number in batch.unreadable]:  # left out, they would count as hidden
            raise Malformed(f"Issue {unreadable[0]} of {self._repository.name} is unreadable. Try later.", unreadable)
        return {numbers[int(record.report.id)]: record for record in batch.records}

    def visible(self, ids: Collection[ReportId]) -> set[ReportId]:
        """The repository is read only if an issue seems gone, which a new name or lost access would also explain."""
        numbers, repository = _index_by_number(ids), self._repository
        name, present, refusal = repository.name, set[int](), None
        try:
            present = repository.find_present(list(numbers))
        except Refused as error:
            if isinstance(error, BadKey):
                raise
            refusal = error
        if len(present) < len(numbers):
            repository.refresh()
            if repository.name != name:
                present = repository.find_present(list(numbers))
            elif refusal:
                raise refusal
        return {numbers[number] for number in present}

    def assignable(self, people: Collection[Person]) -> set[str]:
        """The list of assignees matches by key, so it survives a change of login, but may run to many pages."""
        if not people:
            return set()
        unseen = list(people)
        for page in self._repository.client.read_pages(f"{self._repository.path}/assignees", {"per_page": PAGE_SIZE}):
            listed = [person for account in page.data if (person := read_human(account))]
            keys = {person.key for person in listed} | {person.login for person in listed}
            unseen = [person for person in unseen if person.key not in keys]
            if page.next_url and len(unseen) <= _FEW_PEOPLE:
                unseen = [person for person in unseen if not self._repository.can_assign(person.login)]
                break
        return {person.key for person in people} - {person.key for person in unseen}

    def list_names(self, logins: Collection[str], former: Collection[str] = ()) -> KnownNames:
        """GitHub's history follows a change of login, so it holds no former ones."""
        return list_names(self._repository, logins)

    def list_choices(self) -> Choices:
        return list_choices(self._repository)

    def read_attachment(self, id: ReportId, key: str) -> str | None:
        return self._downloads.read(key)

    def prepare_edit(self, edit: Edit) -> Callable[[], None]:
        return Editor(self._repository, edit).prepare()

    def find_comment(self, id: ReportId) -> str | None:
        for comment in self._repository.read_comments(int(id)):
            author = dig(comment, "user", "login")
            if author and is_same_name(author, self.login or "") and is_automatic(read_text(comment.get("body"))):
                return str(comment["id"])
        return None

    def prepare_post(self, id: ReportId) -> Callable[[str], str]:
        """The issue is checked first, as the library would follow a transfer and comment in the other repository."""
        number = int(id)
        self._repository.refresh()
        issue = self._repository.read_issue(number)
        if issue is None:
            raise self._reject(number, "it was deleted or transferred")
        if issue.get("locked") or self._repository.archived:
            raise self._reject(number, "it is locked or the repository is archived")
        return partial(self._post, id)

    def _post(self, id: ReportId, text: str) -> str:
        """A quoted "Duplicate of #N" is sent as "Duplicate of issue #N", since GitHub acts on the exact phrase."""
        repository, client = self._repository, self._repository.client
        url = f"{repository.path}/issues/{id}/comments"
        reply = client.send(
            "POST", url, body={"body": _MARKING_PHRASE.sub(r"\1issue ", text)}, expect=(*GONE, 403, 422)
        )
        if reply.status == 403 and not _CLOSED_TO_COMMENTS.search(reply.message):
            raise client.explain(reply, url)
        if reply.status >= 300:
            raise self._reject(id, f"GitHub answered {reply.status}{client.quote(reply.message)}")
        if dig(reply.data, "id") is None:
            raise Unavailable(f"GitHub did not confirm the comment on {repository.name} issue {id}. Look for it later.")
        return str(reply.data["id"])

    def thumbs(self, comment: str) -> Thumbs | None:
        url = f"{self._repository.path}/issues/comments/{quote(comment, safe='')}"
        reactions = dig(self._repository.client.send("GET", url, expect=GONE).data, "reactions")
        return Thumbs(reactions.get("+1") or 0, reactions.get("-1") or 0) if reactions else None

    def _reject(self, id: ReportId, reason: str) -> Rejected:
        return Rejected(f"Issue {id} of {self._repository.name} does not take the comment: {reason}. Skip it.")


def _index_by_number(ids: Collection[ReportId]) -> dict[int, ReportId]:
    return {number: id for id in ids if (number := parse_number(id))}
