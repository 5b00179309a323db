"""The double's state as REST objects, each with every field that the published description requires."""

from urllib.parse import quote

from tests.doubles.github_state import stamp

FOUNDED = "2008-01-01T00:00:00Z"


def link(base, names):
    return {f"{name}_url": f"{base}/{name}" for name in names.split()}


def write_account(double, account):
    if account is None:
        return None
    url = f"{double.api}/users/{account.login}"
    return {
        "login": account.login,
        "id": account.id,
        "node_id": f"U_{account.id}",
        "type": "Bot" if account.is_bot else "User",
        "site_admin": False,
        "gravatar_id": "",
        "url": url,
        **link(url, "avatar html events followers following gists organizations received_events repos starred"),
        **link(url, "subscriptions"),
    }


def write_profile(double, account):
    return {
        **write_account(double, account),
        **dict.fromkeys(["bio", "blog", "company", "email", "hireable", "location", "name"]),
        **dict.fromkeys(["followers", "following", "public_gists", "public_repos"], 0),
        **dict.fromkeys(["created_at", "updated_at"], FOUNDED),
    }


def write_repository(double):
    owner, name = double.repository.split("/")
    url = f"{double.api}/repos/{double.repository}"
    is_person = not double.caller.endswith("[bot]")
    counts = "forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count"
    return {
        "id": 1,
        "node_id": "R_1",
        "name": name,
        "full_name": double.repository,
        "owner": write_account(double, double.account(owner)),
        "private": double.private,
        "archived": double.archived,
        "has_issues": double.has_issues,
        "permissions": {"admin": False, "push": False, "triage": is_person and double.may_edit, "pull": is_person},
        "default_branch": "main",
        "url": url,
        "html_url": f"{double.url}/{double.repository}",
        **link(url, "archive assignees blobs branches collaborators comments commits compare contents contributors"),
        **link(url, "deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issues"),
        **link(url, "issue_events keys labels languages merges milestones notifications pulls releases stargazers"),
        **link(url, "statuses subscribers subscription tags teams trees clone git ssh svn"),
        **dict.fromkeys(["description", "homepage", "language", "license", "mirror_url"]),
        **dict.fromkeys(["fork", "disabled", "has_projects", "has_wiki", "has_pages", "has_discussions"], False),
        **dict.fromkeys([*counts.split(), "network_count", "subscribers_count"], 0),
        **dict.fromkeys(["created_at", "updated_at", "pushed_at"], FOUNDED),
    }


def write_issue(double, issue, repository):
    home = f"{double.api}/repos/{repository}"
    url = f"{home}/issues/{issue.number}"
    page = f"{double.url}/{repository}/{'pull' if issue.is_pull else 'issues'}/{issue.number}"
    assignees = [write_account(double, account) for account in issue.assignees]
    pull = {"url": url, "html_url": page, "merged_at": stamp(issue.merged_at), **link(page, "diff patch")}
    return {
        "id": 1_000_000 + issue.number,
        "node_id": f"I_{issue.number}",
        "number": issue.number,
        "title": issue.title,
        "body": issue.body or None,
        "user": write_account(double, issue.author),
        "author_association": double.association(issue.author and issue.author.login),
        "labels": [{"name": name} for name in issue.labels],
        "assignee": assignees[0] if assignees else None,
        "assignees": assignees,
        "milestone": None,
        "state": "open" if issue.closed_at is None else "closed",
        "state_reason": issue.reason,
        "locked": issue.locked,
        "comments": len(issue.comments),
        "created_at": stamp(issue.created_at),
        "updated_at": stamp(issue.updated_at),
        "closed_at": stamp(issue.closed_at),
        "url": url,
        "html_url": page,
        "repository_url": home,
        **link(url, "comments events labels"),
        "type": issue.type and {"id": 1, "node_id": "IT_1", "name": issue.type, "description": None},
        **({"pull_request": pull} if issue.is_pull else {}),
        **double.overrides.get(issue.number, {}),
    }


def write_label(double, name):
    url = f"{double.api}/repos/{double.repository}/labels/{quote(name, errors='replace')}"
    return {
        "id": 1,
        "node_id": f"LA_{name}",
        "url": url,
        "name": name,
        **dict.fromkeys(["description", "archived_by"]),
        "archived_at": FOUNDED if name in double.archived_labels else None,
        "color": "ededed",
        "default": False,
    }


def write_comment(double, issue, comment):
    home = f"{double.api}/repos/{double.repository}"
    url = f"{home}/issues/comments/{comment.id}"
    counts = {"total_count": comment.up + comment.down, "+1": comment.up, "-1": comment.down}
    others = dict.fromkeys(["laugh", "confused", "heart", "hooray", "eyes", "rocket"], 0)
    return {
        "id": comment.id,
        "node_id": f"IC_{comment.id}",
        "body": comment.body,
        "user": write_account(double, comment.author),
        "author_association": comment.association,
        "created_at": stamp(comment.at),
        "updated_at": stamp(comment.at),
        "url": url,
        "html_url": f"{double.url}/{double.repository}/issues/{issue.number}#issuecomment-{comment.id}",
        "issue_url": f"{home}/issues/{issue.number}",
        "reactions": {"url": f"{url}/reactions", **counts, **others},
    }


def write_installation(double):
    return {
        "id": 77,
        "app_id": double.app_id,
        "app_slug": double.login.removesuffix("[bot]"),
        "target_id": 1,
        "target_type": "Organization",
        "repository_selection": "selected",
        "permissions": {"issues": "write" if double.may_comment and double.may_edit else "read", "metadata": "read"},
        "events": [],
        **link(f"{double.api}/app/installations/77", "access_tokens html repositories"),
        **dict.fromkeys(["account", "single_file_name", "suspended_by", "suspended_at"]),
        **dict.fromkeys(["created_at", "updated_at"], FOUNDED),
    }
