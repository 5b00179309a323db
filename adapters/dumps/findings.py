"""What a read found, left out, and could not find."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Findings:
    """`templates/terminal/dump.txt` and `caveats.txt` word it."""

    files: int = 0
    reports: int = 0
    owned: int = 0
    """Fixed reports that have an owner."""
    owners: set[str] = field(default_factory=set)
    links: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    strangers: list[str] = field(default_factory=list)
    """Files in a folder that hold no reports."""
    lacks: Counter[str] = field(default_factory=Counter)
    """How many reports lack each thing."""
