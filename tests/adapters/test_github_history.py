"""What the adapter makes of the things that happen to an issue."""

import pytest

from adapters.tracker import Unavailable
from models.domain.events import Assigned, Commented, Labelled, Merged, Reopened, Resolved
from models.domain.reports import DAY, Person
from tests.doubles import github_fixtures
from tests.doubles.github_fixtures import OURS, connect, index_records, shift_clock
from tests.doubles.github_state import seconds
from tests.shared import history

double, tracker = github_fixtures.double, github_fixtures.tracker


def read(tracker, id):
    return tracker.fetch([id])[id]


def tell(tracker, id):
    """The changes in words, with logins for keys."""
    record = read(tracker, id)
    logins = {None: None} | {person.key: person.login for person in record.people}
    words = []
    for change in record.changes:
        match change:
            case Assigned():
                words.append(f"to {logins[change.assignee]}")
            case Resolved():
                words.append(f"{change.resolution} {logins[change.fixer] or change.duplicate_of or ''}".strip())
            case Reopened():
                words.append("reopened")
    return words


def test_title_and_labels_are_as_filed_and_the_body_is_current(double, tracker):
    id = double.file("First", "password=1", labels=["bug", "ui"])
    double.edit(id, title="Second")
    double.edit(id, title="Third", body="redacted")
    double.label(id, "ui", present=False)
    double.label(id, "confirmed")
    record = read(tracker, id)
    assert (record.report.title, record.report.labels, record.report.body) == ("First", ("bug", "ui"), "redacted")
    assert (record.title, record.labels) == ("Third", ("bug", "confirmed"))
    assert record.people == tuple(Person(double.key(login), login) for login in ("rita", "maintainer"))
    assert record.url == f"{double.url}/acme/widget/issues/{id}"


def test_null_body_and_author(double, tracker):
    report = read(tracker, double.file("Empty", reporter=None)).report
    assert (report.body, report.reporter) == ("", None)


def test_an_assignee_given_at_filing_is_part_of_the_report(double, tracker):
    id = double.file("Mine", assignees=["ann", "bob"])
    double.issues[id].events[0].at += 2  # GitHub stamps it a little late
    double.issues[id].events[1].at += 2
    record = read(tracker, id)
    assert (record.report.assignee, record.changes) == (double.key("ann"), ())


def test_assignments_keep_their_times(double, tracker):
    double.clock = lambda: 1000
    id = double.file("Passed around")
    double.assign(id, "ann")
    double.clock = lambda: 2000
    double.assign(id, "bob")
    double.clock = lambda: 3000
    double.unassign(id, "bob")
    ann, bob, by = map(double.key, ("ann", "bob", "maintainer"))
    changes = Assigned(1001, id, ann, by), Assigned(2000, id, bob, by), Assigned(3000, id, None, by)
    assert read(tracker, id).changes == changes


def test_an_issue_type_is_a_label(double, tracker):
    double.clock = lambda: 1000
    id = double.file("One", labels=["ui"])
    double.set_type(id, "Task", "rita")
    double.clock = lambda: 2000
    double.set_type(id, "Bug")
    record, by = read(tracker, id), double.key("maintainer")
    assert (record.report.labels, record.labels) == (("ui", "type:Task"), ("ui", "type:Bug"))
    assert record.changes == (Labelled(2000, id, "type:Task", False, by), Labelled(2000, id, "type:Bug", True, by))
    double.set_type(id, None)
    later = read(tracker, id)
    assert (later.report, later.changes) == (
        record.report,
        (*record.changes, Labelled(2000, id, "type:Bug", False, by)),
    )


def test_every_comment_is_read_but_those_minimized_as_junk(double, tracker):
    id = double.file("Popular")
    for reason in ("spam", "ABUSE", "outdated"):
        double.hide_comment(id, double.comment(id, reason, "passerby"), reason)
    for login in ("stale[bot]", double.login, None):
        double.comment(id, "x" * 5000, login)
    for _ in range(200):
        double.comment(id, "Me too", "ann")
    said = [(change.by, change.text) for change in read(tracker, id).changes if isinstance(change, Commented)]
    assert said == [
        (double.key("passerby"), "outdated"),
        *[(by, "x" * 5000) for by in (None, double.key(double.login), None)],
        *[(double.key("ann"), "Me too")] * 200,
    ]


