"""The double's GraphQL: its state as an object graph, and a small executor that needs no schema.

An object is a dictionary with a `__typename`. A field is a value, or a function of the field's arguments.
"""

import re

from graphql import FieldNode, FragmentDefinitionNode, FragmentSpreadNode, parse, value_from_ast_untyped

from tests.doubles.github_edits import build_mutations
from tests.doubles.github_state import Comment, FieldError, stamp

INTERFACES = {"Actor": {"User", "Bot"}}
WENT_WRONG = "Something went wrong while executing your query."


class QueryError(Exception):
    """The whole query fails with this HTTP status, and the reply names no issue."""

    def __init__(self, status):
        super().__init__(WENT_WRONG)
        self.status = status


def execute(root, query, variables):
    definitions = parse(query, no_location=True).definitions
    fragments = {node.name.value: node for node in definitions if isinstance(node, FragmentDefinitionNode)}
    errors, plans = [], {}

    def collect(selections, type):
        for node in selections.selections:
            if isinstance(node, FieldNode):
                arguments = {a.name.value: value_from_ast_untyped(a.value, variables) for a in node.arguments or ()}
                yield (node.alias or node.name).value, node.name.value, arguments, node.selection_set
                continue
            fragment = fragments[node.name.value] if isinstance(node, FragmentSpreadNode) else node
            condition = fragment.type_condition.name.value
            if type in INTERFACES.get(condition, {condition}):
                yield from collect(fragment.selection_set, type)

    def complete(value, selections, path):
        if isinstance(value, FieldError):
            errors.append({"type": value.type, "path": path, "message": str(value)})
            return None
        if value is None or selections is None:
            return value
        if isinstance(value, list):
            return [complete(item, selections, [*path, index]) for index, item in enumerate(value)]
        plan = (id(selections), value["__typename"])
        if plan not in plans:
            plans[plan] = list(collect(selections, value["__typename"]))
        result = {}
        for key, name, arguments, inner in plans[plan]:
            try:
                field = value[name](**arguments) if callable(value[name]) else value[name]
            except FieldError as error:
                field = error
            result[key] = complete(field, inner, [*path, key])
        return result

    data = complete(root, definitions[0].selection_set, [])
    return {"data": data, "errors": errors} if errors else {"data": data}


def answer(double, query, variables):
    if lacking := [name for name in double.lacking_fields if name.lower() in query.lower()]:
        invalid = {"path": ["query", "repository"], "extensions": {"code": "undefinedField"}}
        return {"errors": [{"message": f"Field '{name}' doesn't exist on type 'Issue'", **invalid} for name in lacking]}
    if "timelineItems" in query and query.count("issue(number") > double.largest_query:
        raise QueryError(502)
    return execute(build_root(double), query, variables)


def build_root(double):
    def viewer():
        if not double.names_viewer:
            raise FieldError("FORBIDDEN", "Resource not accessible by integration")
        return {"__typename": "User", "login": double.caller}

    def repository(owner, name):
        if not double.reachable or f"{owner}/{name}".lower() != double.repository.lower():
            raise FieldError("NOT_FOUND", f"Could not resolve to a Repository with the name '{owner}/{name}'.")
        fields = {"nameWithOwner": double.repository, "issue": issue, "label": label, "issueTypes": issue_types}
        return {"__typename": "Repository", "pullRequest": pull_request, **fields}

    def label(name):
        return next((build_label(each) for each in double.list_labels() if each.lower() == name.lower()), None)

    def issue_types(**window):
        types = list(double.issue_types.items())
        return connect("IssueTypeConnection", types, lambda type: build_type(*type), **window) if types else None

    def pull_request(number):
        found = double.issues.get(number)
        if found is None or found.gone or not found.is_pull:
            raise FieldError("NOT_FOUND", f"Could not resolve to a PullRequest with the number of {number}.")
        return {
            "__typename": "PullRequest",
            "mergeCommit": found.commit and {"__typename": "Commit", "oid": found.commit},
        }

    def issue(number):
        found = double.issues.get(number)
        if number in double.failing_issues:
            raise FieldError("INTERNAL", WENT_WRONG)
        if found is None or found.gone or found.is_pull:
            raise FieldError("NOT_FOUND", f"Could not resolve to an Issue with the number of {number}.")
        return build_issue(double, found)

    return {"__typename": "Query", "viewer": viewer, "repository": repository, **build_mutations(double, build_issue)}


