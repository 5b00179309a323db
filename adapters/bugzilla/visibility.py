"""This module finds which bugs the site's least privileged reader can see."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from adapters.bugzilla.client import Client, split
from adapters.bugzilla.errors import Absent, LoginRequired
from adapters.bugzilla.history import Json
from adapters.bugzilla.records import is_public

BATCH = 300
"""This many ids make an address of about 3 KB, and servers commonly allow 8."""
LARGEST_ID = 2**31 - 1


class Visibility:
    """Visibility is tested anonymously, each time, since administrators can open or close a site.

    On a login-only site the least privileged reader is an account in no group, so our account reads `groups`.
    """

    def __init__(self, account: Client) -> None:
        self._account = account
        self.public = account if account.is_anonymous else Client(account.site)

    def select(self, ids: Collection[int], *, confirm: bool = True) -> set[int]:
        """Return the visible ids. Without `confirm`, a bug may also be left out because the search index lags."""
        try:
            return self._select_publicly(ids, confirm)
        except LoginRequired:
            return _select_ungrouped(self._account, ids, confirm)

    def _select_publicly(self, ids: Collection[int], confirm: bool) -> set[int]:
        """Anonymous single reads are rationed, so they are spent only where the account sees no restriction."""
        if self._account.is_anonymous or not confirm:
            return _select_ungrouped(self.public, ids, confirm)
        listed = _select_ungrouped(self.public, ids, confirm=False)
        doubtful = _select_ungrouped(self._account, set(ids) - listed, confirm=True)
        return listed | _select_ungrouped(self.public, doubtful, confirm=True)


def _select_ungrouped(client: Client, ids: Collection[int], confirm: bool) -> set[int]:
    return {bug["id"] for bug in find_bugs(client, ids, ("id", "groups"), confirm=confirm) if is_public(bug)}


def find_bugs(client: Client, ids: Collection[int], fields: Sequence[str], *, confirm: bool = True) -> list[Json]:
    """Return all of the bugs that the client can read. `confirm` checks each absent one by itself."""
    bugs: list[Json] = []
    for batch in split(sorted(id for id in ids if 0 < id <= LARGEST_ID), BATCH):
        missing = set(batch)
        while missing:
            found = [bug for bug in client.search(fields, id=sorted(missing), limit=BATCH) if bug["id"] in missing]
            if not found:
                break
            bugs += found
            missing -= {bug["id"] for bug in found}
        for id in sorted(missing) if confirm else ():
            with suppress(Absent):
                bugs.append(client.read_bug(id, fields))
    return bugs
