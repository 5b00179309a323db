"""Writing our comment once, finding it again, and choosing whom it may name."""

import pytest

from adapters.tracker import RateLimited, Refused, Rejected, Thumbs, Unavailable
from models.domain.reports import Person
from tests.doubles import github_fixtures
from tests.doubles.base import Fault
from tests.doubles.github_fixtures import OURS, connect

double, tracker = github_fixtures.double, github_fixtures.tracker


def count_posts(double):
    return sum(method == "POST" and "/comments" in path for method, path in double.requests)


def test_a_comment_is_posted_found_and_rated(double, tracker):
    id = double.file("One")
    assert tracker.find_comment(id) is None
    comment = tracker.prepare_post(id)(OURS)
    double.react(comment, up=2, down=1)
    assert double.bot_comments(id) == [OURS]
    assert (tracker.find_comment(id), tracker.thumbs(comment)) == (comment, Thumbs(2, 1))
    double.hide(id, "deleted")
    assert (tracker.find_comment(id), tracker.thumbs(comment)) == (None, None)


def test_ours_needs_both_author_and_marker_and_may_lie_pages_deep(double, tracker):
    id = double.file("One")
    double.comment(id, "Said by hand", double.login)
    double.comment(id, "> " + OURS.splitlines()[-1], double.login)
    for _ in range(210):
        double.comment(id, OURS, "imitator")
    assert tracker.find_comment(id) is None
    assert tracker.prepare_post(id)(OURS) == tracker.find_comment(id)


def test_our_comment_travels_with_a_transferred_issue(double, tracker):
    id = double.transfer_in("From elsewhere", comments=[(double.login, OURS)])
    assert tracker.find_comment(id) == str(double.issues[id].comments[0].id)


@pytest.mark.parametrize(
    "fault",
    [Fault(kind, landed) for kind in ("error", "disconnect") for landed in (True, False)] + [Fault("stall", True, 3)],
    ids=str,
)
def test_a_failed_post_is_sent_once_and_its_fate_can_be_learned(double, fault):
    tracker = connect(double, timeout=1 if fault.kind == "stall" else 30)
    id = double.file("One")
    double.fault = lambda request: fault if double.is_comment_post(request) else None
    with pytest.raises(Unavailable):
        tracker.prepare_post(id)(OURS)
    assert count_posts(double) == 1
    assert (tracker.find_comment(id) is not None) == fault.landed


def test_a_rate_limited_post_leaves_the_waiting_to_the_caller(double, tracker):
    id = double.file("One")
    double.fault = lambda request: Fault("rate-limit", seconds=900) if double.is_comment_post(request) else None
    with pytest.raises(RateLimited) as caught:
        tracker.prepare_post(id)(OURS)
    assert (caught.value.seconds, count_posts(double), double.bot_comments(id)) == (900, 1, [])


OBSTACLES = {
    "deleted": lambda double, id: double.hide(id, "deleted"),
    "transferred": lambda double, id: double.hide(id, "transferred"),
    "locked": lambda double, id: double.lock_issue(id),
    "archived": lambda double, id: double.archive(),
}


@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_nothing_is_sent_to_an_issue_that_is_not_ours_to_comment_on(double, tracker, obstacle):
    double.post_redirect = 301  # the library would follow this one
    id = double.file("One")
    OBSTACLES[obstacle](double, id)
    assert all(record.locked for record in tracker.fetch([id]).values())
    with pytest.raises(Rejected):
        tracker.prepare_post(id)(OURS)
    assert count_posts(double) == 0


@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_an_obstacle_that_appears_at_the_last_moment_rejects(double, tracker, obstacle):
    id = double.file("One")
    double.fault = lambda request: OBSTACLES[obstacle](double, id) if double.is_comment_post(request) else None
    with pytest.raises(Rejected):
        tracker.prepare_post(id)(OURS)
    assert (count_posts(double), double.bot_comments(id)) == (1, [])


def test_an_overlong_comment_is_rejected(double, tracker):
    with pytest.raises(Rejected, match="422"):
        tracker.prepare_post(double.file("One"))("x" * 70_000)


def test_a_token_that_may_not_comment_is_refused(double, tracker):
    double.may_comment = False
    with pytest.raises(Refused, match="write permission"):
        tracker.prepare_post(double.file("One"))(OURS)


def test_a_quoted_title_cannot_mark_the_issue(double, tracker):
    id = double.file("One")
    tracker.prepare_post(id)("`Duplicate of #7 is ignored`")
    assert (double.bot_comments(id), double.issues[id].events) == (["`Duplicate of issue #7 is ignored`"], [])


@pytest.mark.parametrize(("crowd", "requests"), [(0, 1), (500, 4)])
def test_only_assignable_people_remain(double, tracker, crowd, requests):
    for number in range(crowd):
        double.account(f"member{number}")
    ann, bob = Person(double.key("ann"), "ann"), Person(double.key("bob"), "bob")
    double.disable("bob")
    double.requests.clear()
    assert tracker.assignable([ann, bob, Person("1", "stranger")]) == {ann.key}
    assert len(double.requests) == requests


def test_assignability_survives_a_change_of_login_and_a_missing_id(double, tracker):
    renamed, bare = Person(double.key("ann"), "former-ann"), Person("ann", "ann")
    assert tracker.assignable([renamed, bare]) == {renamed.key, "ann"}
