"""One crash that four people report at once, each in their own words."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from adapters.synthetic.phrases import FORM, PRODUCT, REMARKS, STORM, STORM_TRACE, SYSTEMS
from adapters.synthetic.stories import Fault, Story, expert_on

_FAULT = Fault("Sync", feature=0, symptom=0, trigger=9)


def after_storm(stories: Iterable[Story], first: int) -> Iterator[Story]:
    """The storm takes the ids from `first` on, and the stories that had them move up."""
    yield from (_tell(first, place) for place in range(len(STORM)))
    for story in stories:
        original = story.duplicate_of
        if original and original >= first:
            original += len(STORM)
        yield replace(story, id=story.id + len(STORM), duplicate_of=original)


def _tell(first: int, place: int) -> Story:
    """The first report is fixed, and the others are its duplicates."""
    title, what = STORM[place]
    body = FORM.format(what=what, remark=REMARKS[place], version="4.6", system=SYSTEMS[place], trace=STORM_TRACE)
    filed = first + place, title, body, PRODUCT, _FAULT.component, f"reporter{31 * place + 7}"
    if place:
        return Story(*filed, "duplicate", None, first, 1, _FAULT)
    return Story(*filed, "fixed", expert_on(_FAULT, first), None, 1.5, _FAULT)
