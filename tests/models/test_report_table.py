from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from models.domain.events import Assigned, Commented, Filed, Hidden, Reopened, Resolved
from models.domain.reports import DAY, Report
from models.metrics.outcomes import Truth, reciprocal_rank
from models.state.groups import Groups
from models.state.report_table import ReportTable
from models.tasks.registry import TASKS


def truth(task, table, id):
    return TASKS[task].build_judge(table).truth(id)


def table_after(*events):
    table = ReportTable()
    for event in events:
        table.observe(event)
    return table


def filed(id, at=0, **fields):
    return Filed(at, id, Report(id, at, "title", **fields))


@given(st.lists(st.tuples(st.integers(0, 7), st.none() | st.integers(0, 7))))
def test_groups_are_the_components_of_the_links_that_stand(links):
    groups = Groups()
    for id, original in links:
        groups.link(id, original)
    standing = {id: original for id, original in dict(links).items() if original is not None}
    graph = coo_array(([1] * len(standing), (list(standing), list(standing.values()))), (8, 8))
    _, labels = connected_components(graph, directed=False)
    for id in range(8):
        assert groups.of(id) == {other for other in range(8) if labels[other] == labels[id]}


def test_the_owner_is_the_assignee_else_the_fixer():
    assert truth("assignees", table_after(filed(1), Resolved(2, 1, "fixed", "fay")), 1) == Truth(("fay",))
    both = table_after(filed(1), Assigned(1, 1, "ann"), Resolved(2, 1, "fixed", "fay"))
    assert truth("assignees", both, 1) == Truth(("ann",))
    both.observe(Reopened(3, 1))
    assert truth("assignees", both, 1) == Truth(("ann",), provisional=True)


def test_a_report_filed_with_its_assignee_is_no_case():
    assert truth("assignees", table_after(filed(1, assignee="ann"), Resolved(2, 1, "fixed")), 1) is None


def test_only_the_later_report_of_a_pair_is_a_case_whichever_way_the_link_runs():
    table = table_after(filed("b"), filed("a", at=1), Resolved(2, "b", "duplicate", duplicate_of="a"))
    assert truth("duplicates", table, "a") == Truth({"a", "b"})
    assert truth("duplicates", table, "b") == Truth(())
    table.observe(Hidden(3, "b"))
    assert truth("duplicates", table, "a") is None


def test_an_unmarked_report_is_no_duplicate_after_thirty_days():
    assert truth("duplicates", table_after(filed(1), filed(2, at=29 * DAY)), 1) is None
    assert truth("duplicates", table_after(filed(1), filed(2, at=30 * DAY)), 1) == Truth(())


def test_reciprocal_rank_stops_at_ten():
    assert reciprocal_rank(range(20), (3,)) == 1 / 4
    assert reciprocal_rank(range(20), (10,)) == 0


def test_a_report_is_taken_up_by_whoever_gets_it_and_failing_that_by_whoever_answers():
    table = table_after(filed(1, reporter="rita"), Commented(1, 1, "bob"), Commented(2, 1, "rita"))
    table.observe(Commented(61 * DAY, 1, "lena"))
    judge, everyone = TASKS["assignees"].build_judge(table), ("rita", "bob", "lena", "ann", "fay")
    assert [person for person in everyone if judge.confirms(1, person)] == ["bob"]
    table.observe(Assigned(62 * DAY, 1, "ann"))
    table.observe(Resolved(63 * DAY, 1, "fixed", "fay"))
    assert [person for person in everyone if judge.confirms(1, person)] == ["ann", "fay"]


def test_a_link_in_a_comment_confirms_a_match_unless_the_report_cited_it():
    citing = Filed(2, 4, Report(4, 2, "title", "Like bug 1"))
    table = table_after(filed(1), filed(2, at=1), filed(3, at=1), citing)
    for id, by in ((2, "bob"), (3, None), (4, "bob")):
        table.observe(Commented(3, id, by, links=(1,)))
    judge = TASKS["duplicates"].build_judge(table)
    assert [judge.confirms(id, 1) for id in (2, 3, 4)] == [True, False, False]


def test_closing_many_old_reports_in_a_sitting_is_a_mass_edit():
    table = table_after(*(filed(id) for id in range(60)))
    for id in range(30):
        table.observe(Resolved((100 + id) * DAY, id, "fixed", "fay", by="fay"))
    for id in range(30, 60):
        table.observe(Resolved(200 * DAY + id, id, "fixed", "sam", by="sam"))
    assert table.mass_edited.values.tolist() == [False] * 30 + [True] * 30


def test_a_report_that_arrives_late_is_not_earlier_than_those_filed_before_it():
    table = table_after(filed(1, at=1), filed(3, at=3))
    assert table.filed_before(Report(2, 2, "late")).tolist() == [True, False]