def test_merged_pull_requests_come_with_the_listing(double, tracker):
    double.clock = lambda: 1000
    double.open_pull_request()
    commit = "9f31c0aa77" * 4
    mended, bumped, odd = (
        double.merge("Mend", "Why", "ann", commit),
        double.merge("Bump", "", "deps[bot]"),
        double.merge(),
    )
    double.overrides[odd] = {"pull_request": {"merged_at": "yesterday"}}
    double.requests.clear()
    [page] = tracker.scan(None)
    ann = double.key("ann")
    assert page.merged == (
        Merged(1000, str(mended), ann, "Mend", "Why", commit),
        Merged(1000, str(bumped), None, "Bump"),
    )
    assert (page.people, page.records, len(double.requests)) == ((Person(ann, "ann"),), (), 2)


def test_of_several_assignees_the_first_has_it_until_another_fixes_it(double, tracker):
    id = double.file("Shared")
    double.assign(id, "ann")
    double.assign(id, "bob", alone=False)
    assert tell(tracker, id) == ["to ann"]
    shift_clock(double, 60)
    double.fix(id, "bob")
    assert tell(tracker, id) == ["to ann", "to bob", "fixed bob"]


@pytest.mark.parametrize("how", ["pull", "commit", "link"])
def test_the_fixer_is_the_author_of_the_change_not_the_closer(double, tracker, how):
    id = double.file("Crash")
    double.fix(id, "ann", how)
    assert tell(tracker, id) == ["fixed ann"]


def test_a_linked_pull_request_that_was_not_merged_fixes_nothing(double, tracker):
    id = double.file("Crash")
    double.issues[id].linked_pulls.append((double.account("ann"), None))
    double.close(id, "completed")
    assert tell(tracker, id) == ["other"]


def test_bots_are_neither_assignees_nor_fixers(double, tracker):
    id = double.file("Bump", reporter="scanner[bot]")
    double.assign(id, "agent[bot]")
    double.fix(id, "agent[bot]")
    assert tell(tracker, id) == ["fixed"]


@pytest.mark.parametrize(("reason", "told"), [("completed", "fixed"), ("not_planned", "other")])
def test_a_close_by_hand_is_a_fix_only_if_completed_with_an_assignee(double, tracker, reason, told):
    alone, assigned = double.file("One"), double.file("Two")
    double.assign(assigned, "ann")
    double.close(alone, reason)
    double.close(assigned, reason)
    assert (tell(tracker, alone), tell(tracker, assigned)) == (["other"], ["to ann", told])


@pytest.mark.parametrize("how", ["field", "event", "comment"])
def test_duplicate_links(double, tracker, how):
    original, copy, foreign = double.file("One"), double.file("Two"), double.file("Three")
    double.assign(copy, "ann")
    double.mark_duplicate(copy, original, how)
    double.mark_duplicate(foreign, original, how, repository="acme/vault")
    assert tell(tracker, copy) == ["to ann", f"duplicate {original}"]
    assert tell(tracker, foreign) == ["duplicate"]


def test_things_done_in_one_second_stay_in_order(double, tracker):
    double.clock = lambda: 1000
    original, id = double.file("One"), double.file("Two")
    double.mark_duplicate(id, original, "comment")
    double.reopen(id)
    assert read(tracker, id).is_open
    double.fix(id, "ann")
    assert tell(tracker, id) == [f"duplicate {original}", "reopened", "fixed ann"]


