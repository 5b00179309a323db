"""A replay as one HTML file that needs nothing else."""

from collections.abc import Sequence
from functools import partial

from bot.cases import Case, logged_case
from bot.comments.rendering import Renderer
from bot.config.schema import Config
from bot.pages import isolated, page_environment
from bot.quality.summary import quality_of
from bot.replay import Scores
from bot.store.desk import Desk
from bot.store.history import Filters, History
from models.rankings import TASKS, Task

SAMPLES = 3
DRAWN_FROM = 300


def render_report(desk: Desk, config: Config, scores: Scores, caveats: Sequence[str] = ()) -> str:
    renderer = Renderer(desk.state.markup, config.comments)
    samples = {
        task: {verdict: _sample(desk, renderer, task, verdict) for verdict in ("accepted", "missed")} for task in TASKS
    }
    template = page_environment().get_template("pages/report.html")
    return template.render(
        quality=quality_of(desk), scores=scores, samples=samples, caveats=caveats, isolated=partial(isolated, desk)
    )


def _sample(desk: Desk, renderer: Renderer, task: Task, verdict: str) -> list[Case]:
    """Evenly spaced among the latest, so that none is chosen for its looks."""
    ids = History(desk.store, desk.key).find(Filters(task=task, verdict=verdict), DRAWN_FROM)
    chosen = ids[:: max(len(ids) // SAMPLES, 1)][:SAMPLES]
    return [case for id in chosen if (case := logged_case(desk, renderer, id))]
