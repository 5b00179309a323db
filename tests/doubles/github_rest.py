"""The double's HTTP interface: authentication, routes, paging and refusals."""

import json
import re
import time
from urllib.parse import urlencode

import jwt
from werkzeug import Response

from tests.doubles import github_edits, github_graphql, github_uploads
from tests.doubles.github_json import (
    write_account,
    write_comment,
    write_installation,
    write_issue,
    write_label,
    write_profile,
    write_repository,
)
from tests.doubles.github_state import Account, seconds, stamp

ELSEWHERE = "elsewhere/attic"
DEEPEST_OFFSET = 1000
LONGEST_COMMENT = 65_536


def reply(data, status=200, headers=None):
    return Response(json.dumps(data), status, headers, content_type="application/json")


def refuse(status, message, headers=None):
    return reply({"message": message, "documentation_url": "about:blank"}, status, headers)


class Exchange:
    """The answering of one request."""

    def __init__(self, double, request):
        self.double, self.request = double, request
        self.credential = request.headers.get("Authorization", "").partition(" ")[2]
        double.caller = double.token_owners.get(self.credential, double.login)

    def answer(self):
        double, path = self.double, self.request.path
        if (file := github_uploads.answer(double, self.request)) is not None:
            return file
        is_graphql = path == double.prefix.removesuffix("/v3") + "/graphql"
        if not is_graphql and not path.startswith(double.prefix + "/"):
            return Response("<html>Not Found</html>", 404, content_type="text/html")
        path = path.removeprefix(double.prefix)
        if path.endswith(("/installation", "/access_tokens")):
            return self.answer_app(path)
        if self.credential and double.tokens.get(self.credential, 0) < time.time() + double.skew:
            return refuse(401, "Bad credentials")
        if not self.credential and (is_graphql or path == "/user" or self.request.method != "GET"):
            return refuse(401, "Requires authentication")
        quota = {} if double.quota is None or path == "/rate_limit" else self.spend("graphql" if is_graphql else "core")
        if quota and double.spent[quota["X-RateLimit-Resource"]] > double.quota:
            return refuse(403, "API rate limit exceeded.", quota)
        response = self.answer_graphql() if is_graphql else self.route(path)
        response.headers.update(quota)
        if double.scopes is not None:
            response.headers["X-OAuth-Scopes"] = double.scopes
        return response

    def spend(self, resource):
        """Count the request, and return the headers that tell what is left."""
        double, now = self.double, int(time.time() + self.double.skew)
        if now >= double.quota_reset:
            double.quota_reset = now + 3600
            double.spent.clear()
        double.spent[resource] += 1
        left = max(double.quota - double.spent[resource], 0)
        told = {"Limit": double.quota, "Remaining": left, "Reset": double.quota_reset, "Resource": resource}
        return {f"X-RateLimit-{name}": str(value) for name, value in told.items()}

    def route(self, path):
        double = self.double
        if path == "/user":
            if double.caller.endswith("[bot]"):
                return refuse(403, "Resource not accessible by integration")
            return reply(write_profile(double, double.account(double.caller)))
        if path == "/rate_limit":
            quota = {"limit": 5000, "used": 0, "remaining": 5000, "reset": int(time.time() + double.skew) + 3600}
            return reply({"resources": {"core": quota, "search": quota}, "rate": quota})
        if path.startswith("/users/"):
            return self.answer_account(path.removeprefix("/users/"))
        match = re.fullmatch(r"/(?:repos/([^/]+/[^/]+)|repositories/1)(/.*)?", path)
        if not match or not double.reachable or (double.private and not self.credential):
            return refuse(404, "Not Found")
        name, rest = (match[1] or double.repository).lower(), match[2] or ""
        if name in double.former_names:
            return self.redirect(f"/repositories/1{rest}")
        if name not in (double.repository.lower(), ELSEWHERE):
            return refuse(404, "Not Found")
        if not rest:
            return reply(write_repository(double))
        if rest == "/labels":
            return self.page(rest, sorted(double.list_labels()), lambda name: write_label(double, name))
        if rest == "/issues":
            return self.list_issues()
        if match := re.fullmatch(r"/issues/(\d+)(/comments|/assignees)?", rest):
            return self.answer_issue(int(match[1]), match[2] or "", moved=name == ELSEWHERE)
        if match := re.fullmatch(r"/issues/comments/(\d+)", rest):
            issue, comment = double.comments.get(int(match[1]), (None, None))
            return (
                reply(write_comment(double, issue, comment)) if issue and not issue.gone else refuse(404, "Not Found")
            )
        if match := re.fullmatch(r"/assignees(?:/([^/]+))?", rest):
            return self.answer_assignees(match[1])
        return refuse(404, "Not Found")

    def answer_app(self, path):
        double = self.double
        if double.app_key is None:
            return refuse(404, "Not Found")
        try:
            untimed = {"verify_exp": False, "verify_iat": False}
            claims = jwt.decode(self.credential, double.app_key, ["RS256"], untimed, issuer=str(double.app_id))
        except jwt.PyJWTError:
            return refuse(401, "A JSON web token could not be decoded")
        if not claims["iat"] <= time.time() + double.skew < claims["exp"]:
            return refuse(401, "The token's times are not valid")
        if path == f"/repos/{double.repository}/installation":
            return reply(write_installation(double))
        if path != "/app/installations/77/access_tokens":
            return refuse(404, "Not Found")
        token, expiry = f"ghs_installation{len(double.tokens)}", time.time() + double.skew + double.token_lifetime
        double.tokens[token] = expiry
        return reply({"token": token, "expires_at": stamp(expiry)}, 201)

    def answer_account(self, login):
        accounts = [*self.double.accounts.values(), *map(Account, self.double.outsiders)]
        found = next((account for account in accounts if account.login.lower() == login.lower()), None)
        return reply(write_profile(self.double, found)) if found else refuse(404, "Not Found")

    def answer_graphql(self):
        if self.double.graphql_reply:
            body, headers = self.double.graphql_reply
            return reply(body, headers=headers)
        body = self.request.get_json()
        try:
            return reply(github_graphql.answer(self.double, body["query"], body.get("variables") or {}))
        except github_graphql.QueryError as error:
            return reply({"errors": [{"message": str(error)}]}, error.status)

    def list_issues(self):
        args = self.request.args
        since, state = seconds(args.get("since")) or 0, args.get("state", "open")
        issues = [
            issue
            for issue in self.double.issues.values()
            if issue.updated_at >= since
            and not issue.gone
            and state in ("all", "open" if issue.closed_at is None else "closed")
        ]
        order, sign = f"{args.get('sort', 'created')}_at", 1 if args.get("direction") == "asc" else -1

        def position(issue):
            return sign * (getattr(issue, order) * 10**9 + issue.number)

        def write(issue):
            return write_issue(self.double, issue, self.double.repository)

        issues.sort(key=position)
        return self.page("/issues", issues, write, position if self.double.cursor_paging else None)

    def page(self, path, items, write, position=None):
        """With `position`, links hold a cursor, and deep pages are served only by one."""
        args = self.request.args
        size, number = min(int(args.get("per_page", 30)), 100), int(args.get("page", 1))
        start = (number - 1) * size
        if position and "after" in args:
            if not args["after"].lstrip("-").isdecimal():
                return refuse(422, "The cursor is not valid.")
            after = int(args["after"])
            start = sum(position(item) <= after for item in items)
        elif position and start >= DEEPEST_OFFSET:
            return refuse(422, "Pagination with the page parameter is not supported for large datasets.")
        shown, headers = items[start : start + size], {}
        if start + size < len(items):
            query = {**args, "page": number + 1, **({"after": position(shown[-1])} if position else {})}
            headers["Link"] = f'<{self.double.api}/repositories/1{path}?{urlencode(query)}>; rel="next"'
        return reply([write(item) for item in shown], headers=headers)

    def answer_issue(self, number, tail, moved):
        double, issue = self.double, self.double.issues.get(number)
        if issue is None or issue.gone == "out of reach":
            return refuse(404, "Not Found")
        if issue.gone == "deleted":
            return refuse(410, "This issue was deleted")
        if issue.gone and not moved:
            return self.redirect(f"/repos/{ELSEWHERE}/issues/{number}{tail}")
        if tail == "/assignees" or self.request.method == "PATCH":
            return self.assign(issue, alone=not tail)
        if not tail:
            return reply(write_issue(double, issue, ELSEWHERE if moved else double.repository))
        if self.request.method == "POST":
            return self.post_comment(issue)
        return self.page(f"/issues/{number}/comments", issue.comments, lambda c: write_comment(double, issue, c))

    def post_comment(self, issue):
        double, body = self.double, self.request.get_json()["body"]
        if double.archived:
            return refuse(403, github_edits.ARCHIVED)
        if issue.locked:
            return refuse(403, "Unable to create comment because issue is locked.")
        if not double.may_comment:
            return refuse(403, github_edits.NO_PERMISSION)
        if len(body) > LONGEST_COMMENT:
            return refuse(422, "Validation Failed")
        if match := re.search(r"duplicate of #(\d+)", body, re.IGNORECASE):
            double.mark(issue.number, int(match[1]))
        _, comment = double.comments[double.comment(issue.number, body, double.caller)]
        return reply(write_comment(double, issue, comment), 201)

    def assign(self, issue, alone):
        double, logins = self.double, self.request.get_json()["assignees"]
        if double.archived or not double.may_comment:
            return refuse(403, github_edits.ARCHIVED if double.archived else github_edits.NO_PERMISSION)
        if alone and not double.may_edit:
            return refuse(403, "Must have admin rights to Repository.")
        if alone and not all(map(double.find_assignable, logins)):
            return refuse(422, "Validation Failed")
        github_edits.assign(double, issue, logins, alone)
        return reply(write_issue(double, issue, double.repository), 200 if alone else 201)

    def answer_assignees(self, login):
        accounts = [account for account in self.double.accounts.values() if account.assignable and not account.is_bot]
        if login is None:
            return self.page("/assignees", accounts, lambda account: write_account(self.double, account))
        return Response(status=204) if self.double.find_assignable(login) else refuse(404, "Not Found")

    def redirect(self, path):
        query = self.request.query_string.decode()
        url = self.double.api + path + (f"?{query}" if query else "")
        status = 301 if self.request.method == "GET" else self.double.post_redirect
        return reply({"message": "Moved Permanently", "url": url}, status, {"Location": url})
