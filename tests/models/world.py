"""A tracker's models fed by hand, with no store and no embeddings."""

from itertools import islice

from adapters.synthetic.stories import stories
from models.engine import Engine, memos_of
from models.reports import DAY, HOUR, Assigned, Filed, Report, Resolved
from models.settings import Parameters, Window
from models.speaking.gate import Targets


class World:
    def __init__(self, assignees="learned", duplicates="learned", people=0.65, share=0.1, **parameters):
        models = {"assignees": [assignees], "duplicates": [duplicates]}
        targets = {"assignees": Targets(people), "duplicates": Targets(0.15, share)}
        self.engine = Engine(models, targets, Parameters(**parameters))
        self.people, self.duplicates = self.engine.lanes
        self.now = 1e9
        self.count = 0

    def file(self, title, body="", reporter="rita", after=HOUR, **fields):
        """Returns the suggestion, whose id is the report's."""
        self.now += after
        self.count += 1
        report = Report(self.count, self.now, title, body, reporter=reporter, **fields)
        suggestion = self.engine.suggest(report)
        self.engine.remember(memos_of(suggestion))
        self.engine.observe(Filed(self.now, report.id, report))
        return suggestion

    def fix(self, id, person, assigned=True):
        if assigned:
            self.engine.observe(Assigned(self.now, id, person))
        self.engine.observe(Resolved(self.now, id, "fixed", person))

    def close(self, id, duplicate_of=None):
        self.engine.observe(Resolved(self.now, id, "duplicate" if duplicate_of else "other", None, duplicate_of))

    def retrain(self):
        for lane in self.engine.lanes:
            if lane.training and (lesson := lane.training.plan(Window(new_share=0.3))):
                lane.training.conclude(lesson, lesson.job())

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
    return [candidate.key for candidate in suggestion.heard(task).candidates]
