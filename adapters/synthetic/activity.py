"""What people do about a story between its filing and its end."""

import random

from adapters.synthetic.phrases import ANSWERS, FEATURES, LABELS, QUESTIONS, SYMPTOMS, TRIGGER_LABELS, TRIGGERS
from adapters.synthetic.stories import DEVELOPERS, Story, expert_on
from models.domain.events import Assigned, Change, Commented, Labelled, Merged, Moved, Resolved


def act_out(story: Story, at: float, closed_at: float, chance: random.Random) -> tuple[list[Change], Merged | None]:
    """Its changes in time order, and the change that fixes it. A triager mostly moves and labels it by its fault."""
    id, fault, triager = story.id, story.fault, f"dev{chance.randrange(DEVELOPERS - 2, DEVELOPERS) + 1}"
    triaged, asked, answered = sorted(at + chance.uniform(0.2, 0.75) * (closed_at - at) for _ in range(3))
    changes: list[Change] = []
    if story.component != fault.component and chance.random() < 0.85:
        changes.append(Moved(triaged, id, story.product, fault.component, triager))
    for label in (LABELS[fault.symptom], TRIGGER_LABELS.get(TRIGGERS[fault.trigger][0])):
        if label and chance.random() < 0.75:
            changes.append(Labelled(triaged, id, label, by=triager))
    if chance.random() < 0.7:
        changes.append(Commented(asked, id, story.owner or expert_on(fault, id), chance.choice(QUESTIONS)))
        if chance.random() < 0.7:
            changes.append(Commented(answered, id, story.reporter, chance.choice(ANSWERS)))
    if story.owner:
        changes.append(Assigned((at + 4 * closed_at) / 5, id, story.owner, chance.choice((story.owner, triager))))
    if story.duplicate_of:
        changes.append(Commented(closed_at, id, triager, f"This is the same as bug {story.duplicate_of}."))
    if story.resolution:
        changes.append(
            Resolved(closed_at, id, story.resolution, story.owner, story.duplicate_of, story.owner or triager)
        )
    if not story.owner or chance.random() > 0.8:
        return changes, None
    feature, trigger = map(chance.choice, (FEATURES[fault.component][fault.feature], TRIGGERS[fault.trigger]))
    body = f"Before, it {chance.choice(SYMPTOMS[fault.symptom])}. Fixes bug {id}."
    return changes, Merged((at + 19 * closed_at) / 20, f"change{id}", story.owner, f"Fix {feature} {trigger}", body)
