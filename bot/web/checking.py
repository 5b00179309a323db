"""Pages and exports are shown only after the tracker has confirmed that their reports are still public."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, wraps
from typing import TypeVar

from flask import Response, g, request
from flask.typing import ResponseReturnValue

from bot.sync.visibility import COMMAND_PATIENCE, UNCHECKED
from bot.web.sheets import csv_line
from bot.web.view import section

Item = TypeVar("Item")

ROWS_AT_ONCE = 500


def checked(view: Callable[[], ResponseReturnValue]) -> ResponseReturnValue:
    """Run a view that changes nothing. If the tracker cannot be asked, it runs again and its page says so."""
    page, is_confirmed = section().bot.visibility.show(view)
    if is_confirmed:
        return page
    g.unchecked = UNCHECKED
    return section().bot.visibility.show(view, patience=0)[0]


def checked_on_reading(view: Callable[[], ResponseReturnValue]) -> Callable[[], ResponseReturnValue]:
    @wraps(view)
    def run() -> ResponseReturnValue:
        return view() if request.method == "POST" else checked(view)

    return run


def export(name: str, header: str, items: Sequence[Item], lines: Callable[[Sequence[Item]], Iterable[str]]) -> Response:
    """Stream a CSV file. If some of its reports could not be checked, its last row says so."""
    visibility = section().bot.visibility

    def join(chunk: Sequence[Item]) -> str:
        return "".join(lines(chunk))

    def stream() -> Iterator[str]:
        yield header
        patience = COMMAND_PATIENCE
        for start in range(0, len(items), ROWS_AT_ONCE):
            text, is_confirmed = visibility.show(partial(join, items[start : start + ROWS_AT_ONCE]), patience)
            patience = patience if is_confirmed else 0
            yield text
        if not patience:
            yield csv_line(UNCHECKED if column == "title" else "" for column in header.split(","))

    return Response(stream(), mimetype="text/csv", headers={"Content-Disposition": f"attachment; filename={name}"})
