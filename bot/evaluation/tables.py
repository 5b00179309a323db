from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass, replace
from itertools import pairwise

import numpy as np

from bot.evaluation.duplicates import AMALGAMATIONS, UNFILTERED, SearchResults
from bot.evaluation.people import Variant
from bot.evaluation.running import Plan, Results
from models.metrics.significance import compare
from models.state.arrays import Array

RECALLS = (1, 5, 10, 20, 30, 50)
INFERENCES = ("gibbs", "batch", "online")
"""The paper ranks them in this order, the best first."""
TESTS = ("MRR difference", "Shapiro-Wilk p", "Wilcoxon p", "Cliff's delta", "Spearman")

Cell = str | int | float | None


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    """`templates/evaluation.txt` has its title and note."""
    header: tuple[str, ...]
    rows: dict[str, list[Cell]]


def is_headline(variant: Variant) -> bool:
    """One row stands for all values of theta."""
    return variant.model not in ("dretom", "dratom") or variant.option in ("", "auto")


def tabulate(results: Results, plan: Plan) -> Iterator[Table]:
    ranks = {variant: np.concatenate(list(runs.values())) for variant, runs in results.people.items()}
    if ranks:
        yield from _people(results, ranks, plan)
    if results.duplicates:
        header = ("Cases", *(f"Recall@{places}" for places in RECALLS), "MAP", "MRR@10")
        yield Table("duplicates", header, {name: _measures(found) for name, found in results.duplicates.items()})
    claims = {**dict(_claims_on_people(ranks, plan)), **dict(_claims_on_duplicates(results.duplicates))}
    findings = {name: [compare(*pair).verdict, *_tests(*pair)] for name, pair in claims.items()}
    yield Table("findings", ("Verdict", *TESTS), findings)
    people = {str(variant): each for variant, each in ranks.items() if is_headline(variant)}
    duplicates = {name: each.reciprocal_ranks for name, each in results.duplicates.items()}
    for task, models in (("people", people), ("duplicates", duplicates)):
        if models:
            (_, default), *others = models.items()
            yield Table(f"{task} against the default", TESTS, {name: _tests(each, default) for name, each in others})


def _people(results: Results, ranks: Mapping[Variant, Array], plan: Plan) -> Iterator[Table]:
    headlines = {variant: runs for variant, runs in results.people.items() if is_headline(variant)}
    runs = next(iter(headlines.values()))
    rows: dict[str, list[Cell]] = {
        str(variant): [len(ranks[variant]), *(float(each.mean()) for each in (ranks[variant], *by_run.values()))]
        for variant, by_run in headlines.items()
    }
    yield Table("people", ("Cases", "MRR@10", *(f"Run {run}" for run in runs)), rows)
    options = ("auto", *(f"{theta:g}" for theta in plan.thetas))
    rows = {
        str(variant).removesuffix(" θ=auto"): [float(ranks[replace(variant, option=each)].mean()) for each in options]
        for variant in headlines
        if variant.option == "auto"
    }
    yield Table("theta", tuple(f"θ={option}" for option in options), rows)


def _measures(found: SearchResults) -> list[Cell]:
    recalls = (float((found.places <= places).mean()) if places <= found.depth else None for places in RECALLS)
    precision = None if found.precisions is None else float(found.precisions.mean())
    return [len(found.places), *recalls, precision, float(found.reciprocal_ranks.mean())]


def _tests(first: Array, second: Array) -> list[Cell]:
    return list(astuple(compare(first, second)))


def _claims_on_people(ranks: Mapping[Variant, Array], plan: Plan) -> Iterator[tuple[str, tuple[Array, Array]]]:
    """Each claim is tested at the largest K and the best inference tried, with theta chosen automatically."""
    if not ranks:
        return
    inferences = [each for each in INFERENCES if any(variant.inference == each for variant in ranks)]
    fewest, most = min(plan.topics), max(plan.topics)

    def of(model: str = "dretom", inference: str = inferences[0], topics: int = most) -> Array:
        return ranks[Variant(model, inference, topics, "auto")]

    for better, worse in pairwise(inferences):
        yield f"dretom: {better} over {worse}", (of(inference=better), of(inference=worse))
    for model in ("dretom", "dratom") if most > fewest else ():
        yield f"{model}: K={most} over K={fewest}", (of(model), of(model, topics=fewest))
    for inference in inferences:
        yield f"{inference}: dratom over dretom", (of("dratom", inference), of("dretom", inference))


def _claims_on_duplicates(found: Mapping[str, SearchResults]) -> Iterator[tuple[str, tuple[Array, Array]]]:
    for name in (each + suffix for each in AMALGAMATIONS[-2:] for suffix in ("", UNFILTERED) if each in found):
        parts = name.removesuffix(UNFILTERED).split("+")
        single = max(parts, key=lambda part: found[part].reciprocal_ranks.mean())
        yield f"{name} over its best part", (found[name].reciprocal_ranks, found[single].reciprocal_ranks)
