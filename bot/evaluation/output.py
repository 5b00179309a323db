import csv
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table as Grid

from bot.common.wording import plain_environment
from bot.evaluation.tables import RECALLS, Cell, Table
from bot.quality.charts import Axis, Chart, Point, Series
from bot.web.environment import page_environment

MOST_LINES = 6
WIDE = 140


def spell(cell: Cell) -> str:
    if isinstance(cell, float):
        return "<.001" if 0 < cell < 0.0005 else f"{cell:.3f}".replace("0.", ".", 1)
    return "" if cell is None else f"{cell:,}" if isinstance(cell, int) else cell


def print_tables(tables: Sequence[Table]) -> None:
    wording: Any = plain_environment().get_template("evaluation.txt").module
    console = Console(width=max(shutil.get_terminal_size().columns, WIDE), markup=False, highlight=False)
    for table in tables:
        title, note = wording.tables[table.name]
        grid = Grid("", box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for heading in table.header:
            grid.add_column(heading, justify="right")
        for name, cells in table.rows.items():
            grid.add_row(name, *map(spell, cells))
        console.print(title, style="bold")
        console.print(note, grid)


def write_csv(tables: Sequence[Table], path: Path) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("table", "row", "column", "value"))
        for table in tables:
            for name, cells in table.rows.items():
                writer.writerows((table.name, name, *pair) for pair in zip(table.header, cells, strict=True))


def render_page(name: str, tables: Sequence[Table], caveats: Sequence[str]) -> str:
    plots = {table.name: list(_plots(table)) for table in tables}
    template = page_environment().get_template("pages/evaluation.html")
    return template.render(name=name, tables=tables, plots=plots, caveats=caveats, spell=spell)


def _plots(table: Table) -> Iterator[tuple[str, Chart]]:
    if table.name == "people":
        leaders = _best_variants(table, table.header.index("MRR@10"))
        runs = [float(heading.removeprefix("Run ")) for heading in table.header[2:]]
        rows = {name: table.rows[name][2:] for name in leaders}
        yield "MRR@10 by run", _chart(Axis.linear("Run", 10, "{:.0f}"), runs, rows)
    if table.name == "theta":
        thetas = [float(heading.removeprefix("θ=")) for heading in table.header[1:]]
        for model in ("dretom", "dratom"):
            rows = {name: cells[1:] for name, cells in table.rows.items() if name.startswith(model)}
            yield f"MRR@10 of {model} by θ", _chart(Axis.linear("θ", 1, "{:.1f}"), thetas, rows)
    if table.name == "duplicates":
        for title, joined in (("Recall of single models", False), ("Recall of amalgamations, filtered", True)):
            rows = {
                name: cells[1:] for name, cells in table.rows.items() if ("+" in name) == joined and "," not in name
            }
            yield title, _chart(Axis.linear("Length of the list", max(RECALLS), "{:.0f}"), RECALLS, rows)


def _best_variants(table: Table, column: int) -> list[str]:
    best: dict[str, str] = {}
    for name in sorted(table.rows, key=lambda name: -float(table.rows[name][column] or 0)):
        best.setdefault(name.split()[0], name)
    return list(best.values())


def _chart(x_axis: Axis, places: Sequence[float], rows: dict[str, list[Cell]]) -> Chart:
    series = [
        Series(name, [Point(x, y) for x, y in zip(places, cells, strict=False) if isinstance(y, float)])
        for name, cells in list(rows.items())[:MOST_LINES]
    ]
    top = max((point.y for each in series for point in each.points), default=1)
    return Chart(x_axis, Axis.linear("", max(top, 0.1), "{:.2f}"), series)
