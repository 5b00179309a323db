import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from adapters.dumps.cells import read_flag, read_text, read_values
from adapters.dumps.headings import find_indexes, normalise
from adapters.dumps.source import Unreadable

REQUIRED = {"id": "the id", "created_at": "the filing date", "title": "the title"}
DATED = ("created_at", "assigned_at", "closed_at", "changed_at")
JIRA_EXPORT = "In Jira, choose Export, CSV (all fields)"
_EXPORT_ADVICE = {
    "bug id": "Export it again with &columnlist=product,component,reporter,assigned_to,resolution,short_desc,"
    "opendate,changeddate added to the buglist's address",
    "issue type": JIRA_EXPORT,
}
_PULL_FLAGS = {"is pull request", "is pr", "is pull"}
_PULL_HEADINGS = {*_PULL_FLAGS, "url", "html url", "web url", "type"}
_PULL = re.compile(r"(?:^pull.?request|^pr|/pull/\d+|/merge_requests/\d+)$", re.IGNORECASE)


class Columns:
    def __init__(self, headings: Sequence[str], chosen: Mapping[str, str]) -> None:
        """`chosen` maps a field to the heading that the user named for it, or to "" if no column gives it."""
        self.headings = headings
        self.normalised = [normalise(heading) for heading in headings]
        self.chosen = chosen
        self.indexes = find_indexes(headings, chosen)
        self._pull_indexes = [index for index, heading in enumerate(self.normalised) if heading in _PULL_HEADINGS][:10]
        self.is_jira = "issue key" in self.normalised
        if self.is_jira and "comment" in self.normalised:
            self.indexes["comments"] = [index for index, heading in enumerate(self.normalised) if heading == "comment"]
        self.says_utc = any(self.normalised[index].endswith(" utc") for index in self.indexes.get("created_at", ()))

    def missing_headings(self) -> set[str]:
        present = {heading.replace(" ", "") for heading in self.normalised}
        return {name for name in self.chosen.values() if name and normalise(name).replace(" ", "") not in present}

    def check(self, *, sparse: bool = False) -> None:
        """A `sparse` row, such as a JSON object, may lack any chosen column that is not required."""
        wanted = {name for field, name in self.chosen.items() if field in REQUIRED or not sparse}
        if absent := sorted(self.missing_headings() & wanted):
            raise Unreadable(f"there is no column {absent[0]!r}, only {', '.join(self.normalised)[:300]}")
        if missing := [field for field in REQUIRED if field not in self.indexes]:
            options = " ".join(f"--column {field}=HEADING" for field in missing)
            advice = next(
                (f"{how}, or name it" for key, how in _EXPORT_ADVICE.items() if key in self.normalised), "Name it"
            )
            raise Unreadable(
                f"no column gives {' or '.join(map(REQUIRED.__getitem__, missing))}. {advice} with {options}"
            )

    def cells(self, field: str, row: Sequence[Any]) -> Iterator[tuple[str, list[str]]]:
        """Each of the field's cells that is not blank gives its heading and its values."""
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
        cells = ((self.normalised[index], str(row[index]).strip()) for index in self._pull_indexes if index < len(row))
        return any(read_flag(text) if heading in _PULL_FLAGS else _PULL.search(text) for heading, text in cells)

    def _pick(self, field: str, row: Sequence[Any]) -> Iterator[tuple[str, Any]]:
        """The limit keeps a short row cheap to read under thousands of columns."""
        for index in self.indexes.get(field, [])[: len(row) + 20]:
            yield self.headings[index], row[index] if index < len(row) else None
