import gzip
import json
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, get_args

import typer

from bot.common.errors import UserError
from bot.common.progress import progress
from bot.terminal.options import ConfigFile, TrackerName, choose_tracker, configured, wording

if TYPE_CHECKING:
    from adapters.dumps.dump import Dump
    from adapters.settings import TrackerSettings
    from bot.config.schema import Config

Dumps = Annotated[list[Path], typer.Argument(help="Files or folders, plain or gzipped")]


class Reading(NamedTuple):
    """These options say how to read a dump."""

    column: Annotated[list[str] | None, typer.Option(help="FIELD=HEADING, for a table's own headings")] = None
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="How to read dates like 01/02/2024")
    ] = None
    zone: Annotated[str | None, typer.Option("--timezone", help="Of times that name none [default: UTC]")] = None
    resolution: Annotated[
        list[str] | None, typer.Option(help="NAME=fixed|duplicate|other, for a site's own resolutions")
    ] = None
    privacy: Annotated[
        list[str] | None, typer.Option(help="HEADING:VALUE=public|private, or HEADING=ignore, for a privacy column")
    ] = None


def reads_dumps(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options of `Reading` to a command, which gets their values as its first argument."""

    @wraps(command)
    def run(**values: Any) -> None:
        command(Reading(*(values.pop(name) for name in Reading._fields)), **values)

    parameters = [*signature(command).parameters.values(), *signature(Reading).parameters.values()]
    run.__dict__["__signature__"] = Signature(parameters[1:])
    return run


@reads_dumps
def convert(
    reading: Reading,
    dumps: Dumps,
    out: Annotated[Path, typer.Option(help="The history file to write; gzipped if it ends in .gz")],
) -> None:
    """Write any readable dump as a history file, and its merged changes beside that."""
    from adapters.dumps.merges import to_merge_lines
    from bot.common.scratch import protect

    name = out.name.removesuffix(".gz").removesuffix(".jsonl")
    beside = out.parent / f"{name}.merged.jsonl{'.gz' if out.suffix == '.gz' else ''}"
    protect(dumps, {"--out": out})
    dump = open_dump(dumps, reading)
    if dump.has_merges:
        protect(dumps, {"The file of merged changes beside --out": beside})
    _write_lines(out, _counted(dump, out))
    if dump.has_merges:
        _write_lines(beside, (line for page in dump.merges() for line in to_merge_lines(page)))
    tell_findings(dump)
    if dump.has_merges:
        typer.echo(f"The merged changes are in {beside}. Give it with the history.", err=True)


def _counted(dump: "Dump", out: Path) -> Iterator[dict[str, Any]]:
    with progress(f"Writing {out.name}") as update:
        for count, line in enumerate(dump.lines(), 1):
            yield line
            update(count, dump.progress)


def _write_lines(path: Path, lines: Iterable[dict[str, Any]]) -> None:
    from bot.common.scratch import replacing

    opener = gzip.open if path.suffix == ".gz" else open
    with replacing(path) as scratch, opener(scratch, "wt", encoding="utf-8") as file:
        file.writelines(f"{json.dumps(line)}\n" for line in lines)


@reads_dumps
def seed(reading: Reading, dumps: Dumps, config: ConfigFile = None, tracker: TrackerName = None) -> None:
    """Fill the mirror from a complete dump, to spare the first sync. The tracker is asked which reports are public."""
    from bot.app import App
    from bot.store.files.locks import exclusively
    from bot.sync.seeding import seed_mirror

    whole = configured(config)
    settings = choose_tracker(whole, tracker)
    with exclusively(whole.database):
        client = App(whole).enrolled([settings])[0].client
        client.connect()
        dump = open_dump(dumps, reading, settings)
        kept = seed_mirror(client, dump, settings.dump_products, settings.polls_merges)
    tell_findings(dump)
    typer.echo(f"{kept:,} of them are public reports of {settings.title}, and are mirrored. Now start `triagist run`.")


def tracker_of(config: "Config", name: str | None) -> "TrackerSettings | None":
    """Return the tracker that a dump is taken to come from: the one named, or the only one."""
    return choose_tracker(config, name) if len(config.trackers) == 1 or (name and config.trackers) else None


def split_off_clones(paths: list[Path]) -> tuple[list[Path], list[Path]]:
    """Return the dumps and the clones. Dumps are often kept in git, so a first folder with a work tree is a dump."""
    from adapters.clones.git import is_bare, is_repository

    clones = [path for place, path in enumerate(paths) if (is_repository if place else is_bare)(path)]
    return [path for path in paths if path not in clones], clones


def open_dump(paths: list[Path], reading: Reading, tracker: "TrackerSettings | None" = None) -> "Dump":
    from dateutil.tz import gettz

    from adapters.dumps.dump import Dump
    from adapters.dumps.file_reader import Options
    from adapters.dumps.headings import NAMES
    from adapters.dumps.privacy import Declaration
    from models.domain.reports import Resolution

    if clones := split_off_clones(paths)[1]:
        raise UserError(
            f"{clones[0]} is a git clone. Only `replay` takes one, after a history; a tracker names it in `clones`. "
            "If it holds dumps, name it first, or name those files."
        )
    columns, zone = reading.column or [], reading.zone
    chosen = {field.strip().lower(): heading for field, _, heading in (each.partition("=") for each in columns)}
    if not (chosen.keys() <= NAMES.keys() and all("=" in each for each in columns)):
        raise UserError(f"--column takes FIELD=HEADING, where FIELD is one of {', '.join(NAMES)}.")
    if zone and not gettz(zone):
        raise UserError(f"There is no time zone {zone}. Give a name such as Europe/Berlin.")
    resolutions, privacy = _meanings(reading.resolution), _meanings(reading.privacy)
    if not all(name and meaning in get_args(Resolution) for name, meaning in resolutions):
        raise UserError("--resolution takes NAME=fixed, NAME=duplicate or NAME=other.")
    if not all(meaning in get_args(Declaration) and (":" in name or meaning == "ignore") for name, meaning in privacy):
        raise UserError("--privacy takes HEADING:VALUE=public, HEADING:VALUE=private or HEADING=ignore.")
    own = {name.upper(): meaning for name, meaning in tracker.dump_resolutions.items()} if tracker else {}
    own |= {name.upper(): meaning for name, meaning in resolutions}
    options = Options(chosen, gettz(zone) if zone else None, reading.day_first, own, dict(privacy))
    with progress(f"Reading {paths[0].name}", "MB") as update:
        return Dump(paths, options, update)


def _meanings(options: list[str] | None) -> list[tuple[str, Any]]:
    """Split each NAME=MEANING."""
    parts = (each.rpartition("=") for each in options or ())
    return [(name.strip(), meaning.strip().lower()) for name, _, meaning in parts]


def tell_findings(dump: "Dump") -> list[str]:
    """Print what was found in the dump, and return the caveats."""
    caveats = wording("caveats.txt", findings=dump.findings).splitlines()
    typer.echo(wording("terminal/dump.txt", findings=dump.findings, caveats=caveats), err=True)
    return caveats