def build_issue(double, issue):
    def timeline(itemTypes, **window):
        events = [event for event in issue.events if re.sub(r"\B([A-Z])", r"_\1", event.type).upper() in itemTypes]
        items = sorted([*(issue.comments if "ISSUE_COMMENT" in itemTypes else ()), *events], key=lambda item: item.at)
        if issue.number in double.fatal_issues:
            raise QueryError(double.fatal_issues[issue.number])
        return connect("IssueTimelineItemsConnection", list(enumerate(items)), build_or_fail, **window)

    def build_or_fail(entry):
        index, node = entry[0], build_item(entry[1])
        errors = {
            field: FieldError(type, WENT_WRONG)
            for (*place, field), type in double.timeline_errors.items()
            if place == [issue.number, index]
        }
        return errors.get(None) or node | errors

    def linked_pulls(includeClosedPrs=False, **window):
        pulls = [pull for pull in issue.linked_pulls if includeClosedPrs or pull[1] is None]
        return connect("PullRequestConnection", pulls, lambda pull: build_pull(*pull), **window)

    return {
        **build_address((double.repository, issue.number)),
        "stateReason": issue.reason and issue.reason.upper(),
        "duplicateOf": build_address(issue.duplicate_of),
        "lastEditedAt": stamp(issue.edited_at),
        "editor": build_account(issue.editor),
        "issueType": build_type(issue.type),
        "labels": lambda **window: connect("LabelConnection", issue.labels, build_label, **window),
        "timelineItems": timeline,
        "closedByPullRequestsReferences": linked_pulls,
    }


def connect(type, items, build, first=None, after=None):
    if not 1 <= (first or 0) <= 100:
        raise FieldError("EXCESSIVE_PAGINATION", "A connection needs a `first` or `last` of at most 100.")
    start = int(after or 0)
    end = start + first
    info = {"__typename": "PageInfo", "hasNextPage": end < len(items), "endCursor": str(end) if items else None}
    return {"__typename": type, "pageInfo": info, "nodes": [build(item) for item in items[start:end]]}


def build_address(address):
    if address is None:
        return None
    repository = {"__typename": "Repository", "nameWithOwner": address[0]}
    return {"__typename": "Issue", "number": address[1], "repository": repository}


def build_account(account):
    if account is None:
        return None
    type = "Bot" if account.is_bot else "User"
    return {"__typename": type, "login": account.login.removesuffix("[bot]"), "databaseId": account.id, "name": None}


def build_item(item):
    return build_comment(item) if isinstance(item, Comment) else build_event(item)


def build_type(name, enabled=True):
    return name and {"__typename": "IssueType", "id": f"IT_{name}", "name": name, "isEnabled": enabled}


def build_label(name):
    return {"__typename": "Label", "id": f"LA_{name}", "name": name}


def build_comment(comment):
    return {
        "__typename": "IssueComment",
        "body": comment.body,
        "minimizedReason": comment.minimized,
        "createdAt": stamp(comment.at),
        "authorAssociation": comment.association,
        "author": build_account(comment.author),
    }


def build_pull(author, merged_at):
    merging = {"merged": merged_at is not None, "mergedAt": stamp(merged_at)}
    return {"__typename": "PullRequest", "author": build_account(author), **merging}


def build_event(event):
    details = event.details
    closer = None
    if "commit" in details:
        closer = {
            "__typename": "Commit",
            "author": {"__typename": "GitActor", "user": build_account(details["commit"])},
        }
    if "pull" in details:
        closer = build_pull(details["pull"], event.at)
    return {
        "__typename": event.type,
        "createdAt": stamp(event.at),
        "actor": build_account(event.actor),
        "assignee": build_account(details.get("assignee")),
        "label": {"__typename": "Label", "name": details.get("label")},
        "previousTitle": details.get("title"),
        "currentTitle": details.get("new_title"),
        "issueType": build_type(details.get("issue_type")),
        "prevIssueType": build_type(details.get("previous_type")),
        "canonical": build_address(details.get("canonical")),
        "stateReason": details.get("reason", "").upper() or None,
        "closer": closer,
    }
