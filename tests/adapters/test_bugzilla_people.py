"""Who has a bug, who fixed it, and who can be given one."""

import pytest

from models.domain.events import Commented
from models.domain.reports import Person
from tests.doubles.bugzilla import BugzillaDouble
from tests.doubles.bugzilla_helpers import connect, name, old_rows, story, sync


@pytest.fixture
def site():
    with BugzillaDouble() as double:
        yield double


def read(site, id, **overrides):
    return connect(site, **overrides).fetch([id])[id]


def filed_with(record):
    return name(record, record.report.assignee), name(record, record.report.default_assignee)


def test_an_untouched_default_is_no_assignment(site):
    site.set_default("UI", "dora")
    id = site.file("Crash", component="UI")
    site.fix(id, "alice")
    record = read(site, id)
    assert (filed_with(record), story(record)) == ((None, "dora"), [("fixed", "alice")])


def test_someone_chosen_at_filing_is_the_assignee(site):
    site.set_default("UI", "dora")
    record = read(site, site.file("Crash", component="UI", assignee="alice"))
    assert (filed_with(record), story(record)) == (("alice", None), [])


def test_a_default_who_starts_work_has_taken_the_bug(site):
    site.set_default("UI", "dora")
    id = site.file("Crash", component="UI")
    site.change(id, "dora", status="IN_PROGRESS")
    assert story(read(site, id)) == [("assigned", "dora")]


def test_a_move_to_another_components_default_is_no_assignment(site):
    site.set_default("Net", "dora")
    untouched, taken, chosen = (site.file("Crash", component="UI") for _ in range(3))
    site.assign(taken, "alice")
    for id, assignee in ((untouched, "dora"), (taken, "dora"), (chosen, "bob")):
        site.change(id, component="Net", assigned_to=assignee)
    assert story(read(site, untouched)) == []
    assert story(read(site, taken)) == [("assigned", "alice"), ("assigned", None)]
    assert story(read(site, chosen)) == [("assigned", "bob")]


@pytest.mark.parametrize("inbox", ["nobody", "ui-inbox", "general@widget.bugs", "ui-team", "bugzilla"])
def test_an_inbox_is_nobody(site, inbox):
    site.set_default("UI", inbox)
    id = site.file("Crash", component="UI")
    site.assign(id, "alice")
    site.assign(id, inbox)
    record = read(site, id)
    assert (filed_with(record), story(record)) == ((None, None), [("assigned", "alice"), ("assigned", None)])


def test_a_person_may_have_an_address_like_an_inboxs(site):
    id = site.file("Crash")
    site.assign(id, "bugzilla@alice.example")
    assert story(read(site, id)) == [("assigned", "bugzilla")]


def test_a_default_is_remembered_after_it_changes(site):
    site.set_default("UI", "dora")
    old = site.file("Crash", component="UI")
    _, cursor = sync(connect(site))
    tracker = connect(site)
    site.set_default("UI", "erin")
    site.skew = 60
    site.fix(old, "alice")
    new, chosen = site.file("Hang", component="UI"), site.file("Leak", component="UI", assignee="dora")
    records, _ = sync(tracker, cursor)
    assert [filed_with(records[id]) for id in (old, new, chosen)] == [(None, "dora"), (None, "erin"), ("dora", None)]


@pytest.mark.parametrize(("reporters", "expected"), [(6, (None, "dora")), (1, ("dora", None))])
def test_an_earlier_default_shows_as_a_run_of_filings_by_different_people(site, reporters, expected):
    rows = old_rows(6, assignee="dora", assigned_at="2020-03-01T10:00:00Z")
    site.load({**row, "reporter": f"user{row['id'] % reporters}"} for row in rows)
    records, cursor = sync(connect(site))
    assert {filed_with(record) for record in records.values()} == {expected}
    site.fix(1, "alice")
    assert filed_with(sync(connect(site), cursor)[0][1]) == expected


def test_a_key_survives_a_change_of_login(site):
    id = site.file("Crash")
    site.assign(id, "alice")
    site.fix(id, "alice")
    before = read(site, id)
    site.rename("alice", "archer")
    after = read(site, id)
    assert after.changes == before.changes
    assert Person(str(site.user("archer").id), "archer@example.org", "alice") in after.people


def test_a_login_given_up_does_not_spoil_the_lookup_of_others(site):
    id = site.file("Crash")
    for login in ("alice", "bob", "carol"):
        site.assign(id, login)
    site.rename("alice", "archer")
    keys = [change.assignee for change in read(site, id).changes]
    assert keys == ["alice@example.org", str(site.user("bob").id), str(site.user("carol").id)]


@pytest.mark.parametrize("token", [None, BugzillaDouble.token])
def test_namesakes_stay_apart_under_the_email_filter(site, token):
    site.email_filter = True
    site.set_default("UI", "dora")
    id = site.file("Crash", component="UI")
    logins = ["sam@one.example", "sam@two.example", "sam@three.example"]
    site.assign(id, logins[0])
    site.assign(id, logins[1])
    site.fix(id, logins[2])
    record = read(site, id, token=token)
    first, second, fix = record.changes
    assert [first.assignee, second.assignee, fix.fixer] == [str(site.user(login).id) for login in logins]
    assert record.report.default_assignee == str(site.user("dora").id)


def test_only_enabled_people_are_assignable(site):
    people = {login: Person(str(site.user(login).id), f"{login}@example.org") for login in ("a", "b", "c", "nobody")}
    people["ghost"] = Person("999", "ghost@example.org")
    site.disable("b")
    site.rename("c", "renamed")
    assert connect(site).assignable(people.values()) == {people["a"].key, people["c"].key}
    assert connect(site, token=None).assignable([people["a"], people["nobody"]]) == {people["a"].key}


@pytest.mark.parametrize(("anonymous", "filtered", "lookups"), [(False, False, 3), (True, False, 3), (True, True, 0)])
def test_authors_of_comments_are_looked_up_in_batches_and_once(site, anonymous, filtered, lookups):
    site.email_filter = filtered
    id = site.file("Popular")
    for number in range(120):
        site.comment(id, "Me too", f"fan{number}")
    tracker = connect(site, **({"token": None} if anonymous else {}))
    site.requests.clear()
    assert tracker.fetch([id]) == tracker.fetch([id])
    assert sum("/user?" in path for _, path in site.requests) == lookups


def test_under_the_filter_an_author_is_known_only_from_the_bugs_own_past(site):
    site.email_filter = True
    id = site.file("Crash")
    site.label(id, "crash", login="ann")
    for login in ("rita", "ann", "bob"):
        site.comment(id, "Hello", login)
    site.skew = 60
    site.fix(id, "bob")
    record = read(site, id, token=None)
    authors = [change.by for change in record.changes if isinstance(change, Commented)]
    assert authors == [str(site.user("rita").id), str(site.user("ann").id), None]


def test_where_accounts_are_hidden_an_actors_key_does_not_depend_on_what_else_was_read(site):
    site.redhat = True
    id, _ = site.file("One"), site.file("Two", reporter="ann")
    site.comment(id, "Hello", "ann")
    assert sync(connect(site, token=None))[0][id] == read(site, id, token=None)
