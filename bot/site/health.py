"""/healthz and /metrics."""

from collections.abc import Iterator
from typing import Any

from flask import Blueprint, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, ProcessCollector, generate_latest

from bot.reporting.status import status_of
from bot.site.view import Section, view
from models.tasks.registry import TASKS

pages = Blueprint("health", __name__)

MENDS = {
    "key": "the tracker refuses the bot's API key or token: give the bot a valid one, or enable its account",
    "refused": "the tracker refuses the bot: check its address and permissions, as `triagist status` says",
}
GAUGES = {
    "reports": "Reports in the mirror",
    "last_sync_timestamp_seconds": "When a poll last ran to its end",
    "stalled": "1 if polling has stalled",
    "refused": "1 if the tracker refuses the bot",
    "failed_reports": "Reports that were passed over since something in them made the bot fail",
    "paused": "1 if posting is paused",
    "fallen_back": "1 if the bot has fallen back to review",
    "outbox": "Comments by state",
    "thumbs": "Reactions to our comments",
    "online_mrr": "Online MRR@10, the replayed past included",
    "online_cases": "Outcomes behind the online MRR",
    "live_mrr": "Online MRR@10 on reports that were new to the bot",
    "live_precision": "The share of judged suggestions on those reports that were accepted",
    "live_suggestions": "Suggestions on those reports, by verdict",
    "model_version": "How many times the primary model has been fitted",
}


@pages.get("/healthz")
def healthz() -> Response:
    """Open to anyone, so it names no tracker."""
    sections = view().sections
    troubles = {MENDS[each.kind] for here in sections for each in here.store.problems.all() if each.kind in MENDS}
    if any(here.stalled and here.stalled() for here in sections):
        troubles.add("polling has stalled")
    return Response("\n".join([*(sorted(troubles) or ["ok"]), ""]), 503 if troubles else 200, mimetype="text/plain")


@pages.get("/metrics")
def metrics() -> Response:
    registry, gauges = CollectorRegistry(), dict[str, Gauge]()
    ProcessCollector(registry=registry)
    for section in view().sections:
        for name, labels, value in _samples(section):
            if name not in gauges:
                gauges[name] = Gauge(name, GAUGES[name], ["tracker", *labels], "triagist", registry=registry)
            if value is not None:
                gauges[name].labels(tracker=section.store.name, **labels).set(value)
    return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)


def _samples(section: Section) -> Iterator[tuple[str, dict[str, str], Any]]:
    status = status_of(section.store)
    yield "reports", {}, status["reports"]
    yield "last_sync_timestamp_seconds", {}, section.store.state.synced_at
    yield "stalled", {}, section.stalled and section.stalled()
    yield "refused", {}, any(each.kind in MENDS for each in section.store.problems.all())
    yield "failed_reports", {}, status["failures"]["count"]
    yield "paused", {}, status["paused"]
    yield "fallen_back", {}, status["held"] is not None
    yield from (("outbox", {"state": state}, count) for state, count in status["outbox"].items())
    yield from (("thumbs", {"direction": direction}, count) for direction, count in status["thumbs"].items())
    for task in TASKS:
        figures, labels = status[task], {"task": str(task)}
        for model, online in {figures["model"] or "": figures["online"], **figures["shadows"]}.items():
            yield "online_mrr", labels | {"model": model}, online["mrr"]
            yield "online_cases", labels | {"model": model}, online["cases"]
        yield "live_mrr", labels, figures["live"]["mrr"]
        yield "live_precision", labels, figures["live"]["precision"]
        yield from (
            ("live_suggestions", labels | {"verdict": each}, figures["live"][each]) for each in ("accepted", "missed")
        )
        yield "model_version", labels, (figures["last_retrain"] or {}).get("version")
