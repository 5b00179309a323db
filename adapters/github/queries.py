"""These GraphQL queries supply what REST lacks. Issue N is asked for under the alias `iN`."""

import re
from collections.abc import Collection, Iterable

VIEWER = "query { viewer { login } }"
REPOSITORY = "query($owner: String!, $name: String!) { repository(owner: $owner, name: $name) { nameWithOwner } }"
LABEL = """query($owner: String!, $name: String!, $label: String!) {
  repository(owner: $owner, name: $name) { label(name: $label) { id name } }
}"""
ISSUE_TYPES = """query($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) { issueTypes(first: 100) { nodes { id name isEnabled } } }
}"""

ADD_LABEL = """mutation($issue: ID!, $value: ID!) {
  edit: addLabelsToLabelable(input: {labelableId: $issue, labelIds: [$value]}) {
    issue: labelable { labels(first: 100) { nodes { name } } }
  }
}"""
REMOVE_LABEL = """mutation($issue: ID!, $value: ID!) {
  edit: removeLabelsFromLabelable(input: {labelableId: $issue, labelIds: [$value]}) {
    issue: labelable { labels(first: 100) { nodes { name } } }
  }
}"""
SET_TYPE = """mutation($issue: ID!, $value: ID) {
  edit: updateIssueIssueType(input: {issueId: $issue, issueTypeId: $value}) { issue { issueType { name } } }
}"""
CLOSE = """mutation($issue: ID!, $value: IssueClosedStateReason!) {
  edit: closeIssue(input: {issueId: $issue, stateReason: $value}) { issue { stateReason } }
}"""
CLOSE_AS_DUPLICATE = """mutation($issue: ID!, $value: ID!) {
  edit: closeIssue(input: {issueId: $issue, stateReason: DUPLICATE, duplicateIssueId: $value}) {
    issue { duplicateOf { number } }
  }
}"""

_ACCOUNT = """fragment Account on Actor {
  __typename login ... on User { databaseId name } ... on Mannequin { databaseId }
}"""
_ADDRESS = "number repository { nameWithOwner }"
_LAST_EDIT = "lastEditedAt editor { ...Account }"
_ACT = "createdAt actor { ...Account }"
_EVENTS = {
    "IssueComment": "createdAt author { ...Account } authorAssociation body minimizedReason",
    "AssignedEvent": f"{_ACT} assignee {{ ...Account }}",
    "UnassignedEvent": f"{_ACT} assignee {{ ...Account }}",
    "LabeledEvent": f"{_ACT} label {{ name }}",
    "UnlabeledEvent": f"{_ACT} label {{ name }}",
    "RenamedTitleEvent": f"{_ACT} previousTitle currentTitle",
    "ReopenedEvent": _ACT,
    "MarkedAsDuplicateEvent": f"{_ACT} canonical {{ ... on Issue {{ {_ADDRESS} }} }}",
    "UnmarkedAsDuplicateEvent": f"{_ACT} canonical {{ ... on Issue {{ {_ADDRESS} }} }}",
    "ClosedEvent": f"""{_ACT} stateReason closer {{
      __typename
      ... on Commit {{ author {{ user {{ ...Account }} }} }}
      ... on PullRequest {{ author {{ ...Account }} }}
    }}""",
}
_TYPE_EVENTS = {
    "IssueTypeAddedEvent": f"{_ACT} issueType {{ name }}",
    "IssueTypeChangedEvent": f"{_ACT} issueType {{ name }} prevIssueType {{ name }}",
    "IssueTypeRemovedEvent": f"{_ACT} issueType {{ name }}",
}
_FIELDS = {
    "duplicateOf": f"duplicateOf {{ {_ADDRESS} }}",
    "closedByPullRequestsReferences": (
        "closedByPullRequestsReferences(first: 5, includeClosedPrs: true)"
        " { nodes { merged mergedAt author { ...Account } } }"
    ),
}
OPTIONAL = (*_FIELDS, "IssueType")
"""Older Enterprise servers lack these, and name them in their complaint."""


def write_history_query(numbers: Iterable[int], optional: Collection[str] = OPTIONAL) -> str:
    """Ask for the first events and comments: at most 105 nodes in two connections, so 50 issues cost one point."""
    fields = " ".join(field for name, field in _FIELDS.items() if name in optional)
    history = f"fragment History on Issue {{ {_ADDRESS} {_LAST_EDIT} {fields} {_select_timeline(optional)} }}"
    return "\n".join([_select_issues(numbers, "...History"), history, _ACCOUNT])


def write_timeline_query(number: int, optional: Collection[str] = OPTIONAL) -> str:
    return f"""query($owner: String!, $name: String!, $after: String!) {{
      repository(owner: $owner, name: $name) {{
        i{number}: issue(number: {number}) {{ {_select_timeline(optional, "after: $after, ")} }}
      }}
    }}
    {_ACCOUNT}"""


def write_presence_query(numbers: Iterable[int]) -> str:
    return _select_issues(numbers, _ADDRESS)


def write_commit_query(numbers: Iterable[str]) -> str:
    """This asks for no connection, so a page of pull requests costs the minimum of one point."""
    pulls = "\n".join(f"p{number}: pullRequest(number: {number}) {{ mergeCommit {{ oid }} }}" for number in numbers)
    return _select_from_repository(pulls)


def _select_timeline(optional: Collection[str], after: str = "") -> str:
    events = _EVENTS | (_TYPE_EVENTS if "IssueType" in optional else {})
    types = ", ".join(re.sub(r"\B(?=[A-Z])", "_", name).upper() for name in events)
    nodes = "\n".join(f"... on {name} {{ {fields} }}" for name, fields in events.items())
    return f"""timelineItems(first: 100, {after}itemTypes: [{types}]) {{
      pageInfo {{ hasNextPage endCursor }} nodes {{ __typename {nodes} }}
    }}"""


def _select_issues(numbers: Iterable[int], fields: str) -> str:
    issues = "\n".join(f"i{number}: issue(number: {number}) {{ {fields} }}" for number in numbers)
    return _select_from_repository(issues)


def _select_from_repository(fields: str) -> str:
    return f"query($owner: String!, $name: String!) {{ repository(owner: $owner, name: $name) {{\n{fields}\n}} }}"
