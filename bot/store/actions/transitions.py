"""This module defines the states of an action, and how it moves between them."""

from typing import Literal, NamedTuple, get_args

State = Literal["waiting", "ready", "noted", "sending", "posted", "rejected", "expired", "withdrawn", "undone"]
"""An action is `waiting` for a reviewer, `ready` to go out, or only `noted` in a mode that sends nothing.

It is `sending` from just before its request until the outcome of that request is known.
"""
WRITTEN = ("sending", "posted")
"""An action in one of these states may have reached the tracker, so its decision can no longer be undone."""


class Transition(NamedTuple):
    sources: tuple[State, ...]
    target: State
    can_be_undone: bool = False
    """Undoing it needs the action to be in the target state still, and puts it back into the state that it had."""


TRANSITIONS = {
    # A person makes these. A new action of a triager starts as `undone`, which is where undoing it leaves it.
    "decide": Transition(("undone",), "ready", can_be_undone=True),
    "note": Transition(("undone",), "noted", can_be_undone=True),
    "replace": Transition(("ready", "noted"), "undone", can_be_undone=True),
    "approve": Transition(("waiting",), "ready", can_be_undone=True),
    "reject": Transition(("waiting",), "rejected", can_be_undone=True),
    "reword": Transition(("waiting",), "waiting", can_be_undone=True),
    # The bot makes these.
    "skip review": Transition(("waiting",), "ready"),
    "ask for review": Transition(("waiting", "ready"), "waiting"),
    "send": Transition(("ready",), "sending"),
    "find unsent": Transition(("sending",), "ready"),
    "confirm": Transition(get_args(State), "posted"),
    "withdraw": Transition(("waiting", "ready", "sending"), "withdrawn"),
    "expire": Transition(("waiting", "ready"), "expired"),
}
