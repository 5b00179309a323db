from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from models.domain.events import Assigned, Filed, Hidden, Reopened, Resolved
from models.domain.reports import DAY, Report
from models.metrics.outcomes import Truth, judge
from models.state.groups import Groups
from models.state.ledger import Ledger
from models.tasks.registry import TASKS


def truth(task, ledger, id):
    return TASKS[task].build_judge(ledger).truth(id)


def ledger_after(*events):
    ledger = Ledger()
    for event in events:
        ledger.observe(event)
    return ledger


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
    assert truth("assignees", ledger_after(filed(1), Resolved(2, 1, "fixed", "fay")), 1) == Truth(("fay",))
    both = ledger_after(filed(1), Assigned(1, 1, "ann"), Resolved(2, 1, "fixed", "fay"))
    assert truth("assignees", both, 1) == Truth(("ann",))
    both.observe(Reopened(3, 1))
    assert truth("assignees", both, 1) == Truth(("ann",), provisional=True)


def test_a_report_filed_with_its_assignee_is_no_case():
    assert truth("assignees", ledger_after(filed(1, assignee="ann"), Resolved(2, 1, "fixed")), 1) is None


def test_only_the_later_report_of_a_pair_is_a_case_whichever_way_the_link_runs():
    ledger = ledger_after(filed("b"), filed("a", at=1), Resolved(2, "b", "duplicate", duplicate_of="a"))
    assert truth("duplicates", ledger, "a") == Truth({"a", "b"})
    assert truth("duplicates", ledger, "b") == Truth(())
    ledger.observe(Hidden(3, "b"))
    assert truth("duplicates", ledger, "a") is None


def test_an_unmarked_report_is_no_duplicate_after_thirty_days():
    assert truth("duplicates", ledger_after(filed(1), filed(2, at=29 * DAY)), 1) is None
    assert truth("duplicates", ledger_after(filed(1), filed(2, at=30 * DAY)), 1) == Truth(())


def test_reciprocal_rank_stops_at_ten():
    assert judge(Truth((3,)), range(20), picks=(0, 1)).reciprocal_rank == 1 / 4
    assert judge(Truth((3,)), range(20), picks=(0, 1)).right is False
    assert judge(Truth((10,)), range(20), picks=()).reciprocal_rank == 0


def test_a_report_that_arrives_late_is_not_earlier_than_those_filed_before_it():
    ledger = ledger_after(filed(1, at=1), filed(3, at=3))
    assert ledger.earlier(Report(2, 2, "late")).tolist() == [True, False]
