"""What a live tracker's comments, moves, labels and merges become in the bot's log."""

from dataclasses import replace

import pytest

from adapters.tracker import MARKER
from models.domain.events import Assigned, Commented, Edited, Filed, Labelled, Merged, Moved, Reopened, Resolved
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.github import GitHubDouble
from tests.harness import CRASH, Bot, synthetic_history


def later(double):
    double.skew += 20


def with_logins(store, change):
    people = [name for name in ("by", "assignee", "fixer") if getattr(change, name, None)]
    return replace(change, **{name: store.mirror.person(getattr(change, name)).login.split("@")[0] for name in people})


def told(store, id):
    return [replace(with_logins(store, change), at=0) for change in store.events.changes(id)]


@pytest.fixture
def quiet(double, tmp_path):
    """A bot in dry-run mode that has not run yet."""
    double.load(synthetic_history(20))
    return Bot(tmp_path, double, mode="dry-run")


def test_each_kind_of_event_is_logged_with_its_actor_and_once(double, quiet):
    on_github = isinstance(double, GitHubDouble)
    triager = "maintainer" if on_github else "triager"
    id = double.file("First", component="Grid")
    assert quiet.once()
    for step in (
        lambda: double.edit(id, title="Second", login="ed"),
        lambda: double.move(id, "Print", "Office", login="mo"),
        lambda: double.label(id, "regression", login="lara"),
        lambda: double.assign(id, "ann"),
        lambda: double.comment(id, "Like #3", "cora"),
        lambda: double.comment(id, f"Beep\n\n{MARKER}.", double.login),
        lambda: double.close(id),
        lambda: double.reopen(id),
    ):
        later(double)
        step()
    quiet.configure(mode="dry-run")  # with the new product
    assert quiet.once()
    store = quiet.store
    assert told(store, id) == [
        Edited(0, id, "Second", "ed"),
        *([] if on_github else [Moved(0, id, "Office", "Print", "mo")]),
        Labelled(0, id, "regression", True, "lara"),
        Assigned(0, id, "ann", triager),
        Commented(0, id, "cora", links=(3,)),
        Resolved(0, id, "other", by=triager),
        Reopened(0, id, triager),
    ]
    length = len(store.events)
    later(double)
    double.comment(id, "Still there", "cora")
    assert quiet.once()
    assert [type(event) for event in store.events.read(length, len(store.events))] == [Commented]


def test_a_merge_is_by_the_same_person_as_their_comments(tmp_path):
    with GitHubDouble() as double:
        id = double.file("Crash")
        double.comment(id, "On it", "ann")
        double.load_merged([{"merged_at": "2020-01-01T00:00:00Z", "author": "bob", "title": "Old", "body": "Why"}])
        bot = Bot(tmp_path, double, mode="dry-run")
        assert bot.once()
        number = double.merge("Mend the crash", login="ann")
        assert bot.once() and bot.once()
    old, new = (event for event in bot.store.events if isinstance(event, Merged))
    assert with_logins(bot.store, old) == Merged(1577836800, "2", "bob", "Old", "Why")
    assert (new.id, new.by) == (str(number), bot.store.events.changes(id)[0].by)


@pytest.mark.parametrize("withdraw", ["hide_comment", "delete_comment"])
def test_a_comments_text_is_in_the_thread_until_it_is_withdrawn_and_then_in_no_file(double, quiet, withdraw):
    comment = double.comment(3, "The word is xylocarpous", "cora")
    assert quiet.once()
    assert Commented(0, 3, "cora") in told(quiet.store, 3)
    assert quiet.store.mirror.comments.on(3)[-1].text == "The word is xylocarpous"
    getattr(double, withdraw)(3, comment)
    assert quiet.once()
    assert b"xylocarp" not in quiet.stored()
    others = [path for path in quiet.folder.rglob("*") if path.is_file() and not path.match("triagist.db*")]
    assert not [path for path in others if b"xylocarp" in path.read_bytes()]


@pytest.fixture(params=["hide_comment", "delete_comment"])
def withdrawn(request, double, quiet):
    """The bot, after a comment that it had read was withdrawn. On Bugzilla its account still sees private ones."""
    double.insider = True
    comment = double.comment(3, "See #987654321", "whistleblower")
    assert quiet.once()
    assert Commented(0, 3, "whistleblower", links=(987654321,)) in told(quiet.store, 3)
    getattr(double, request.param)(3, comment)
    assert quiet.once()
    return quiet


def test_a_withdrawn_comment_leaves_the_log(withdrawn):
    assert not [event for event in withdrawn.store.events if isinstance(event, Commented)]


def test_a_withdrawn_comments_author_and_links_leave_the_database(withdrawn):
    stored = withdrawn.stored()
    assert [word for word in (b"987654321", b"whistleblower") if word in stored] == []


def test_a_report_first_read_after_it_was_triaged_is_ranked_as_it_was_filed(double, tmp_path_factory):
    double.load(synthetic_history(60))
    original = double.file(*CRASH, component="Grid")
    later(double)
    id = double.file(CRASH[0], reporter="ruth", component="Grid", labels=["crash"])
    bots = [Bot(tmp_path_factory.mktemp("bot"), double, mode="dry-run") for _ in range(2)]
    assert bots[0].once()
    later(double)
    double.edit(id, title="Nothing alike")
    double.move(id, "Print")
    double.label(id, "crash", present=False)
    double.label(id, "triaged")
    assert bots[1].once()
    prompt, late = (bot.store.suggestions.suggestion(id) for bot in bots)
    assert late.rankings == prompt.rankings
    assert original in [each.candidates[0].key for each in late.rankings if each.candidates]
    [filed] = (event.report for event in bots[1].store.events if isinstance(event, Filed) and event.id == id)
    assert (filed.title, filed.labels) == (CRASH[0], ("crash",))
    assert filed.component == ("Grid" if isinstance(double, BugzillaDouble) else "")