def test_a_later_mark_revises_the_resolution_and_can_be_taken_back(double, tracker):
    original, id = double.file("One"), double.file("Two")
    double.close(id)
    shift_clock(double, DAY)
    double.mark(id, original)
    double.fix(original, "ann")
    shift_clock(double, 2 * DAY)
    double.mark(id, original, marked=False)
    assert tell(tracker, id) == ["other", f"duplicate {original}", "other"]
    assert tell(tracker, original) == ["fixed ann"]


@pytest.mark.parametrize(
    ("author", "text", "closer", "delay", "told"),
    [
        ("maintainer", "dup of #77", "maintainer", 600, "duplicate 77"),
        ("maintainer", "dup of #77", "maintainer", DAY, "other"),
        ("rita", "dup of #77", "rita", 0, "duplicate 77"),
        ("passerby", "dup of #77", "maintainer", 0, "other"),
        ("maintainer", f"dup of #77\n{OURS}", "maintainer", 0, "other"),
        ("maintainer", "dup of #1", "maintainer", 0, "other"),
    ],
)
def test_a_claim_needs_standing_and_a_close_nearby(double, tracker, author, text, closer, delay, told):
    id = double.file("One")
    double.disable("passerby")
    double.comment(id, text, author)
    shift_clock(double, delay)
    double.close(id, "completed", closer)
    assert tell(tracker, id) == [told]


def test_a_claim_is_found_under_many_later_comments(double, tracker):
    id = double.file("Popular")
    double.mark_duplicate(id, 77, "comment")
    for _ in range(120):
        double.comment(id, "Me too", "passerby")
    assert tell(tracker, id) == ["duplicate 77"]


def test_the_close_is_found_at_the_end_of_a_long_timeline(double, tracker):
    id = double.file("Busy")
    for turn in range(250):
        double.label(id, "waiting", present=turn % 2 == 0)
    double.fix(id, "ann")
    assert tell(tracker, id) == ["fixed ann"]


def test_an_older_server_is_asked_only_for_what_it_has(double, tracker):
    double.lacking_fields = ("duplicateOf", "closedByPullRequestsReferences", "IssueType")
    id = double.file("One")
    double.mark_duplicate(id, 77, "event")
    assert tell(tracker, id) == tell(tracker, id) == ["duplicate 77"]
    assert sum(path.startswith("/graphql") for _, path in double.requests) == 3


def test_without_a_token_rest_alone_is_read(double):
    kept, gone = double.file("One"), double.file("Two")
    double.assign(kept, "ann")
    double.fix(kept, "ann")
    double.hide(gone)
    tracker = connect(double, token=None)
    assert tell(tracker, kept) == ["to ann", "fixed"]
    assert tracker.visible([kept, gone]) == {kept}


def test_an_unreadable_issue_is_not_passed_off_as_hidden(double, tracker):
    id = double.file("One")
    double.failing_issues.add(id)
    with pytest.raises(Unavailable):
        tracker.fetch([id])
    assert tracker.visible([id]) == {id}


def test_a_real_history_comes_back_as_it_was_loaded(double, tracker):
    rows = history("golang", 600)
    double.load(rows)
    records = index_records(tracker.scan(None))
    assert set(records) == {row["id"] for row in rows}
    for row in rows:
        record = records[row["id"]]
        report, logins = record.report, {None: None} | {person.key: person.login for person in record.people}
        assignees = [report.assignee, *(change.assignee for change in record.changes if isinstance(change, Assigned))]
        ends = [
            (c.at, c.resolution, logins[c.fixer], c.duplicate_of) for c in record.changes if isinstance(c, Resolved)
        ]
        end = (seconds(row["closed_at"]), row["resolution"], row["fixer"], row["duplicate_of"])
        assert (report.title, report.body, report.created_at) == (row["title"], row["body"], seconds(row["created_at"]))
        assert (logins[report.reporter], logins[assignees[-1]]) == (row["reporter"], row["assignee"])
        assert ends == ([end] if row["resolution"] else [])
        said = [(c.at, logins[c.by], c.text) for c in record.changes if isinstance(c, Commented)]
        assert said == [(seconds(c["at"]), c["author"], c["body"]) for c in row["comments"]]
