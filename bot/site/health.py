from collections.abc import Iterator
from typing import Any

from flask import Blueprint, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, ProcessCollector, generate_latest

from bot.quality.status import status_of
from bot.web.view import Section, view
from models.tasks.registry import TASKS, all_tasks

pages = Blueprint("health", __name__)

ADVICE = {
    "key": "the tracker refuses the bot's API key or token: give the bot a valid one, or enable its account",
    "refused": "the tracker refuses the bot: check its address and permissions, as `triagist status` says",
}
MEASURES = ("share", "precision", "lines", "helped", "spoken")
GAUGES = {
    "reports": "Reports in the mirror",
    "last_sync_timestamp_seconds": "When a poll last ran to its end",
    "stalled": "1 if polling has stalled",
    "refused": "1 if the tracker refuses the bot",
    "failed_reports": "Reports that were passed over since something in them made the bot fail",
    "paused": "1 if posting is paused",
    "fallen_back": "1 if the bot has fallen back to review",
    "outbox": "Comments by state",
    "actions": "Triagers' actions by state",
    "prompted_mrr": "MRR@10 on the outcomes that triagers made from the inbox, which no other figure counts",
    "prompted_cases": "How many those outcomes are",
    "second_looks": "Reports that were ranked again after the reporter added to them",
    "second_look_comments": "Comments that only such a look had reason for",
    "thumbs": "Reactions to our comments",
    "share": "The share of the scored reports on which it speaks",
    "precision": "How often it was right on the scored reports",
    "precision_bound": "The ends of the 95% interval of that precision",
    "lines": "Lines a comment on the scored reports",
    "helped": "The share of the scored reports on which it spoke and was right",
    "scored_reports": "The last 30% of the ranked reports, without those filed within 60 days of the newest",
    "spoken": "On how many of the scored reports it speaks",
    "silent": "1 if it is silent on this task, or nearly; `triagist status` says why",
    "online_mrr": "Online MRR@10, the replayed past included",
    "online_cases": "Outcomes behind the online MRR",
    "live_mrr": "Online MRR@10 on reports that were new to the bot",
    "live_share": "The share of those reports on which it speaks",
    "live_precision": "How often it was right on those reports, where that is known",
    "live_precision_bound": "The ends of the 95% interval of that precision",
    "live_lines": "Lines a comment on those reports",
    "live_helped": "The share of those reports on which it spoke and was right",
    "live_reports": "How many those reports are",
    "live_spoken": "On how many of them it speaks",
    "live_open": "Comments on them whose outcome is still open",
    "live_suggestions": "Suggestions on those reports, by verdict",
    "model_version": "How many times the primary model has been fitted",
}


@pages.get("/healthz")
def healthz() -> Response:
    """Anyone may ask, so the answer names no tracker."""
    sections = view().sections
    troubles = {ADVICE[each.kind] for here in sections for each in here.store.problems.all() if each.kind in ADVICE}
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
    yield "refused", {}, any(each.kind in ADVICE for each in section.store.problems.all())
    yield "failed_reports", {}, status["failures"]["count"]
    yield "paused", {}, status["paused"]
    yield "fallen_back", {}, status["held"] is not None
    yield from (("outbox", {"state": state}, count) for state, count in status["outbox"].items())
    yield from (("actions", {"state": state}, count) for state, count in status["actions"].items())
    yield from (("thumbs", {"direction": direction}, count) for direction, count in status["thumbs"].items())
    for task in (task for task in all_tasks() if not status[task]["idle"]):
        figures, labels = status[task], {"task": str(task)}
        for model, online in {figures["model"] or "": figures["online"], **figures["shadows"]}.items():
            yield "online_mrr", labels | {"model": model}, online["mrr"]
            yield "online_cases", labels | {"model": model}, online["cases"]
        yield "live_mrr", labels, figures["live"]["mrr"]
        yield from ((f"prompted_{each}", labels, figures["prompted"][each]) for each in ("mrr", "cases"))
        yield "model_version", labels, (figures["last_retrain"] or {}).get("version")
    for task in (task for task in TASKS if not status[task]["idle"]):
        figures, labels = status[task], {"task": task}
        yield "second_looks", labels, figures["second_looks"]["reports"]
        yield "second_look_comments", labels, figures["second_looks"]["spoken"]
        for prefix, said in (("", figures["comments"]), ("live_", figures["live_comments"])):
            yield from ((prefix + each, labels, said[each]) for each in MEASURES)
            for end, value in zip(("low", "high"), said["interval"] or (), strict=False):
                yield f"{prefix}precision_bound", labels | {"end": end}, value
        yield "scored_reports", labels, figures["comments"]["reports"]
        yield from ((f"live_{each}", labels, figures["live_comments"][each]) for each in ("reports", "open"))
        yield "silent", labels, bool(figures["in_comments"] and figures["silence"] and figures["silence"]["lately"])
        for each in ("accepted", "missed"):
            yield "live_suggestions", labels | {"verdict": each}, figures["live"][each]
