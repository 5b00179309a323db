"""This prints Markdown tables, and puts them in the docs."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))


def figure(value: float | None, sign: str = "") -> str:
    return "" if value is None else f"{value:{sign}.3f}".replace("0.", ".", 1)


def publish(name: str, text: str, write: bool) -> None:
    """With `write`, replace what stands between `<!-- name -->` and `<!-- end -->` in the docs."""
    print(f"\n{text}", flush=True)
    block = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    for page in DOCS.glob("*.md") if write else ():
        page.write_text(block.sub(lambda _: f"{text}\n", page.read_text(encoding="utf-8"), 1), encoding="utf-8")
