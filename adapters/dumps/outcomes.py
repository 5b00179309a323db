"""What the words under Resolution and Status mean, in any tracker's table."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from adapters.bugzilla.resolutions import KNOWN
from adapters.dumps.headings import squeeze
from models.domain.reports import Resolution

Meaning = Resolution | Literal["open", "closed"]
"""A report may be closed without a word of why."""

_WORDS: dict[Meaning, str] = {
    "fixed": "done, implemented, delivered, shipped, released, merged, fix released, fix committed, "
    "fixed and verified, erledigt, behoben, fertig, corrigé, terminé, corregido, corrigido",
    "duplicate": "duplicated, dupe, duplikat, doublon, duplicado, duplicada",
    "other": "wont fix, wont do, will not fix, not planned, invalid, rejected, declined, canceled, cancelled, removed, "
    "obsolete, outdated, expired, works for me, not a bug, cant reproduce, cannot reproduce, not reproducible, "
    "as designed, by design, works as designed, working as intended, abandoned",
    "closed": "closed, resolved, verified, completed, complete",
    "open": "open, opened, reopened, new, to do, in progress, active, assigned, unconfirmed, confirmed, backlog, "
    "triage, in review, feedback, acknowledged, submitted",
}
_USUAL: dict[str, Meaning] = {
    **{squeeze(word): meaning for meaning, words in _WORDS.items() for word in words.split(", ")},
    **{squeeze(word): meaning for word, meaning in KNOWN.items()},
}


class Outcomes:
    """`own` gives a site's words, which overrule the usual ones."""

    def __init__(self, own: Mapping[str, Resolution]) -> None:
        self._meanings = _USUAL | {squeeze(word): meaning for word, meaning in own.items()}

    def of_resolution(self, word: str) -> Resolution | None:
        """None for Mantis's `open` and `reopened`."""
        meaning = self.of_status(word)
        if meaning == "closed":
            return "other" if squeeze(word).startswith("closed") else "fixed"
        return None if meaning == "open" else meaning or "other"

    def of_status(self, word: str) -> Meaning | None:
        """None if it is unknown. It may hold the resolution too, as `Closed (fixed)` does."""
        key = squeeze(word[:100])
        reason = re.sub("^(?:closed|resolved|verified)(?:as(?!designed))?", "", key)
        meaning = self._meanings.get(key) or self._meanings.get(reason)
        return meaning or ("duplicate" if reason.startswith("duplicate") else "closed" if reason != key else None)

    def of_labels(self, labels: Sequence[str]) -> tuple[str, Resolution] | None:
        """The label, if any, that says why a report was closed without a fix."""
        for label in labels:
            meaning = _USUAL.get(squeeze(re.split("[:/]", label[:100])[-1]))
            if meaning == "duplicate" or meaning == "other":
                return label, meaning
        return None
