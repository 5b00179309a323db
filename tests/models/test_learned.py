"""The default rankers and their policies, on synthetic stories and on cases made by hand."""

import numpy as np
import pytest

from adapters.synthetic.stories import HANDOVER
from models.domain.events import Commented, Hidden
from models.domain.reports import DAY
from models.domain.settings import Window
from models.learning import network
from tests.models.world import World, keys


@pytest.fixture(scope="module")
def lived():
    world = World()
    return world, world.live(900)


def borne_out(told):
    """For each name that was shown, whether that person got the report."""
    return [each.key == story.owner for story, suggestion in told for each in suggestion.primary("assignees").shown]


def test_the_policies_keep_to_their_targets(lived):
    right = borne_out(lived[1])
    assert len(right) > 30
    assert np.mean(right) >= 0.4 - np.sqrt(1 / len(right))
    assert 0.03 < np.mean([bool(each.primary("duplicates").shown) for _, each in lived[1]]) <= 0.12


def test_when_the_whole_team_changes_it_soon_stops_naming_the_old_one():
    world, wrong = World(), []
    for number in range(420):
        world.retrain()
        part, team = number % 3, "old" if number < 300 else "new"
        suggestion = world.file(f"Widget {part} fails in case {number}", "", f"user{number}", DAY, component=str(part))
        world.fix(suggestion.id, f"{team}{part}")
        wrong.append([each.key != f"{team}{part}" for each in suggestion.primary("assignees").shown])
    assert wrong[280:300] == wrong[400:] == [[False]] * 20
    assert sum(map(sum, wrong[300:])) <= 25


def test_it_names_whoever_answers_on_a_tracker_that_never_assigns():
    world = World()
    for number in range(200):
        part = ("printer", "scanner")[number % 2]
        suggestion = world.file(f"The {part} fails in case {number}", "", f"user{number}", DAY, component=part)
        world.engine.observe(Commented(world.now, suggestion.id, f"{part} expert"), None)
    [named] = suggestion.primary("assignees").shown
    assert (named.key, named.reasons[0].kind.split()[0]) == ("scanner expert", "answered")


def test_stated_probabilities_come_true_while_the_team_is_stable(lived):
    stable = lived[1][300 : HANDOVER - 1]
    tops = [(each.primary("assignees").candidates[0], story.owner) for story, each in stable if story.owner]
    stated, observed = np.mean([(top.probability, top.key == owner) for top, owner in tops], axis=0)
    assert stated == pytest.approx(observed, abs=0.07)


def test_a_higher_target_speaks_less_and_is_right_more(lived):
    lower, higher = borne_out(World(people=0.2).live(600)), borne_out(lived[1][:600])
    assert len(higher) < 0.7 * len(lower)
    assert np.mean(higher) > np.mean(lower)


@pytest.mark.parametrize("count", [0, 50])
def test_a_young_tracker_names_no_people_and_only_copies(count):
    world = World()
    told = world.live(count)
    text = "Quota gauge overflows", "The gauge wraps to zero after a rebalance of cold archive shards."
    original, copy = world.file(*text), world.file(*text)
    assert not any(each.primary("assignees").shown for _, each in told)
    assert all(named.reasons[0].kind == "copy" for _, each in told for named in each.primary("duplicates").shown)
    assert [each.key for each in copy.primary("duplicates").shown] == [original.id]
    assert world.people.policy.assess().lacking > 0


def test_a_tracker_that_never_marks_duplicates_hears_only_of_copies():
    told = World().live(500, marks=False)
    assert all(named.reasons[0].kind == "copy" for _, each in told for named in each.primary("duplicates").shown)
    repeats = [story.duplicate_of in keys(each, "duplicates") for story, each in told if story.duplicate_of]
    assert np.mean(repeats) > 0.5
    assert any(each.primary("assignees").shown for _, each in told)


