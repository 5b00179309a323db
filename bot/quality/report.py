from collections.abc import Sequence
from functools import partial

from bot.actions.comments.rendering import Renderer
from bot.app import Bot
from bot.history.queries import Filters, History
from bot.quality.answers import answers_of
from bot.quality.summary import quality_of
from bot.store.tracker_store import TrackerStore
from bot.suggestions.case import Case, logged_case
from bot.web.environment import isolated, page_environment
from models.tasks.registry import TASKS

SAMPLES = 3
DRAWN_FROM = 300


def render_report(bot: Bot, caveats: Sequence[str] = ()) -> str:
    store, renderer = bot.store, bot.renderer
    quality, answers = quality_of(store), answers_of(store, bot.roster())
    tasks = [task for task in TASKS if quality.status[task]["in_comments"]]
    samples = {task: {each: _sample(store, renderer, task, each) for each in ("accepted", "missed")} for task in tasks}
    template = page_environment().get_template("pages/report.html")
    return template.render(
        quality=quality, answers=answers, samples=samples, caveats=caveats, isolated=partial(isolated, store)
    )


def _sample(store: TrackerStore, renderer: Renderer, task: str, verdict: str) -> list[Case]:
    """Take evenly spaced cases from the latest 300, so that the sample is fair."""
    ids = History(store.database, store.key).find(Filters(task=task, verdict=verdict), DRAWN_FROM)
    chosen = ids[:: max(len(ids) // SAMPLES, 1)][:SAMPLES]
    return [case for id in chosen if (case := logged_case(store, renderer, id))]
