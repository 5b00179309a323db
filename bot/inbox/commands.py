"""Triagers use these commands to read the inbox and to decide from a terminal."""

from collections.abc import Callable
from functools import cache
from inspect import Parameter, Signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from bot.common.errors import UserError
from bot.terminal.options import ConfigFile, DatabaseFile, Id, TrackerName, checked, open_app, show
from models.domain.reports import ReportId

if TYPE_CHECKING:
    from bot.actions.comments.review import Review
    from bot.actions.triager import Triager
    from bot.actions.triager_kind import TriagerKind

Ids = Annotated[list[str], typer.Argument(help="The reports' numbers")]


class ActCommand(TyperCommand):
    """`act` has an option for each kind of action. The kinds are imported late, so that `--help` is quick."""

    def get_params(self, ctx: Any) -> list[Any]:
        from bot.actions.kinds import offered_kinds

        return [*map(_option_of, offered_kinds().values()), *super().get_params(ctx)]


@cache
def _option_of(kind: "TriagerKind") -> Any:
    """The option puts its value into the context's `meta`, under the name of the kind."""

    def remember(context: typer.Context, value: str | None) -> None:
        context.meta[kind.name] = value

    def command(**_: str | None) -> None:
        pass

    option = typer.Option(
        kind.option or "", metavar=kind.metavar, help=kind.help, callback=remember, expose_value=False
    )
    parameter = Parameter(
        kind.name.replace("-", "_"), Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[str | None, option]
    )
    command.__signature__, command.__annotations__ = Signature([parameter]), {parameter.name: parameter.annotation}  # type: ignore[attr-defined]
    (holder := typer.Typer(add_completion=False)).command()(command)
    return typer.main.get_command(holder).params[0]


def inbox(
    view: Annotated[
        str, typer.Option(help="What to list: inbox, reporter, team, old, all, waiting, aside or decided")
    ] = "inbox",
    search: Annotated[str, typer.Option(help="Only reports with these words, this number or this reporter")] = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print one list, for scripts")] = False,
    config: ConfigFile = None,
    db: DatabaseFile = None,
    tracker: TrackerName = None,
) -> None:
    """List the reports that await the team, in the inbox's order."""
    from bot.inbox.listing import VIEWS, Filter
    from bot.inbox.printing import as_json_text, as_table

    views = {each or "inbox": each for each in VIEWS}
    if view not in views:
        raise UserError(f'There is no view "{view}". Choose from {", ".join(views)}.')
    bot, filter = open_app(config, db).one_stored(tracker), Filter(views[view], search=search)
    typer.echo(checked(bot, lambda: (as_json_text if as_json else as_table)(bot.store, bot.roster(), filter)))


def act(
    context: typer.Context, id: Id, config: ConfigFile = None, db: DatabaseFile = None, tracker: TrackerName = None
) -> None:
    """Act on a report, as from the inbox. `triagist run` sends it once it can no longer be undone."""
    from bot.actions.kinds import offered_kinds

    if not (wishes := {name: context.meta[name] for name in offered_kinds() if context.meta.get(name) is not None}):
        *options, last = (str(kind.option) for kind in offered_kinds().values())
        raise UserError(f"Say what to do: {', '.join(options)} or {last}.")
    triager = _open_triager(config, db, tracker)
    if record := triager.store.mirror.find(id):
        wishes = {name: offered_kinds()[name].from_command(record, typed) for name, typed in wishes.items()}
    decided = triager.act(_find_id(triager, id), wishes)
    show("act.txt", decided=decided, tracker=triager.store.state, undo_seconds=triager.undo_seconds)


def undo(id: Id, config: ConfigFile = None, db: DatabaseFile = None, tracker: TrackerName = None) -> None:
    """Take back the latest decision on a report, unless it has been sent."""
    triager = _open_triager(config, db, tracker)
    show("undo.txt", decided=triager.undo(_find_id(triager, id)))


def approve(ids: Ids, config: ConfigFile = None, tracker: TrackerName = None) -> None:
    """Let waiting comments be posted. `triagist suggest ID` shows one."""
    _review_all(ids, _open_triager(config, None, tracker), lambda review: review.approve())
    typer.echo(f"Approved: {', '.join(ids)}.")


def reject(
    ids: Ids,
    reason: Annotated[str, typer.Option(help="Why, for the log")] = "",
    config: ConfigFile = None,
    tracker: TrackerName = None,
) -> None:
    """Keep waiting comments from ever being posted."""
    _review_all(ids, _open_triager(config, None, tracker), lambda review: review.reject(reason))
    typer.echo(f"Rejected: {', '.join(ids)}.")


def _open_triager(config: Path | None, db: Path | None, tracker: str | None) -> "Triager":
    from bot.actions.triager import local_user

    return open_app(config, db).one_stored(tracker).triager(local_user())


def _find_id(triager: "Triager", typed: str) -> ReportId:
    mirror = triager.store.mirror
    return record.report.id if (record := mirror.find(typed)) else mirror.possible_ids(typed)[0]


def _review_all(ids: list[str], triager: "Triager", decide: "Callable[[Review], object]") -> None:
    """Decide on all of the comments, or on none."""
    from bot.actions.comments.review import Review

    with triager.store.database.transaction():
        for typed in dict.fromkeys(ids):
            decide(Review(triager, _find_id(triager, typed)))
