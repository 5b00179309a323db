"""State as plain data, so that it is saved without pickling: what JSON can hold, and arrays."""

from typing import Any, ClassVar


class Stateful:
    """`kept` names the attributes that are the state. Each is plain data, stateful, or a dict of stateful things."""

    kept: ClassVar[tuple[str, ...]] = ()

    def snapshot(self) -> Any:
        """It shares arrays with the state, so it is good only until that changes."""
        return {name: _snapshot(getattr(self, name)) for name in self.kept}

    def restore(self, state: Any) -> None:
        """Into an object that was built as the one that gave the snapshot."""
        for name in self.kept:
            setattr(self, name, _restored(getattr(self, name), state[name]))


def _snapshot(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _snapshot(each) for name, each in value.items()}
    return value.snapshot() if isinstance(value, Stateful) else value


def _restored(value: Any, state: Any) -> Any:
    if isinstance(value, dict) and value:
        return {name: _restored(each, state[name]) for name, each in value.items()}
    if isinstance(value, Stateful):
        value.restore(state)
        return value
    return state
