"""A name is news if the person is clearly likelier to take up this report than any report."""

from collections.abc import Mapping

TIMES = 1.35
"""A person's chance must be this many times their usual rate, which is their share of all recent reports."""
DOMINANT, TIMES_IF_DOMINANT, LEAD = 0.45, 1.75, 0.2
"""Everyone expects a person whose usual rate is 45% or more.

That person needs 1.75 times their usual rate, and anyone else must lead them by 20 points on this report. They
know who works on what, so no name is news on a report of their own.
"""


def is_news(person: int, chances: Mapping[int, float], usual: Mapping[int, float]) -> bool:
    """Both mappings cover the people who are considered. No one is news who is less likely than the busiest of them."""
    if chances[person] < chances[max(usual, key=usual.__getitem__)]:
        return False
    expected = [chances[other] for other in chances if other != person and usual[other] >= DOMINANT]
    times = TIMES_IF_DOMINANT if usual[person] >= DOMINANT else TIMES
    return chances[person] >= times * usual[person] and all(chances[person] >= each + LEAD for each in expected)
