"""This module invents what the team and the reporter do about a generated report."""

import random

from adapters.synthetic.phrases import CLOSING_ANSWERS, EXCHANGES, FEATURES, LABELS, SYMPTOMS, TRIGGER_LABELS, TRIGGERS
from adapters.synthetic.stories import DEVELOPERS, Story, expert_on
from models.domain.events import Assigned, Change, Commented, Labelled, Merged, Moved, Resolved
from models.domain.references import references
from models.domain.reports import ReportId


def comment(at: float, id: ReportId, by: str | None, text: str) -> Commented:
    return Commented(at, id, by, text, references(text))


def invent_activity(
    story: Story, at: float, closed_at: float, rng: random.Random
) -> tuple[list[Change], Merged | None]:
    """Return the changes in time order, and the merged fix if there is one."""
    id, fault, triager = story.id, story.fault, f"dev{rng.randrange(DEVELOPERS - 2, DEVELOPERS) + 1}"
    triaged, asked, answered = sorted(at + rng.uniform(0.2, 0.75) * (closed_at - at) for _ in range(3))
    changes: list[Change] = []
    if story.component != fault.component and rng.random() < 0.85:
        changes.append(Moved(triaged, id, story.product, fault.component, triager))
    for label in (LABELS[fault.symptom], TRIGGER_LABELS.get(TRIGGERS[fault.trigger][0])):
        if label and rng.random() < 0.75:
            changes.append(Labelled(triaged, id, label, by=triager))
    if rng.random() < 0.7:
        question, answer = rng.choice(EXCHANGES)
        changes.append(comment(asked, id, story.owner or expert_on(fault, id), question))
        if rng.random() < 0.7:
            changes.append(comment(answered, id, story.reporter, answer))
    if story.owner:
        changes.append(Assigned((at + 4 * closed_at) / 5, id, story.owner, rng.choice((story.owner, triager))))
    if story.resolution:
        closer, text = story.owner or triager, rng.choice(CLOSING_ANSWERS[story.resolution])
        changes.append(comment(closed_at, id, closer, text.format(original=story.duplicate_of)))
        changes.append(Resolved(closed_at, id, story.resolution, story.owner, story.duplicate_of, closer))
    if not story.owner or rng.random() > 0.8:
        return changes, None
    feature, trigger = map(rng.choice, (FEATURES[fault.component][fault.feature], TRIGGERS[fault.trigger]))
    body = f"Before, it {rng.choice(SYMPTOMS[fault.symptom])}. Fixes bug {id}."
    return changes, Merged((at + 19 * closed_at) / 20, f"change{id}", story.owner, f"Fix {feature} {trigger}", body)
