"""This module registers the kinds of action. A new kind is a module beside these, and a line here."""

from bot.actions.kind import ActionKind
from bot.actions.kinds.assign import ASSIGN
from bot.actions.kinds.comment import COMMENT
from bot.actions.kinds.component import COMPONENT
from bot.actions.kinds.duplicate import DUPLICATE
from bot.actions.kinds.label import LABEL
from bot.actions.triager_kind import TriagerKind

KINDS: dict[str, ActionKind] = {kind.name: kind for kind in (COMMENT, ASSIGN, DUPLICATE, COMPONENT, LABEL)}


def triager_kinds() -> dict[str, TriagerKind]:
    return {name: kind for name, kind in KINDS.items() if isinstance(kind, TriagerKind)}
