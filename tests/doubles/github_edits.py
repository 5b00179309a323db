"""The double's edits, as the caller asks for them, with GitHub's refusals and silent drops."""

from tests.doubles.github_state import FieldError

ARCHIVED = "Repository was archived so is read-only."
NO_PERMISSION = "Resource not accessible by personal access token"


def assign(double, issue, logins, alone):
    """An account without the role, or a person who cannot be assigned, changes nothing and is not told."""
    people = [account for login in logins if (account := double.find_assignable(login))]
    if not double.may_edit or double.drops_edits or not people:
        return
    at = double._after_filing(issue)
    for account in [account for account in issue.assignees if alone and account not in people]:
        double._unassign(issue, account, at, double.caller)
    for account in [account for account in people if account not in issue.assignees]:
        double._assign(issue, account.login, at, double.caller)
    double.edits.append(("assign", issue.number, people[0].login))


def build_mutations(double, build_issue):
    """A node's id is a letter or two for its kind, then its number or name."""

    def find(id, prefix, known):
        name = id.removeprefix(prefix)
        if name not in known:
            raise FieldError("NOT_FOUND", f"Could not resolve to a node with the global id of '{id}'")
        return name

    def find_issue(id):
        numbers = {str(number) for number, issue in double.issues.items() if not issue.gone and not issue.is_pull}
        return double.issues[int(find(id, "I_", numbers))]

    def mutation(name, target, payload, change):
        def run(input):
            issue = find_issue(input[target])
            if double.archived or not double.may_comment:
                raise FieldError("FORBIDDEN", ARCHIVED if double.archived else NO_PERMISSION)
            if not double.may_edit:
                raise FieldError(
                    "FORBIDDEN", f"{double.caller} does not have the correct permissions to execute `{name}`"
                )
            if not double.drops_edits:
                change(issue, input)
            return {"__typename": f"{name}Payload", payload: build_issue(double, issue)}

        return run

    def close(issue, input):
        if "duplicateIssueId" in input:
            close_as_duplicate(issue, find_issue(input["duplicateIssueId"]))
        elif issue.closed_at is None:
            double.close(issue.number, input["stateReason"].lower(), double.caller)
            double.edits.append(("close", issue.number, issue.reason))

    def close_as_duplicate(issue, original):
        if issue.closed_at is None:
            double._close_as_duplicate(
                issue, original.number, "field", double.repository, double._now(issue), double.caller
            )
            double.edits.append(("duplicate", issue.number, original.number))

    def label(issue, input):
        [name] = [find(id, "LA_", double.list_labels()) for id in input["labelIds"]]
        if name not in issue.labels:
            double.label(issue.number, name, login=double.caller)
            double.edits.append(("label", issue.number, name))

    def unlabel(issue, input):
        [name] = [find(id, "LA_", double.list_labels()) for id in input["labelIds"]]
        if name in issue.labels:
            double.label(issue.number, name, False, double.caller)
            double.edits.append(("unlabel", issue.number, name))

    def set_type(issue, input):
        if input["issueTypeId"] is None:
            double.edits.append(("unlabel", issue.number, f"type:{issue.type}"))
            double.set_type(issue.number, None, double.caller)
            return
        name = find(input["issueTypeId"], "IT_", double.issue_types)
        if not double.issue_types[name]:
            raise FieldError("UNPROCESSABLE", "The issue type is not enabled.")
        double.set_type(issue.number, name, double.caller)
        double.edits.append(("label", issue.number, f"type:{name}"))

    return {
        "closeIssue": mutation("CloseIssue", "issueId", "issue", close),
        "addLabelsToLabelable": mutation("AddLabelsToLabelable", "labelableId", "labelable", label),
        "removeLabelsFromLabelable": mutation("RemoveLabelsFromLabelable", "labelableId", "labelable", unlabel),
        "updateIssueIssueType": mutation("UpdateIssueIssueType", "issueId", "issue", set_type),
    }
