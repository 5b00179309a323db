"""The GraphQL that supplies what REST issues lack. Issue N is asked for under the alias `iN`."""

from collections.abc import Iterable

VIEWER = "query { viewer { login } }"

_ACCOUNT = "fragment Account on Actor { __typename login ... on User { databaseId name } }"
_ADDRESS = "number repository { nameWithOwner }"
_EVENTS = f"""fragment Events on IssueTimelineItemsConnection {{
  pageInfo {{ hasNextPage endCursor }}
  nodes {{
    __typename
    ... on AssignedEvent {{ createdAt actor {{ __typename login }} assignee {{ ...Account }} }}
    ... on UnassignedEvent {{ createdAt assignee {{ ...Account }} }}
    ... on LabeledEvent {{ createdAt actor {{ __typename login }} label {{ name }} }}
    ... on UnlabeledEvent {{ createdAt label {{ name }} }}
    ... on RenamedTitleEvent {{ createdAt previousTitle }}
    ... on ReopenedEvent {{ createdAt }}
    ... on MarkedAsDuplicateEvent {{ createdAt canonical {{ ... on Issue {{ {_ADDRESS} }} }} }}
    ... on UnmarkedAsDuplicateEvent {{ createdAt canonical {{ ... on Issue {{ {_ADDRESS} }} }} }}
    ... on ClosedEvent {{
      createdAt stateReason actor {{ __typename login }}
      closer {{
        __typename
        ... on Commit {{ author {{ user {{ ...Account }} }} }}
        ... on PullRequest {{ author {{ ...Account }} }}
      }}
    }}
  }}
}}"""
_EVENT_TYPES = (
    "itemTypes: [ASSIGNED_EVENT, UNASSIGNED_EVENT, LABELED_EVENT, UNLABELED_EVENT, RENAMED_TITLE_EVENT,"
    " CLOSED_EVENT, REOPENED_EVENT, MARKED_AS_DUPLICATE_EVENT, UNMARKED_AS_DUPLICATE_EVENT]"
)

OPTIONAL_FIELDS = {
    "duplicateOf": f"duplicateOf {{ {_ADDRESS} }}",
    "closedByPullRequestsReferences": (
        "closedByPullRequestsReferences(first: 5, includeClosedPrs: true)"
        " { nodes { merged mergedAt author { ...Account } } }"
    ),
}
"""Older Enterprise servers lack these."""

MORE_EVENTS = f"""query($owner: String!, $name: String!, $number: Int!, $after: String!) {{
  repository(owner: $owner, name: $name) {{
    issue(number: $number) {{ timelineItems(first: 100, after: $after, {_EVENT_TYPES}) {{ ...Events }} }}
  }}
}}
{_EVENTS}
{_ACCOUNT}"""


def write_history_query(numbers: Iterable[int], optional: Iterable[str] = OPTIONAL_FIELDS) -> str:
    """Each issue's first events and last comments: at most 55 nodes in three connections."""
    history = f"""fragment History on Issue {{
      {_ADDRESS}
      {" ".join(OPTIONAL_FIELDS[name] for name in optional)}
      comments(last: 10) {{ nodes {{ body createdAt authorAssociation author {{ __typename login }} }} }}
      timelineItems(first: 40, {_EVENT_TYPES}) {{ ...Events }}
    }}"""
    return "\n".join([_select_issues(numbers, "...History"), history, _EVENTS, _ACCOUNT])


def write_presence_query(numbers: Iterable[int]) -> str:
    return _select_issues(numbers, _ADDRESS)


def _select_issues(numbers: Iterable[int], fields: str) -> str:
    issues = "\n".join(f"i{number}: issue(number: {number}) {{ {fields} }}" for number in numbers)
    return f"query($owner: String!, $name: String!) {{ repository(owner: $owner, name: $name) {{\n{issues}\n}} }}"
