from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from bot.common.errors import UserError
from bot.dumps.commands import Dumps, Reading, open_dump, reads_dumps, tell_findings, tracker_of
from bot.terminal.options import ConfigFile, DatabaseFile, TrackerName, open_app, show

if TYPE_CHECKING:
    from bot.evaluation.running import Plan


@reads_dumps
def evaluate(
    reading: Reading,
    dumps: Dumps,
    task: Annotated[str, typer.Option(help="Which experiments")] = "assignees,duplicates",
    topics: Annotated[str, typer.Option(help="The values of K")] = "20,60",
    theta: Annotated[str, typer.Option(help="The values of θ, besides auto")] = "0,0.1,0.3,0.5,0.7,1",
    inference: Annotated[str, typer.Option(help="The kinds of inference")] = "online,batch,gibbs",
    least_reports: Annotated[int, typer.Option(min=1, help="Only people with this many training reports count")] = 20,
    csv: Annotated[Path | None, typer.Option(help="Write the figures here")] = None,
    html: Annotated[Path | None, typer.Option(help="Write a page with plots here")] = None,
    config: ConfigFile = None,
    tracker: TrackerName = None,
) -> None:
    """Run the two papers' experiments on your own history, beside the default models."""
    from bot.app import App, open_replay
    from bot.common.scratch import protect, replacing
    from bot.config.loading import DEFAULT_PATH, load_config_or_defaults
    from bot.evaluation import output
    from bot.evaluation.running import run_plan
    from bot.evaluation.tables import tabulate
    from bot.replay.running import fill_store

    plan, settings = _plan(task, topics, theta, inference, least_reports), load_config_or_defaults(config)
    protect([*dumps, config or DEFAULT_PATH, settings.database], {"--csv": csv, "--html": html})
    with ExitStack() as stack:
        figures, page = (path and stack.enter_context(replacing(path)) for path in (csv, html))
        dump = open_dump(dumps, reading, tracker_of(settings, tracker))
        bot = stack.enter_context(App.replaying(settings, dump.name, dump.markup))
        fill_store(bot.store, dump)
        caveats = tell_findings(dump)
        results = run_plan(bot.config, plan, open_replay)
        lacking = {
            "assignees": not results.people and f"no one has {least_reports} earlier fixes (see --least-reports)",
            "duplicates": not results.duplicates and "the last 30% of the reports hold no linked duplicate",
        }
        notes = [f"Nothing to evaluate for {each}: {lacking[each]}." for each in plan.tasks if lacking[each]]
        if len(notes) == len(plan.tasks):
            raise UserError(" ".join(notes))
        tables = list(tabulate(results, plan))
        output.print_tables(tables)
        typer.echo("\n".join(notes), nl=bool(notes))
        if figures:
            output.write_csv(tables, figures)
        if page:
            page.write_text(output.render_page(dump.name, tables, [*caveats, *notes]), encoding="utf-8")


def _plan(task: str, topics: str, theta: str, inference: str, least_reports: int) -> "Plan":
    from pydantic import Field, TypeAdapter, ValidationError

    from bot.evaluation.running import Plan
    from models.domain.settings import Inference, TopicCount

    def listed(option: str, text: str, kind: Any) -> tuple[Any, ...]:
        try:
            adapter = TypeAdapter(kind)
            return tuple(dict.fromkeys(adapter.validate_python(each.strip()) for each in text.lower().split(",")))
        except ValidationError as error:
            raise UserError(f"{option} takes values separated by commas. {error.errors()[0]['msg']}.") from None

    thetas = sorted(listed("--theta", theta, Annotated[float, Field(ge=0, le=1)]))
    counts = sorted(listed("--topics", topics, TopicCount))
    tasks = listed("--task", task, Literal["assignees", "duplicates"])
    return Plan(tasks, tuple(counts), tuple(thetas), listed("--inference", inference, Inference), least_reports)


def topics(
    config: ConfigFile = None,
    db: DatabaseFile = None,
    tracker: TrackerName = None,
    words: Annotated[int, typer.Option(min=1, help="How many words to show for each topic")] = 8,
) -> None:
    """List the topics of the fitted topic models, with their top words and people."""
    from bot.evaluation.topics import list_topics

    bot = open_app(config, db).one_stored(tracker)
    bot.read_only_triage.catch_up()
    loop = bot.read_only_triage.loop
    show("topics.txt", models=list_topics(bot.store, loop.engine if loop else None, words))
