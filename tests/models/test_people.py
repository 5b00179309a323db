"""A comment names a person only when that is news, for a specific reason, and at a chance that the record supports."""

import pytest

from models.domain.events import Commented
from models.domain.reports import DAY
from models.tasks.assignees.news import is_news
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


def reasons_for_sam(share, widget_everywhere=False, **fields):
    """Return the kinds of reason for naming Sam, who fixed the latest `share` of 20 reports on widgets."""
    world = World(people=0)
    for number in range(200):
        is_widget = number % 10 == 0
        title = f"Gadget{number} upsets {'widget' if is_widget else f'part{number}'} beside thing{number}"
        name = "".join(chr(ord("a") + int(digit)) for digit in str(number))  # Digits alone would make it a form's line.
        body = f"Knob{name} widget lever{name}" if widget_everywhere else ""
        id = world.file(title, body, f"user{number}", DAY, **(fields if is_widget else {})).id
        is_sams = is_widget and number >= 200 * (1 - share)
        world.fix(id, "sam" if is_sams else f"dev{number // 10 % 10}")
    ranking = people(world.file("Strange noises from widget during long winter nights", **fields))
    return {reason.kind for each in ranking.shown if each.key == "sam" for reason in each.reasons}


@pytest.mark.parametrize(("share", "kinds"), [(0.2, set()), (0.4, {"component"}), (0.6, {"component", "word"})])
def test_a_small_share_of_a_component_or_a_word_is_only_activity(share, kinds):
    assert reasons_for_sam(share, component="General") == kinds


def test_a_word_that_is_common_in_the_reports_is_no_reason():
    assert reasons_for_sam(0.6, widget_everywhere=True, component="General") == {"component"}


def test_a_chance_little_above_the_usual_rate_is_no_news():
    assert [is_news(0, {0: chance}, {0: 0.4}) for chance in (0.52, 0.56)] == [False, True]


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
