"""A triager who has a token of their own writes with it. Its refusal fails only their action, never the bot."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from adapters.tracker import Edit, Refused, Rejected
from bot.actions.kind import Context
from bot.common.errors import UserError
from bot.sync.backoff import MustWait

PATIENCE = 5


def prepare_edit_as(context: Context, triager: str, edit: Edit) -> Callable[[], None]:
    with _as_rejection(triager):
        if (client := context.own_client(triager)) is not None:
            write = client.read(lambda: client.tracker.prepare_edit(edit), PATIENCE)
            return _as_rejection(triager)(lambda: client.write(write))
    return context.client.tracker.prepare_edit(edit)


@contextmanager
def _as_rejection(triager: str) -> Iterator[None]:
    try:
        yield
    except (MustWait, Refused, UserError) as error:
        if isinstance(error, MustWait) and error.wait.kind == "unavailable":
            raise
        raise Rejected(f"The token of {triager} cannot be used. {error}") from None
