"""This module matches a commit's author to an account on the tracker."""

import re
from collections.abc import Mapping, Sequence

_NOREPLY = re.compile(r"(?:\d+\+)?([^@]+)@users\.noreply\.[\w.-]+")


class Authors:
    def __init__(self, logins: Mapping[str, str], aliases: Mapping[str, str]) -> None:
        """`logins` has each account's login by its key. `aliases` maps other logins and addresses to a login."""
        self._keys = {login.casefold(): key for key, login in logins.items()}
        self._aliases = {alias.casefold(): login.casefold() for alias, login in aliases.items()}

    def find(self, addresses: Sequence[str]) -> str | None:
        """A login on Bugzilla is an address, and a private address from GitHub holds a login."""
        for address in filter(None, map(str.casefold, addresses)):
            names = [address, *_NOREPLY.findall(address)] if "@" in address else []
            for login in (*map(self._aliases.get, [address, *names]), *names):
                if login in self._keys:
                    return self._keys[login]
        return None
