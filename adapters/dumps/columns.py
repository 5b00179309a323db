"""A table's columns, and the cells that they pick from a row."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from adapters.dumps.cells import read_flag, read_text, read_values
from adapters.dumps.headings import find_places, fold
from adapters.dumps.source import Unreadable

REQUIRED = {"id": "the id", "created_at": "the filing date", "title": "the title"}
DATED = ("created_at", "assigned_at", "closed_at", "changed_at")
JIRA_EXPORT = "In Jira, choose Export, CSV (all fields)"
_EXPORTS = {
    "bug id": "Export it again with &columnlist=product,component,reporter,assigned_to,resolution,short_desc,"
    "opendate,changeddate added to the buglist's address",
    "issue type": JIRA_EXPORT,
}
_PULL_FLAGS = {"is pull request", "is pr", "is pull"}
_PULL_SIGNS = {*_PULL_FLAGS, "url", "html url", "web url", "type"}
_PULL = re.compile(r"(?:^pull.?request|^pr|/pull/\d+|/merge_requests/\d+)$", re.IGNORECASE)


class Columns:
    def __init__(self, headings: Sequence[str], chosen: Mapping[str, str]) -> None:
        """`chosen` gives the user's own heading for some fields, or "" for none."""
        self.headings = headings
        self.folded = [fold(heading) for heading in headings]
        self.chosen = chosen
        self.places = find_places(headings, chosen)
        self._pull_signs = [place for place, heading in enumerate(self.folded) if heading in _PULL_SIGNS][:10]
        self.is_jira = "issue key" in self.folded
        if self.is_jira and "comment" in self.folded:
            self.places["comments"] = [place for place, heading in enumerate(self.folded) if heading == "comment"]
        self.says_utc = any(self.folded[place].endswith(" utc") for place in self.places.get("created_at", ()))

    def absent(self) -> set[str]:
        """The chosen headings that are not there."""
        present = {heading.replace(" ", "") for heading in self.folded}
        return {name for name in self.chosen.values() if name and fold(name).replace(" ", "") not in present}

    def check(self, *, sparse: bool = False) -> None:
        """If rows are `sparse`, as JSON objects may be, only the required columns must be in each."""
        wanted = {name for field, name in self.chosen.items() if field in REQUIRED or not sparse}
        if absent := sorted(self.absent() & wanted):
            raise Unreadable(f"there is no column {absent[0]!r}, only {', '.join(self.folded)[:300]}")
        if missing := [field for field in REQUIRED if field not in self.places]:
            options = " ".join(f"--column {field}=HEADING" for field in missing)
            advice = next((f"{how}, or name it" for sign, how in _EXPORTS.items() if sign in self.folded), "Name it")
            raise Unreadable(
                f"no column gives {' or '.join(map(REQUIRED.__getitem__, missing))}. {advice} with {options}"
            )

    def cells(self, field: str, row: Sequence[Any]) -> Iterator[tuple[str, list[str]]]:
        """The heading and the values of each of the field's cells that is not blank."""
        read = read_text if field in ("title", "body", "comments") else read_values
        for heading, cell in self._pick(field, row):
            try:
                if cell != "" and (values := read(cell)):
                    yield heading, values
            except Unreadable as error:
                raise Unreadable(f"{field}: {error}") from None

    def values(self, field: str, row: Sequence[Any]) -> list[str]:
        return [value for _, values in self.cells(field, row) for value in values]

    def is_pull_request(self, row: Sequence[Any]) -> bool:
        signs = ((self.folded[place], str(row[place]).strip()) for place in self._pull_signs if place < len(row))
        return any(read_flag(text) if heading in _PULL_FLAGS else _PULL.search(text) for heading, text in signs)

    def _pick(self, field: str, row: Sequence[Any]) -> Iterator[tuple[str, Any]]:
        """A short row under thousands of columns costs only its own length."""
        for place in self.places.get(field, [])[: len(row) + 20]:
            yield self.headings[place], row[place] if place < len(row) else None
