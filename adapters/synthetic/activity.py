"""This module invents what the team and the reporter do about a generated report."""

import random
from hashlib import sha1

from adapters.synthetic.phrases import CLOSING_ANSWERS, EXCHANGES, FEATURES, LABELS, SYMPTOMS, TRIGGER_LABELS, TRIGGERS
from adapters.synthetic.stories import DEVELOPERS, Story, expert_on
from models.domain.events import Assigned, Change, Commented, Labelled, Merged, Moved, Resolved
from models.domain.references import references
from models.domain.reports import DAY, ReportId

QUIET_FROM = 3 * DAY
"""A report that stays open this long is fixed halfway, by a change that does not name it."""


def comment(at: float, id: ReportId, by: str | None, text: str) -> Commented:
    return Commented(at, id, by, text, references(text))


def merged_change(at: float, id: ReportId, by: str, title: str, body: str) -> Merged:
    """Return the change that belongs to a report's story."""
    commit = sha1(f"change {id}".encode(), usedforsecurity=False).hexdigest()
    return Merged(at, commit, by, title, body, commit)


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
    title, body = f"Fix {feature} {trigger}", f"Before, it {rng.choice(SYMPTOMS[fault.symptom])}."
    if closed_at - at < QUIET_FROM or story.resolution != "fixed":
        return changes, merged_change((at + 19 * closed_at) / 20, id, story.owner, title, f"{body} Fixes bug {id}.")
    change = merged_change((at + closed_at) / 2, id, story.owner, title, body)
    changes[-2] = comment(closed_at, id, story.owner, f"This was fixed by commit {change.commit[:10]}.")
    return changes, change
