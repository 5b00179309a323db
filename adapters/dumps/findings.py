from collections import Counter
from dataclasses import dataclass, field

from adapters.dumps.columns import Columns


@dataclass
class Findings:
    """The templates `terminal/dump.txt` and `caveats.txt` put these counts into words."""

    files: int = 0
    reports: int = 0
    comments: int = 0
    changes: int = 0
    """A change is a move, an assignment, or a label that was added or removed."""
    merged: int = 0
    owned: int = 0
    """This counts the fixed reports that have an owner."""
    owners: set[str] = field(default_factory=set)
    links: int = 0
    assigned: int = 0
    """This counts the reports that have an assignee or a fixer, whatever their resolution."""
    outcomes: Counter[str] = field(default_factory=Counter)
    """This counts the reports by resolution."""
    words: Counter[tuple[str, str]] = field(default_factory=Counter)
    """This counts the reports by the dump's word for their outcome and the resolution that it was read as."""
    formats: dict[str, None] = field(default_factory=dict)
    columns: dict[str, dict[str, None]] = field(default_factory=dict)
    """Each field has the headings that it was read from, in order."""
    headings: dict[str, None] = field(default_factory=dict)
    privacy: dict[str, Counter[tuple[str, bool]]] = field(default_factory=dict)
    """Each privacy column has a count of its values, each with whether it was read as private."""
    possible_privacy: list[str] = field(default_factory=list)
    """These columns were not read as privacy columns, though their heading or their values would suit one."""
    unread: Counter[str] = field(default_factory=Counter)
    """This counts the entries in each list, or other part of a file, that was not read."""
    skipped: Counter[str] = field(default_factory=Counter)
    other_files: list[str] = field(default_factory=list)
    """These files were in a folder of dumps, but hold no reports."""
    lacks: Counter[str] = field(default_factory=Counter)
    """This counts the reports that lack each kind of information, such as a description."""

    @property
    def unused(self) -> list[str]:
        used = {heading for headings in self.columns.values() for heading in headings} | self.privacy.keys()
        return [heading for heading in self.headings if heading and heading not in used]

    def count_privacy(self, heading: str, value: str, private: bool, count: int = 1) -> None:
        self.privacy.setdefault(" ".join(heading.split()), Counter())[" ".join(value.split()), private] += count

    def note_columns(self, columns: Columns) -> None:
        headings = [" ".join(heading.split()) for heading in columns.headings]
        self.headings |= dict.fromkeys(headings)
        for name, indexes in columns.indexes.items():
            self.columns.setdefault(name, {}).update(dict.fromkeys(headings[index] for index in indexes))
