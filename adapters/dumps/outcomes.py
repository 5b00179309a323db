import re
from collections.abc import Mapping, Sequence
from typing import Literal

from adapters.bugzilla.resolutions import KNOWN
from adapters.dumps.headings import compact
from models.domain.reports import Resolution

Meaning = Resolution | Literal["open", "closed"]
"""`closed` means that the report was closed and no reason was given."""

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
    **{compact(word): meaning for meaning, words in _WORDS.items() for word in words.split(", ")},
    **{compact(word): meaning for word, meaning in KNOWN.items()},
}


class Outcomes:
    """`own` holds the site's own words, which overrule the usual ones."""

    def __init__(self, own: Mapping[str, Resolution]) -> None:
        self._meanings = _USUAL | {compact(word): meaning for word, meaning in own.items()}

    def of_resolution(self, word: str) -> Resolution | None:
        """The result is None for an open report, since Mantis has `open` and `reopened` among its resolutions."""
        meaning = self.of_status(word)
        if meaning == "closed":
            return "other" if compact(word).startswith("closed") else "fixed"
        return None if meaning == "open" else meaning or "other"

    def of_status(self, word: str) -> Meaning | None:
        """The result is None for an unknown word. A status may include the resolution, as `Closed (fixed)` does."""
        key = compact(word[:100])
        reason = re.sub("^(?:closed|resolved|verified)(?:as(?!designed))?", "", key)
        meaning = self._meanings.get(key) or self._meanings.get(reason)
        return meaning or ("duplicate" if reason.startswith("duplicate") else "closed" if reason != key else None)

    def of_labels(self, labels: Sequence[str]) -> tuple[str, Resolution] | None:
        """The result is the first label that says why the report was closed without a fix, with its resolution."""
        for label in labels:
            meaning = _USUAL.get(compact(re.split("[:/]", label[:100])[-1]))
            if meaning == "duplicate" or meaning == "other":
                return label, meaning
        return None
