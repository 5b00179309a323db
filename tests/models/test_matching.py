"""These tests file pairs of reports that look alike, and check which of them the bot names."""

import pytest

from models.domain.events import Commented
from models.domain.rankings import Candidate
from models.domain.reports import DAY
from models.tasks.registry import TASKS
from models.text.titles import is_placeholder
from tests.models.world import World

FRAMES = "\n".join(f"   at Kiln.Firing.{name} (Kiln.Batch batch)" for name in ("Check", "Heat", "Schedule", "Run"))
LOCKED = "System.InvalidOperationException: The door of the kiln is not locked"
FORM = """Thank you for writing to the Kiln team. Please answer each question as fully as you can.
What were you doing? {}
Which model do you own? The tabletop model with the standard controller and factory firmware."""
FAULT = "Glaze timer resets after a power cut", "Unplug the controller during a soak, and the timer starts from zero."


def shown(suggestion):
    return [each.key for each in suggestion.primary("duplicates").shown]


@pytest.fixture
def world():
    return World()


@pytest.fixture
def seasoned():
    world = World(assignees=TASKS["assignees"].baseline, share=0.3)
    world.live(250)
    return world


@pytest.mark.parametrize(
    ("error", "is_named"),
    [
        (LOCKED, True),
        ("System.InvalidOperationException: Die Klappe des Ofens ist nicht verriegelt", True),
        ("System.InvalidOperationException: 窯の扉がロックされていません", True),
        ("System.InvalidOperationException: Two batches were given one shelf", False),
        ("System.TimeoutException: Die Sonde antwortet nicht", False),
    ],
)
def test_a_trace_is_named_with_no_record_only_with_the_same_error(world, error, is_named):
    first = world.file("Firing will not begin", f"{LOCKED}\n{FRAMES}")
    second = world.file("Crash on pressing the green button", f"{error}\n{FRAMES}", "ruth")
    assert shown(second) == [first.id] * is_named


def test_a_trace_points_to_the_first_report_with_its_cause(world):
    causes = ("Kiln.ProbeException: no probe is plugged in", "System.IO.IOException: the card is full")
    bodies = [f"Kiln.StartException: could not start ---> {cause}\n{FRAMES}" for cause in causes]
    world.file("Will not start", bodies[0])
    first = world.file("Stuck on the logo", bodies[1], "ruth")
    assert shown(first) == []
    assert shown(world.file("Nothing happens", bodies[1], "rosa")) == [first.id]


@pytest.mark.parametrize("title", ["[BUG] ", "kiln/firmware: ", "Bug report", "Kiln: [short summary of the problem]"])
def test_a_forms_own_title_is_a_placeholder(title):
    assert is_placeholder(title)


@pytest.mark.parametrize("title", ["[BUG] Fan stalls", "Add a title", "Cannot type here", "docs: [typo in pi.md]"])
def test_a_reporters_title_is_no_placeholder(title):
    assert not is_placeholder(title)


@pytest.mark.parametrize("title", ["[BUG] <title>", "Message from the Kiln owners' portal"])
def test_reports_that_share_only_a_form_do_not_match(seasoned, title):
    answers = ("glazing mugs", "cleaning shelves", "changing fuses", "drying tiles")
    assert not any(shown(seasoned.file(title, FORM.format(each), each)) for each in answers)


def test_a_form_sent_twice_as_it_came_is_no_copy(world):
    assert not any(shown(world.file("Your title here", FORM.format(""), each)) for each in ("rita", "ruth"))


@pytest.mark.parametrize("titles", [("[BUG] {}", "{}"), ("{}", "Regression: {}"), ("[Bug] {}", "[4.2 regression] {}")])
def test_a_title_under_another_tag_matches(seasoned, titles):
    first = seasoned.file(titles[0].format(FAULT[0]), FAULT[1])
    seasoned.fix(first.id, "dev1")
    assert shown(seasoned.file(titles[1].format(FAULT[0]), FAULT[1], "ruth", after=9 * DAY))[:1] == [first.id]


def test_a_failure_that_differs_only_in_its_logs_link_is_a_copy(world):
    body = "The soak test timed out while the relay was cooling.\nLog: https://example.org/kiln/{}"
    first, second = (world.file("Soak test fails", body.format(each), "robot") for each in ("9f31c0aa", "77be01d2"))
    assert shown(second) == [first.id]


@pytest.mark.parametrize("is_filed_again", [True, False])
def test_a_dead_original_leads_to_the_report_that_took_its_place(seasoned, is_filed_again):
    dead = seasoned.file(*FAULT)
    seasoned.close(dead.id)
    body = f"As #{dead.id} said, a power cut loses the countdown." if is_filed_again else "We need a battery."
    heir = seasoned.file("Keep state in flash", body, "ruth")
    if not is_filed_again:
        seasoned.engine.observe(Commented(seasoned.now, dead.id, "dev1", links=(heir.id,)), None)
    assert shown(seasoned.file(*FAULT, "rosa", after=DAY)) == [dead.id, heir.id]


def test_a_match_is_likely_only_if_its_probability_says_so():
    assert [Candidate(1, 0.1, (), "open", each, chance=0.5).is_likely for each in (0.03, 0.6)] == [False, True]


def test_a_reworded_duplicate_stands_out_on_a_young_tracker(world):
    world.live(27)
    first = world.file(*FAULT)
    again = "Power cut makes the glaze timer restart", "The soak timer went back to zero when we lost power."
    other = "Lid hinge squeaks", "The hinge of the lid squeaks when the sheet of insulation is cold."
    tops = [world.file(*each, "ruth", after=DAY).primary("duplicates").candidates[0] for each in (again, other)]
    assert tops[0].key == first.id
    assert tops[0].probability > 0.1 > 0.02 > tops[1].probability


def test_a_prefix_that_two_people_left_as_their_title_is_a_forms(world):
    assert not any(shown(world.file("kiln owners manual:", FORM.format(""), each)) for each in ("rita", "ruth"))
