"""A snapshot holds only JSON data and arrays, so that it is saved without pickling."""

from typing import Any, ClassVar


class Stateful:
    """`kept` names the attributes to save. Each is plain data, a `Stateful`, or a dict of those."""

    kept: ClassVar[tuple[str, ...]] = ()

    def snapshot(self) -> Any:
        """The snapshot shares arrays with this object, so it is valid only until the object changes."""
        return {name: _snapshot(getattr(self, name)) for name in self.kept}

    def restore(self, state: Any) -> None:
        """Load a snapshot into a new object, built with the same arguments as the one that was saved."""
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
