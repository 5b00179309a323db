"""A tracker's models fed by hand, with no store and no embeddings."""

from itertools import islice

from adapters.synthetic.stories import stories
from models.domain.events import Assigned, Filed, Resolved
from models.domain.reports import DAY, HOUR, Report
from models.domain.settings import Parameters, Window
from models.tasks.engine import Engine
from models.tasks.registry import TASKS


class World:
    def __init__(self, assignees="learned", duplicates="learned", people=0.4, share=0.1, **parameters):
        wanted = {
            "assignees": {"model": assignees, "precision": people},
            "duplicates": {"model": duplicates, "share": share},
        }
        settings = {task: TASKS[task].defaults.model_copy(update=each) for task, each in wanted.items()}
        self.reports = {}
        self.engine = Engine(settings, Parameters(**parameters), look_up=lambda id, at: self.reports.get(id))
        self.people, self.duplicates = (self.engine.models[f"{task}/{each['model']}"] for task, each in wanted.items())
        self.now = 1e9
        self.count = 0

    def file(self, title, body="", reporter="rita", after=HOUR, **fields):
        """Returns the suggestion, whose id is the report's."""
        self.now += after
        self.count += 1
        report = self.reports[self.count] = Report(self.count, self.now, title, body, reporter=reporter, **fields)
        query = self.engine.read(filed := Filed(self.now, report.id, report))
        suggestion = self.engine.triage(query)
        self.engine.observe(filed, query)
        return suggestion

    def fix(self, id, person, assigned=True):
        if assigned:
            self.engine.observe(Assigned(self.now, id, person), None)
        self.engine.observe(Resolved(self.now, id, "fixed", person), None)

    def close(self, id, duplicate_of=None):
        self.engine.observe(Resolved(self.now, id, "duplicate" if duplicate_of else "other", None, duplicate_of), None)

    def retrain(self):
        for model in self.engine.models.values():
            if model.training and (job := model.training.plan(Window(new_share=0.3))):
                model.training.conclude(job, job.run())

    def live(self, count, marks=True):
        """Go through synthetic stories, a day apart. Returns each with its suggestion."""
        told = []
        for story in islice(stories(1), count):
            self.retrain()
            suggestion = self.file(story.title, story.body, story.reporter, DAY, component=story.component)
            if story.owner:
                self.fix(story.id, story.owner)
            elif story.resolution:
                self.close(story.id, story.duplicate_of if marks else None)
            told.append((story, suggestion))
        return told


def keys(suggestion, task):
    return [candidate.key for candidate in suggestion.primary(task).candidates]
