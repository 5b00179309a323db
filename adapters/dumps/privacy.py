"""Columns that say who may see a report. A yes means one thing under Confidential, and the other under Public."""

from collections.abc import Sequence

from adapters.dumps.cells import read_flag
from adapters.dumps.headings import fold
from adapters.dumps.source import Unreadable

_PRIVATE = {
    *("private", "confidential", "restricted", "hidden", "secret", "sensitive", "embargoed", "internal"),
    *("privé", "privée", "confidentiel", "privat", "vertraulich", "privado", "privada", "confidencial", "privato"),
    *("prywatne", "частная", "приватная", "プライベート", "私有", "私密", "비공개"),
}
_PUBLIC = {"public", "visible", "publicly", "everyone", "öffentlich", "público", "pública", "pubblico", "公开", "公開"}
_NEGATIONS = {"not", "non", "nicht"}
_PADDING = {"is", "issue", "bug", "ticket", "flag", "custom", "field", "cf", "fields", "security", "status", "y", "n"}
_SCALES = {"visibility", "view", "view state", "privacy", "confidentiality", "information type"}
"""Their values are words such as public and private."""
_CIRCLES = {"level", "groups", "sicherheitsstufe", "niveau de sécurité", "nivel de seguridad", "nível de segurança"}
"""Their values name who may see the report."""


def is_about_privacy(heading: str) -> bool:
    core = _core(heading)
    if core == "level":
        return "security" in fold(heading)
    return core in _SCALES or core in _CIRCLES or _says_private(core, whole=True) is not None


def is_restricted(heading: str, values: Sequence[str]) -> bool:
    """Under Public, a blank is no yes. Under a heading of the user's own, any mark restricts."""
    core = _core(heading)
    yes_restricts = _says_private(core)
    if not values:
        return yes_restricts is False
    return any(_restricts(value, heading, core, yes_restricts) for value in values)


def _restricts(value: str, heading: str, core: str, yes_restricts: bool | None) -> bool:
    flag = read_flag(value)
    if flag is not None and core not in _SCALES:
        return flag == (yes_restricts is not False)
    if core in _CIRCLES:
        return _says_private(fold(value), whole=True) is not False
    if (private := _says_private(fold(value))) is not None:
        return private
    if yes_restricts is None and core not in _SCALES:
        return True
    raise Unreadable(
        f"{value[:40]!r} under {heading[:40]!r} does not say whether the report is public. Write public or private "
        "there, or if the column means something else, pass it over with --column restricted="
    )


def _core(heading: str) -> str:
    return " ".join(word for word in fold(heading).split() if word not in _PADDING)


def _says_private(folded: str, whole: bool = False) -> bool | None:
    """None if the words say neither, or, with `whole`, anything more."""
    words = set(folded.split())
    if not words & (_PRIVATE | _PUBLIC) or (whole and words - _PRIVATE - _PUBLIC - _NEGATIONS):
        return None
    if not words & _PRIVATE and words & {"to", "only"} and not words & {"public", "everyone", "all"}:
        return None  # as in "Visible to staff"
    return bool(words & _PRIVATE) != bool(words & _NEGATIONS)
