"""The executor needs this interface of every kind of action. The kinds are in `bot/actions/kinds/`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple, NoReturn, Protocol, TypeVar

from adapters.settings import TrackerSettings
from adapters.tracker import BadKey, Malformed, Refused, Rejected
from bot.actions.comments.rendering import Renderer
from bot.config.schema import Config
from bot.store.actions.log import Action
from bot.store.tracker_store import TrackerStore
from bot.sync.client import TrackerClient
from bot.triage.roster import Roster
from models.domain.reports import ReportId

Writer = TypeVar("Writer", bound=Callable[..., Any])


class Context(Protocol):
    """A kind works with these parts of one tracker's bot."""

    store: TrackerStore
    config: Config
    settings: TrackerSettings | None

    @property
    def client(self) -> TrackerClient: ...

    @property
    def reading_client(self) -> TrackerClient: ...

    @property
    def renderer(self) -> Renderer: ...

    @property
    def allowed(self) -> Collection[str]: ...

    def roster(self) -> Roster: ...

    def own_client(self, triager: str) -> TrackerClient | None: ...


class Prepared(NamedTuple):
    write: Callable[[], str | None]
    """This sends one request, never retries it, and returns the tracker's id for what it wrote, if there is one."""
    columns: Mapping[str, Any]
    """These are stored with the action before the request is sent."""


class Withdrawn(Exception):
    """The action is no longer wanted. `why` is a key of the notes or objections in `templates/verdicts.txt`."""

    def __init__(self, why: str) -> None:
        self.why = why


class Postponed(Exception):
    """The action cannot go out as things stand, but may later."""


class Outdated(Exception):
    """What a reviewer approved no longer holds, so the action goes back to review with these changes."""

    def __init__(self, **columns: Any) -> None:
        self.columns = columns


class AlreadyDone(Exception):
    """The action's effect is on the tracker."""

    def __init__(self, receipt: str | None = None) -> None:
        self.receipt = receipt


class ActionKind(ABC):
    name: str
    reversal: str
    """This ends the sentence "To reverse it, ..." once the action has been sent."""

    @abstractmethod
    def concerns(self, context: Context, action: Action) -> set[ReportId]:
        """Return the reports that the action changes or names."""

    @abstractmethod
    def prepare(self, context: Context, action: Action) -> Prepared:
        """Read the tracker a last time, and return the write or raise one of the exceptions above. Write nothing."""

    @abstractmethod
    def look_for_effect(self, context: Context, action: Action) -> None:
        """Raise `AlreadyDone` if a write whose outcome was unknown has landed."""

    def needs_review(self, context: Context, action: Action) -> bool:
        return action.approver is None

    def is_under_cap(self, context: Context) -> bool:
        return True


def with_refusal_deferred(prepare: Callable[[], Writer]) -> Writer | Callable[..., NoReturn]:
    """Return the tracker's writer. Only that writer raises a refusal, since a recheck may find a better reason."""
    try:
        return prepare()
    except BadKey:
        raise
    except (Malformed, Refused, Rejected) as error:
        refusal = error

    def refuse(*_: object) -> NoReturn:
        raise refusal

    return refuse