def test_a_newcomer_enters_with_their_first_report_or_fix():
    world = World()
    world.live(30)
    own = world.file("Telescope mount drifts", reporter="nina")
    assert "nina" in keys(own, "assignees")
    world.fix(own.id, "otto", assigned=False)
    top = world.file("Telescope mount drifts westward", reporter=None).primary("assignees").candidates[0]
    assert (top.key, top.reasons[0].kind, top.reasons[0].report) == ("otto", "fixed similar", own.id)


def test_someone_who_left_fades_and_is_passed_over():
    world = World()
    for person, count in (("leaver", 60), ("stayer", 60)):
        for number in range(count):
            world.fix(world.file(f"Printer jams on tray {number}", after=4 * DAY, reporter=None).id, person)
    ranking = world.file("Printer jams again", reporter=None).primary("assignees")
    assert [(each.key, each.passed_over) for each in ranking.candidates] == [("stayer", None), ("leaver", "left")]


def test_a_mention_raises_a_person_and_is_the_reason():
    world = World()
    world.live(60)
    plain, named = (world.file("Telescope mount drifts", mentions=mentions) for mentions in ((), ("dev7",)))
    before = next((each.score for each in plain.primary("assignees").candidates if each.key == "dev7"), 0)
    after = next(each for each in named.primary("assignees").candidates if each.key == "dev7")
    assert after.score > before
    assert "mentioned" in [reason.kind for reason in after.reasons]


def test_a_group_is_listed_once_by_its_original_and_a_hidden_report_never():
    world = World()
    original = world.file("Telescope mount drifts", "Overnight it moves west.")
    copy = world.file("Equatorial tracking is off", "The sidereal rate seems wrong.")
    world.close(copy.id, original.id)
    again = world.file("Equatorial tracking off", "Sidereal rate is wrong.")
    assert keys(again, "duplicates") == [original.id]
    assert again.primary("duplicates").candidates[0].reasons[0].report == copy.id
    world.engine.observe(Hidden(world.now, again.id), None)
    assert again.id not in keys(world.file("Equatorial tracking off", "Sidereal rate is wrong."), "duplicates")


def test_a_fit_is_adopted_though_a_held_out_report_was_hidden_meanwhile():
    world = World()
    world.live(150)
    training = world.people.training
    training.as_of, version = 0, training.version
    job = training.plan(Window())
    world.engine.observe(Hidden(world.now, world.engine.table.ids[job.held_out[0]]), None)
    assert training.conclude(job, job.run()).adopted
    assert training.version == version + 1


def test_a_clearly_worse_or_broken_model_is_not_adopted(lived):
    training = lived[0].people.training
    training.as_of, good, version = 0, training.weights, training.version
    job = training.plan(Window())
    upside_down = good | {"linear": -20 * training.learner.prior.weights * good["spread"]}

    trial = training.conclude(job, upside_down)
    with pytest.raises(KeyError):
        training.conclude(job, {})

    assert not trial.adopted
    assert trial.new < trial.old
    assert (training.learner.weights, training.version) == (good, version)


def test_the_network_learns_an_interaction_and_allows_for_thinning():
    random = np.random.default_rng(1)
    features = random.normal(size=(12_000, 6, 2)).astype(np.float16)
    odds = 3 * np.sign(features.prod(axis=2)) - 6.5
    drawn = np.column_stack([odds, np.zeros(len(odds))]) + random.gumbel(size=(len(odds), 7))
    right = drawn.argmax(axis=1)[:, None] == np.arange(6)
    kept = right.any(axis=1) | (np.arange(len(right)) % 5 == 0)
    prior = network.Prior(np.zeros(2, np.float32), -4, 0.001)

    cases = network.Cases(features[kept], np.ones((kept.sum(), 6), bool), right[kept], np.ones(kept.sum()), 5)
    stated = network.chances(network.predict(prior, network.fit(prior, cases), features))

    assert stated.sum(axis=1).mean() == pytest.approx(right.any(axis=1).mean(), rel=0.2)
    assert stated[odds > -5].mean() > 3 * stated[odds < -5].mean()
