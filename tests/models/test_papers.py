"""The papers' formulas on cases worked out by hand, and their topic models on planted topics."""

import math

import numpy as np
import pytest

from bot.evaluation.duplicates import average_precision
from models.domain.reports import Report
from models.domain.settings import Fitting, GloveSettings, TopicSettings
from models.metrics.significance import cliffs_delta, compare
from models.papers.titles.amalgamation import amalgamate
from models.papers.titles.glove import cooccurrences, fit_glove, read_vectors, weighting
from models.papers.titles.texts import title_words
from models.papers.topics.documents import Documents, DocumentSet, paper_words
from models.papers.topics.expertise import Expertise, affinity, bayes, fit_expertise, pick_theta, reciprocal_ranks
from models.papers.topics.topic_count import arun, cao, fit_best_count
from models.state.arrays import unit_rows
from models.tasks.registry import TASKS
from tests.libraries import needing_gensim
from tests.models.world import World, keys

COUNTS = np.array([[3.0, 1.0], [1.0, 0.0]])
THEMES, WORDS = 4, 12


def planted(count=400):
    """Each document draws on one theme's words. Its owner is one of two people who have that theme."""
    random = np.random.default_rng(1)
    themes = np.arange(count) % THEMES
    documents = [theme * WORDS + random.integers(0, WORDS, 15) for theme in themes]
    vocabulary = np.array([f"w{number}" for number in range(THEMES * WORDS)])
    return DocumentSet(vocabulary, documents), themes, np.array([f"p{theme}{random.integers(2)}" for theme in themes])


def test_interest_and_expertise():
    assert affinity(COUNTS, theta=1).tolist() == [[0.75, 0.25], [1, 0]]
    assert affinity(COUNTS, theta=0).tolist() == [[0.75, 1], [0.25, 0]]
    fitted = Expertise(None, ["a", "b"], COUNTS, None, 0)
    # a: .6 (.2 * .75 + .8 * .75) + .4 (.2 * .25 + .8 * 1); b: .6 (.2 * 1 + .8 * .25)
    assert fitted.by_affinity(np.array([[0.6, 0.4]]), theta=0.2)[0] == pytest.approx([0.79, 0.24])


def test_bayes():
    posterior = bayes(np.array([[0.5, 0.5], [0.9, 0.1]]), reports=np.array([4, 1]), alpha=np.array([0.3, 0.1]))
    assert posterior.ravel() == pytest.approx([0.5 * 0.8 / 0.75, 0.5 * 0.8 / 0.25, 0.9 * 0.2 / 0.75, 0.1 * 0.2 / 0.25])


@pytest.mark.parametrize(
    ("distance", "expected"),
    [
        ("manhattan", 1 - 1 / 2),
        ("cosine", 1 / math.sqrt(2)),
        ("jensen-shannon", 1 - math.sqrt((math.log2(4 / 3) + (math.log2(2 / 3) + 1) / 2) / 2)),
    ],
)
def test_distances(distance, expected):
    fitted = Expertise(
        None, ["a", "b", "rare"], np.array([[30, 0], [15, 15], [1, 0]]), np.array([[1, 0], [0.5, 0.5], [1, 0]]), 0
    )
    assert fitted.by_closeness(np.array([[1, 0]]), distance)[0] == pytest.approx([1, expected, 0])


def test_theta_follows_the_latest_outcomes():
    """Person 0 has most of topic 0, and all of topic 1; person 1 has only topic 0."""
    past = [(0, 0)] * 25 + [(0, 1)] * 45 + [(1, 0)] * 15
    for latest, low, high in ((0, 0, 0), (1, 0.3, 1)):
        owners, topics = np.array(past + [(latest, 0)] * 15).T
        assert low <= pick_theta(owners, np.eye(2)[topics], people=2) <= high


def test_measures():
    assert reciprocal_ranks(np.array([[1, 3, 2], [5, 5, 0]]), np.array([2, 0])).tolist() == [0.5, 1]
    assert reciprocal_ranks(-np.arange(11)[None], np.array([10])).tolist() == [0]
    assert average_precision([False, True, False, True], right_answers=3) == pytest.approx((1 / 2 + 2 / 4) / 3)
    assert cliffs_delta(np.array([1, 2, 3]), np.array([1, 1, 4])) == pytest.approx((4 - 3) / 9)
    better = compare(np.arange(1, 7) * 2.0, np.arange(1, 7.0))
    assert (better.wilcoxon, better.spearman, better.verdict) == (2 / 2**6, pytest.approx(1), "held")
    assert compare(np.ones(5), np.ones(5)).verdict == "no clear difference"


def test_amalgamation():
    lists = [np.array([0.9, 0.5, 0.1, 0]), np.array([0.2, 0.8, 0, 0.5])]
    assert amalgamate(lists) == pytest.approx([1 + 1 / 3, 1 / 2 + 1, 1 / 3, 1 / 2])
    assert amalgamate(lists, np.array([True, False, True, True])) == pytest.approx([4 / 3, 0, 1 / 3, 1 / 2])


def test_measures_of_a_topic_count():
    assert cao(np.array([[1, 0, 0], [0.5, 0.5, 0], [0, 0, 1]])) == pytest.approx(1 / math.sqrt(2) / 3)
    # Singular values (.5, .5) against shares (.75, .25)
    assert arun(np.eye(2), np.eye(2), lengths=np.array([1, 3])) == pytest.approx(
        0.25 * math.log(1.5) + 0.25 * math.log(2)
    )


