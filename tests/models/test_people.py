"""A comment names a person only when that is news, for a specific reason, and at a chance that the record supports."""

import pytest

from models.domain.events import Commented
from models.domain.reports import DAY
from tests.models.world import World

PARTS = "printer", "scanner", "modem"


def people(suggestion):
    return suggestion.primary("assignees")


def tracker(owner_of, how="assigns", count=150, has_components=True):
    """Return a synthetic tracker on which `owner_of(part)` takes up every report about that part."""
    world = World(people=0.5)
    for number in range(count):
        part = PARTS[number % 3]
        fields = {"component": part} if has_components else {}
        id = world.file(f"The {part} fails in case{number}", "", f"user{number}", DAY, **fields).id
        if how == "answers":
            world.engine.observe(Commented(world.now, id, owner_of(part)), None)
        else:
            world.fix(id, owner_of(part), assigned=how == "assigns")
    return world


def test_the_person_who_takes_everything_is_ranked_but_not_named():
    ranking = people(tracker(lambda part: "max").file("The modem fails at night", component="modem"))
    assert (ranking.silence, ranking.shown) == ("usual", ())
    assert (ranking.candidates[0].key, ranking.candidates[0].passed_over) == ("max", None)
    assert ranking.candidates[0].probability > 0.8


@pytest.mark.parametrize(("how", "may_take"), [("assigns", True), ("fixes", False), ("answers", False)])
def test_only_a_project_that_assigns_hears_that_someone_might_take_the_report(how, may_take):
    [named] = people(tracker("{} expert".format, how).file("The modem fails at night", component="modem")).shown
    assert (named.key, named.may_take) == ("modem expert", may_take)
    assert not any(reason.kind.endswith("all") for reason in named.reasons)


def test_general_activity_or_one_shared_word_is_no_reason_for_a_comment():
    world = tracker("{} expert".format, has_components=False)
    for number in range(60):
        id = world.file(f"Thing{number} breaks gadget{number}", "", "vip", DAY).id
        world.fix(id, "account manager")
        world.fix(world.file(f"The modem fails in trial{number}", "", f"other{number}").id, "modem expert")
    ranking = people(world.file("Telescope breaks tripod", reporter="vip"))
    assert ranking.candidates[0].key == "account manager"
    assert ranking.candidates[0].reasons
    assert (ranking.silence, ranking.shown) == ("vague", ())


def test_a_word_of_the_title_that_one_person_handles_is_a_reason():
    world = World(people=0.5)
    for number in range(200):
        title = f"Gadget{number} upsets part{number % 10} beside widget{number}"
        world.fix(world.file(title, "", f"user{number}", DAY).id, f"expert{number % 10}")
    [named] = people(world.file("Strange noises from part3 during long winter nights")).shown
    assert (named.key, named.reasons[0].kind, named.reasons[0].words) == ("expert3", "word", ("part3",))


def test_four_fixes_support_no_confident_chance():
    world = tracker(lambda part: "max", count=4)
    first = people(world.file("The printer fails again", component="printer")).candidates[0]
    assert first.key == "max"
    assert max(first.probability, first.chance) < 0.65


@pytest.mark.parametrize(
    ("title", "body"), [("Best online casino", "Casino bonus at http://a.example and http://b.example"), ("modem", "")]
)
def test_spam_and_empty_reports_get_no_confident_chance(title, body):
    ranking = people(tracker("{} expert".format).file(title, body, component="modem"))
    assert not ranking.shown
    assert all(max(each.probability, each.chance or 0) <= 0.1 for each in ranking.candidates)


def test_the_busiest_maintainer_is_told_no_name_on_a_report_of_their_own():
    world = tracker(lambda part: "mo" if part == "modem" else "max")
    theirs, own = (
        people(world.file(f"The modem fails for {who}", "", who, component="modem")) for who in ("al", "max")
    )
    assert ([each.key for each in theirs.shown], own.shown, own.silence) == (["mo"], (), "usual")
