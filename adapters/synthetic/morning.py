"""This module reads `morning.toml`, which scripts the reports that a triager finds when the demo starts."""

import tomllib
from collections.abc import Hashable, Mapping
from importlib.resources import files
from string import Template
from typing import Any

from adapters.synthetic.activity import comment, merged_change
from adapters.synthetic.phrases import PRODUCT
from adapters.synthetic.timeline import Timeline
from models.domain.events import Assigned, Change, Labelled, Resolved
from models.domain.reports import DAY, HOUR, Report

SCRIPTS: dict[str, dict[str, Any]] = tomllib.loads(files(__package__).joinpath("morning.toml").read_text("utf-8"))
_LOG = "\n".join(
    f"INFO  convert: ledgers/branch-{n}.ldg, {n * 7 % 11 + 2} pages, {4 * n + 168} open handles"
    for n in range(134, 214)
)


def age(entry: Mapping[str, Any]) -> float:
    """Return how many seconds before the demo's start a scripted report or change happened."""
    return float(entry.get("days", 0) * DAY + entry.get("hours", 0) * HOUR)


def scripted_timeline(name: str, ids: Mapping[Hashable, int], now: float) -> Timeline:
    """`ids` has the id of every scripted report, by its name."""
    script, id, values = SCRIPTS[name], ids[name], {each: ids[each] for each in SCRIPTS} | {"log": _LOG}
    report = Report(
        id, now - age(script), script["title"], script["body"], PRODUCT, script["component"], (), script["reporter"]
    )

    def change(entry: Mapping[str, Any], at: float) -> Change:
        by = entry.get("by")
        if "comment" in entry:
            return comment(at, id, by, Template(entry["comment"]).substitute(values))
        if "assign" in entry:
            return Assigned(at, id, entry["assign"], by)
        if "close" in entry:
            return Resolved(at, id, entry["close"], duplicate_of=ids.get(entry.get("duplicate_of")), by=by)
        return Labelled(at, id, entry.get("label") or entry["unlabel"], "label" in entry, by)

    changes = enumerate(script.get("changes", ()), 1)
    timeline = Timeline(report, [change(entry, now - age(entry) + seconds) for seconds, entry in changes])
    if merge := script.get("merge"):
        body = Template(merge["body"]).substitute(values)
        timeline.merge = merged_change(now - age(merge), id, merge["by"], merge["title"], body)
    return timeline
