"""The backlog page starts a ranking and shows its findings."""

from collections import Counter

from flask import Blueprint, Response, g, redirect, request
from flask.typing import ResponseReturnValue

from bot.backlog.findings import CSV_HEADER, as_csv, current_findings, name_findings
from bot.backlog.queries import Backlog
from bot.backlog.ranking import rank_backlog
from bot.inbox.entry import Entry, token_of
from bot.web import checking
from bot.web.rendering import address, render
from bot.web.view import Section, section

pages = Blueprint("backlog", __name__)

PAGE = 30


@pages.get("/backlog")
def show() -> str:
    here, kind = section(), request.args.get("kind", "").replace("all", "")
    page = max(request.args.get("page", 1, int), 1)
    store, asked_at = here.store, here.store.state.backlog_asked_at
    done, left = Backlog(store).progress(asked_at or store.now())
    if asked_at and left:
        _resume_ranking(here)
    findings = current_findings(store, here.bot.roster())
    chosen = [each for each in findings if kind in ("", each.kind)]
    decided = store.mirror.find(request.args.get("decided", ""))
    return render(
        "backlog",
        findings=list(name_findings(store, chosen[PAGE * (page - 1) : PAGE * page])),
        counts=Counter(each.kind for each in findings),
        kind=kind,
        token_of=lambda record: token_of(record, here.bot.triager(g.user).log_of(record.report.id)),
        filter={"kind": kind or "all"},
        decided=decided and Entry(here, here.bot.triager(g.user), decided),
        page=page,
        more=len(chosen) > PAGE * page,
        done=done,
        left=left,
        seconds_left=left * (store.now() - asked_at) / done if asked_at and done else None,
    )


@pages.post("/backlog")
def start() -> ResponseReturnValue:
    section().store.update(backlog_asked_at=section().store.now())
    _resume_ranking(section())
    return redirect(address("backlog.show"), 303)


@pages.get("/backlog.csv")
def export() -> Response:
    store = section().store
    findings = current_findings(store, section().bot.roster())
    return checking.export("backlog.csv", CSV_HEADER, findings, lambda some: as_csv(name_findings(store, some)))


def _resume_ranking(here: Section) -> None:
    here.work_in_background("ranking the backlog", lambda: rank_backlog(here.store, here.bot.roster(), here.consult))