def test_glove_counts_and_weights():
    collection = DocumentSet(np.array([*"abc"]), [np.array([0, 1, 2]), np.array([0, 1])])
    assert cooccurrences(collection, window=2).toarray().tolist() == [[0, 2, 0.5], [2, 0, 1], [0.5, 1, 0]]
    assert weighting(np.array([0.625, 10, 99])) == pytest.approx([0.125, 1, 1])


def test_preprocessing():
    body = "See https://x.example/a at 0xDEADBEEF, line 12 on 2020-01-01 12:00.\n  at a.b.Crash.run()\nA 3rd Saving x"
    assert paper_words(Report(1, 0, "The Editor crashes!", body)) == ["editor", "crashes", "see", "saving"]
    assert title_words(Report(1, 0, "Crashes: the Files were deleted", body)) == ["crash", "file", "delete"]
    documents = Documents()
    for number in range(30):
        documents.put(len(documents), ["everywhere", *["kept"] * (number < 6), *["rare"] * (number < 4)])
    assert documents.collect(np.arange(30), least_count=5, largest_share=0.2).vocabulary.tolist() == ["kept"]


@pytest.mark.parametrize("by_author", [False, True], ids=["lda", "author-topic"])
@pytest.mark.parametrize("inference", [*needing_gensim("online", "batch"), "gibbs"])
def test_planted_topics_are_recovered(inference, by_author):
    collection, themes, owners = planted()
    settings = TopicSettings(topics=16, inference=inference, passes=15, iterations=200)
    fitted = Expertise.load(fit_expertise(collection, owners, settings, by_author))
    mixtures = fitted.topics.of(collection.counts())

    by_theme = fitted.topics.topic_words.reshape(16, THEMES, WORDS).sum(axis=2)
    assert by_theme[mixtures.argmax(axis=1), themes].mean() > 0.9
    assert np.ptp(fitted.topics.alpha) > 0
    scores = [fitted.by_affinity(mixtures, 0.1)]
    scores += [fitted.by_bayes(mixtures), fitted.by_closeness(mixtures, "cosine")] if by_author else []
    assert all((each.argmax(axis=1) // 2 == themes).mean() > 0.9 for each in scores)


def test_the_planted_number_of_topics_is_chosen():
    assert len(fit_best_count(planted()[0], Fitting(iterations=100), choices=(3, 4, 16))["alpha"]) == THEMES


def test_glove_puts_words_of_a_theme_together():
    vectors = fit_glove(planted()[0], GloveSettings(dimensions=8))["vectors"]
    units = unit_rows(vectors - vectors.mean(axis=0))
    nearest = (units @ units.T - 2 * np.eye(len(units))).argmax(axis=1)
    assert (nearest // WORDS == np.arange(len(units)) // WORDS).all()


@pytest.mark.parametrize("header", ["", "3 2\n"])
def test_vectors_come_from_a_file(header, tmp_path):
    (path := tmp_path / "vectors.txt").write_text(f"{header}Hang 1 0\nother 0 1\nfreeze 0.9 0.1\n")
    found = read_vectors(path, np.array(["freeze", "hang", "3", "absent"]))
    assert dict(zip(found["vocabulary"], found["vectors"][:, 0], strict=True)) == {
        "hang": 1,
        "freeze": pytest.approx(0.9),
    }


@pytest.mark.parametrize("name", ["dretom", "dratom", "dratom-bayes", "drasim"])
def test_a_topic_model_keeps_to_the_target_and_names_a_topic(name):
    small = {name: {"topics": 12, "iterations": 60}}
    told = World(name, "fulltext", people=0.4, **small).live(420)
    shown = [
        (story, each.primary("assignees").shown)
        for story, each in told
        if story.owner and each.primary("assignees").shown
    ]
    assert len(shown) >= 15
    assert np.mean([story.owner in [each.key for each in named] for story, named in shown]) > 0.33
    for story, named in shown:
        assert (named[0].probability, named[0].reasons[0].kind) == (None, "topic")
        assert all(word in f"{story.title} {story.body}".lower() for word in named[0].reasons[0].words)


@pytest.mark.parametrize("name", ["tfidf", "glove", "lda", *needing_gensim("word2vec", "tfidf+word2vec+lda")])
def test_a_title_model_finds_duplicates(name):
    told = World("recent", name, lda={"topics": 20}, word2vec={"epochs": 20}).live(260)[130:]
    assert (
        np.mean([story.duplicate_of in keys(each, "duplicates") for story, each in told if story.duplicate_of]) > 0.25
    )


def test_the_filter_keeps_an_amalgamation_within_the_component():
    for wanted, expected in ((True, []), (False, [1])):
        world = World("recent", "tfidf+lda", amalgamation={"filter": wanted})
        world.file("Telescope mount drifts", component="Sky")
        assert keys(world.file("Telescope drifting", component="Sea"), "duplicates") == expected
    for wrong in ("tfidf+tfidf", "tfidf+learned", "tfidf+"):
        with pytest.raises(ValueError, match="joined by"):
            TASKS["duplicates"].check_model(wrong)
