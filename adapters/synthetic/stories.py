"""Generated reports, each with what will become of it. The same seed tells the same stories."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from adapters.synthetic.phrases import FEATURES, FORM, PRODUCT, REMARKS, SYMPTOMS, SYSTEMS, TRIGGERS
from models.domain.reports import Resolution

ENDINGS: tuple[Resolution | None, ...] = ("fixed", "other", None)
DEVELOPERS = 12
REPORTERS = 150
HANDOVER = 700
"""Every so many reports, each feature passes to the next developer of its team."""


@dataclass(frozen=True, slots=True)
class Fault:
    component: str
    feature: int
    symptom: int
    trigger: int


@dataclass(frozen=True, slots=True)
class Story:
    id: int
    title: str
    body: str
    product: str
    component: str
    reporter: str
    resolution: Resolution | None
    owner: str | None
    duplicate_of: int | None
    delay: float
    """How long the outcome takes, where 1 is usual."""
    fault: Fault


def stories(seed: int) -> Iterator[Story]:
    """Some repeat a recent fault in other words, and not all of those get marked; some go to an unusual owner."""
    chance = random.Random(seed)
    recent: list[tuple[int, Fault]] = []
    for id in count(1):
        original, fault = None, _invent(chance)
        if recent and chance.random() < 0.16:
            original, fault = chance.choice(recent[-25:])
        else:
            recent.append((id, fault))
        resolution = chance.choices(ENDINGS, [75, 17, 8])[0]
        if original:
            resolution = "duplicate" if chance.random() < 0.75 else "other"
        yield Story(
            id,
            *_describe(chance, fault),
            PRODUCT,
            fault.component if chance.random() < 0.85 else chance.choice(list(FEATURES)),
            f"reporter{chance.randrange(REPORTERS) + 1}",
            resolution,
            _owner(chance, fault, id) if resolution == "fixed" else None,
            original if resolution == "duplicate" else None,
            chance.uniform(0.3, 1.7),
            fault,
        )


def _invent(chance: random.Random) -> Fault:
    component = chance.choice(list(FEATURES))
    return Fault(component, *(chance.randrange(len(each)) for each in (FEATURES[component], SYMPTOMS, TRIGGERS)))


def _describe(chance: random.Random, fault: Fault) -> tuple[str, str]:
    feature = FEATURES[fault.component][fault.feature]
    parts = (feature, SYMPTOMS[fault.symptom], TRIGGERS[fault.trigger])
    title, what = (" ".join(chance.choice(part) for part in parts[:length]) for length in (chance.choice((2, 3, 3)), 3))
    trace = ""
    if fault.symptom < 2 and chance.random() < 0.7:
        owner, method = (words[0].title().replace(" ", "").replace("-", "") for words in (feature, parts[2]))
        trace = (
            f"\n  at ledgerly.{fault.component.lower()}.{owner}.handle{method}()\n  at ledgerly.core.EventLoop.run()\n"
        )
    version = f"4.{chance.randrange(6)}"
    sentence = f"{what[0].upper()}{what[1:]}."
    body = FORM.format(
        what=sentence, remark=chance.choice(REMARKS), version=version, system=chance.choice(SYSTEMS), trace=trace
    )
    return f"{title[0].upper()}{title[1:]}", body


def expert_on(fault: Fault, id: int) -> str:
    """Who looks after the feature when the report with this id is filed."""
    return _member(fault, (fault.feature + id // HANDOVER) % 3)


def _owner(chance: random.Random, fault: Fault, id: int) -> str:
    people = [expert_on(fault, id), _member(fault, chance.randrange(3)), f"dev{chance.randrange(DEVELOPERS) + 1}"]
    return chance.choices(people, [55, 15, 30])[0]


def _member(fault: Fault, place: int) -> str:
    return f"dev{2 * list(FEATURES).index(fault.component) + place + 1}"
