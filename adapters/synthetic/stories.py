"""A story is a generated report with its outcome. The same seed gives the same stories."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from adapters.synthetic.phrases import FEATURES, FORM, PRODUCT, REMARKS, STORM, STORM_TRACE, SYMPTOMS, SYSTEMS, TRIGGERS
from models.domain.reports import Resolution

ENDINGS: tuple[Resolution | None, ...] = ("fixed", "other", None)
DEVELOPERS = 12
TEAM = frozenset(f"dev{number + 1}" for number in range(DEVELOPERS))
REPORTERS = 150
HANDOVER = 700
"""After this many reports, each feature passes to the next developer of its team."""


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
    """The outcome takes this multiple of the usual time."""
    fault: Fault


_STORM_FAULT = Fault("Sync", feature=0, symptom=0, trigger=9)


def stories(seed: int, remarks: Sequence[str] = REMARKS) -> Iterator[Story]:
    """Some reports repeat a recent fault, and not all of those get marked. Some go to an unusual owner."""
    rng = random.Random(seed)
    recent: list[tuple[int, Fault]] = []
    for id in count(1):
        original, fault = None, _invent(rng)
        if recent and rng.random() < 0.16:
            original, fault = rng.choice(recent[-25:])
        else:
            recent.append((id, fault))
        resolution = rng.choices(ENDINGS, [75, 17, 8])[0]
        if original:
            resolution = "duplicate" if rng.random() < 0.75 else "other"
        yield Story(
            id,
            *_describe(rng, fault, remarks),
            PRODUCT,
            fault.component if rng.random() < 0.85 else rng.choice(list(FEATURES)),
            f"reporter{rng.randrange(REPORTERS) + 1}",
            resolution,
            _owner(rng, fault, id) if resolution == "fixed" else None,
            original if resolution == "duplicate" else None,
            rng.uniform(0.3, 1.7),
            fault,
        )


def _invent(rng: random.Random) -> Fault:
    component = rng.choice(list(FEATURES))
    return Fault(component, *(rng.randrange(len(each)) for each in (FEATURES[component], SYMPTOMS, TRIGGERS)))


def _describe(rng: random.Random, fault: Fault, remarks: Sequence[str]) -> tuple[str, str]:
    feature = FEATURES[fault.component][fault.feature]
    parts = (feature, SYMPTOMS[fault.symptom], TRIGGERS[fault.trigger])
    title, what = (" ".join(rng.choice(part) for part in parts[:length]) for length in (rng.choice((2, 3, 3)), 3))
    trace = ""
    if fault.symptom < 2 and rng.random() < 0.7:
        owner, method = (words[0].title().replace(" ", "").replace("-", "") for words in (feature, parts[2]))
        trace = (
            f"\n  at ledgerly.{fault.component.lower()}.{owner}.handle{method}()\n  at ledgerly.core.EventLoop.run()\n"
        )
    version = f"4.{rng.randrange(6)}"
    sentence = f"{what[0].upper()}{what[1:]}."
    body = FORM.format(
        what=sentence, remark=rng.choice(remarks), version=version, system=rng.choice(SYSTEMS), trace=trace
    )
    return f"{title[0].upper()}{title[1:]}", body


def expert_on(fault: Fault, id: int) -> str:
    return _member(fault, (fault.feature + id // HANDOVER) % 3)


def _owner(rng: random.Random, fault: Fault, id: int) -> str:
    people = [expert_on(fault, id), _member(fault, rng.randrange(3)), f"dev{rng.randrange(DEVELOPERS) + 1}"]
    return rng.choices(people, [55, 15, 30])[0]


def _member(fault: Fault, place: int) -> str:
    return f"dev{2 * list(FEATURES).index(fault.component) + place + 1}"


def storm() -> list[Story]:
    """Return four reports of one crash. Their ids are negative, so that no other story has one of them."""
    return [_storm_story(-len(STORM), place) for place in range(len(STORM))]


def _storm_story(first: int, place: int) -> Story:
    """The first report is fixed, and the others are its duplicates."""
    title, what = STORM[place]
    body = FORM.format(what=what, remark=REMARKS[place], version="4.6", system=SYSTEMS[place], trace=STORM_TRACE)
    filed = first + place, title, body, PRODUCT, _STORM_FAULT.component, f"reporter{31 * place + 7}"
    if place:
        return Story(*filed, "duplicate", None, first, 1, _STORM_FAULT)
    return Story(*filed, "fixed", expert_on(_STORM_FAULT, 0), None, 1.5, _STORM_FAULT)
