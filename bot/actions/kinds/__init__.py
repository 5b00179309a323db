"""This module registers the kinds of action. A new kind is a module beside these, and a line here."""

from bot.actions.kind import ActionKind
from bot.actions.kinds.ask import ASK
from bot.actions.kinds.assign import ASSIGN
from bot.actions.kinds.close import CLOSE
from bot.actions.kinds.comment import COMMENT
from bot.actions.kinds.component import COMPONENT
from bot.actions.kinds.duplicate import DUPLICATE
from bot.actions.kinds.label import LABEL
from bot.actions.kinds.reply import REPLY
from bot.actions.kinds.unask import UNASK
from bot.actions.kinds.unlabel import UNLABEL
from bot.actions.triager_kind import TriagerKind

KINDS: dict[str, ActionKind] = {
    kind.name: kind for kind in (COMMENT, ASSIGN, DUPLICATE, COMPONENT, LABEL, REPLY, ASK, UNASK, UNLABEL, CLOSE)
}


def triager_kinds() -> dict[str, TriagerKind]:
    return {name: kind for name, kind in KINDS.items() if isinstance(kind, TriagerKind)}


def offered_kinds() -> dict[str, TriagerKind]:
    """Return the kinds that a triager can ask for by name."""
    return {name: kind for name, kind in triager_kinds().items() if kind.option}


def permissions() -> list[str]:
    """Return the names that a tracker's `actions` may list."""
    return list(dict.fromkeys(kind.permission for kind in triager_kinds().values()))
