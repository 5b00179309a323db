from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from adapters.bugzilla.client import split
from adapters.bugzilla.comments import is_ours
from adapters.bugzilla.cursor import Cursor, load_cursor
from adapters.bugzilla.directory import cannot_edit
from adapters.bugzilla.editor import Editor
from adapters.bugzilla.latest import has_more_than, read_latest
from adapters.bugzilla.login import log_in
from adapters.bugzilla.names import list_choices, list_names
from adapters.bugzilla.reader import BATCH, FIELDS, Reader, read_attachment_text
from adapters.bugzilla.records import MALFORMED
from adapters.bugzilla.resolutions import Resolutions
from adapters.bugzilla.scan import scan
from adapters.bugzilla.site import Site, find_root
from adapters.bugzilla.visibility import find_bugs
from adapters.tracker import (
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
    Tracker,
)
from models.domain.reports import Person, ReportId, Resolution

_LONGEST_ID = 10


class BugzillaTracker(Tracker):
    """Without a token the tracker reads anonymously and cannot write."""

    _reader: Reader
    _editor: Editor

    def __init__(
        self,
        url: str,
        products: Sequence[str],
        login: str | None,
        token: str | None,
        *,
        resolutions: Mapping[str, Resolution] | None = None,
        ca_file: str | None = None,
        timeout: float = 30,
    ) -> None:
        self._url = url
        self._products = tuple(products)
        self._login = login
        self._token = (token or "").strip() or None
        self._resolutions = Resolutions(resolutions)
        self._ca_file = ca_file
        self._timeout = timeout

    def connect(self) -> None:
        site = Site(find_root(self._url), self._ca_file, self._timeout)
        if not self._products:
            raise Refused(f"No product is configured for {site.root}. List at least one under products.")
        self._reader = Reader(log_in(site, self._login, self._token), self._products, self._resolutions, self._login)
        self._editor = Editor(self._reader)

    def name_account(self) -> str | None:
        return self._login if self._token else None

    def check_posting(self) -> None:
        """Bugzilla lets any account comment unless a product forbids it, which only an attempt reveals."""
        self._require_account("Commenting")

    def check_editing(self, kind: EditKind) -> None:
        """Any account may comment, and clear a flag that it set."""
        login = self._require_account("Editing bugs")
        if kind not in ("reply", "ask", "unask") and cannot_edit(self._reader.client, login):
            raise Refused(
                f"The action {kind!r} needs the editbugs permission, which {login} lacks on {self._root}. "
                "Ask an administrator to add the account to the editbugs group, or take the action out of actions."
            )

    def scan(self, cursor: str | None, lookback: float = 0) -> Iterator[Page]:
        return scan(self._reader, load_cursor(cursor, self._reader.products), lookback)

    def has_more_than(self, count: int) -> bool:
        return has_more_than(self._reader, count)

    def read_latest(self, order: Latest, cursor: str | None) -> Page:
        return read_latest(self._reader, order, int(cursor or 0))

    def now(self) -> float:
        client = self._reader.client
        return client.clock.read(client.read_clock)

    def cursor_at(self, time: float) -> str:
        return Cursor(self._reader.products, since=time, meanings=self._resolutions.meanings).dump()

    def fetch(self, ids: Collection[ReportId]) -> dict[ReportId, Record]:
        numbers = _index_by_number(ids)
        bugs = find_bugs(self._reader.client, self._reader.visibility.select(numbers), FIELDS)
        records: dict[ReportId, Record] = {}
        malformed: list[ReportId] = []
        for part in split(bugs, BATCH):
            batch = self._reader.read(part)
            malformed += [numbers[number] for number in batch.malformed]
            records |= {numbers[int(record.report.id)]: record for record in batch.records}
        if malformed:  # leaving one out would declare it hidden
            message = f"Bugzilla at {self._root} sent malformed data for bug {malformed[0]}. Try later."
            raise Malformed(message, malformed)
        return records

    def visible(self, ids: Collection[ReportId]) -> set[ReportId]:
        numbers = _index_by_number(ids)
        return {numbers[number] for number in self._reader.visibility.select(numbers, confirm=False)}

    def assignable(self, people: Collection[Person]) -> set[str]:
        return self._reader.directory.find_assignable(people)

    def list_names(self, logins: Collection[str], former: Collection[str] = ()) -> KnownNames:
        return list_names(self._reader, logins, former)

    def list_resolutions(self) -> dict[str, Resolution] | None:
        """Return the meaning of each of the site's resolutions, or None if it does not list them."""
        names = self._reader.client.read_values("resolution")
        return None if names is None else {name: self._resolutions.read(name) for name in names}

    def list_choices(self) -> Choices:
        return list_choices(self._reader)

    def read_attachment(self, id: ReportId, key: str) -> str | None:
        return read_attachment_text(self._reader, int(id), int(key)) if _is_number(id) and _is_number(key) else None

    def prepare_edit(self, edit: Edit) -> Callable[[], None]:
        self._require_account("Editing bugs")
        return self._editor.prepare(self._require_number(edit.id), edit)

    def find_comment(self, id: ReportId) -> str | None:
        """Raise `Rejected` for a bug that we can no longer read, since None would invite a second comment."""
        if not self._login:
            return None
        number = self._require_number(id)
        comments = self._reader.client.read_comments([number])
        try:
            return next((str(comment["id"]) for comment in comments[number] if is_ours(comment, self._login)), None)
        except MALFORMED:
            message = f"Bugzilla at {self._root} sent malformed comments for bug {id}. Try later."
            raise Malformed(message, [id]) from None

    def prepare_post(self, id: ReportId) -> Callable[[str], str]:
        self.check_posting()
        number = self._require_number(id)
        return lambda text: str(self._reader.client.post_comment(number, text))

    @property
    def _root(self) -> str:
        return find_root(self._url)

    def _require_account(self, action: str) -> str:
        if not (self._token and self._login):
            raise Refused(
                f'{action} on {self._root} needs an account. Set `login` and `token_env = "BUGZILLA_API_KEY"` in the '
                "[[trackers]] table, and put the account's API key in that environment variable. "
                'To only read, set `mode = "dry-run"`, which needs no account.'
            )
        return self._login

    def _require_number(self, id: ReportId) -> int:
        if not _is_number(id):
            raise Rejected(f"{id!r} is not a bug number on {self._root}. Give the number alone.")
        return int(id)


def _index_by_number(ids: Collection[ReportId]) -> dict[int, ReportId]:
    return {int(id): id for id in ids if _is_number(id)}


def _is_number(id: ReportId) -> bool:
    return str(id).isdecimal() and len(str(id)) <= _LONGEST_ID
