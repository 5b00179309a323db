from functools import lru_cache

from flask import Blueprint

from bot.quality.summary import Quality, quality_of
from bot.store.tracker_store import TrackerStore
from bot.web.rendering import render
from bot.web.view import section

pages = Blueprint("quality", __name__)


@pages.get("/quality")
def show() -> str:
    """The figures are worked out again only after an event or a judgement, or after ten minutes of polling."""
    state = (store := section().store).state
    version = state.log_length, state.judged_through, state.standing, (state.synced_at or 0) // 600
    return render("quality", quality=_quality(store, version))


@lru_cache(8)
def _quality(store: TrackerStore, version: object) -> Quality:
    return quality_of(store)
