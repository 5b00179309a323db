"""A GitHub repository on loopback. This file holds the verbs; `github_rest` and `github_graphql` serve the state."""

import math
import time
from collections import Counter
from functools import cache, wraps
from itertools import count
from urllib.parse import quote

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.doubles.base import Double, list_changes
from tests.doubles.github_rest import Exchange, refuse
from tests.doubles.github_state import Account, Comment, Issue, seconds
from tests.doubles.github_tls import make_tls_context

MAINTAINER = "maintainer"
AUTOMATION = "automation[bot]"


def verb(method):
    """No request sees a verb half done."""

    @wraps(method)
    def locked(self, *args, **kwargs):
        with self.lock:
            return method(self, *args, **kwargs)

    return locked


@cache
def make_app_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


class GitHubDouble(Double):
    """A `login` that ends in "[bot]" makes `token` an installation's. `enterprise` serves under /api/v3."""

    app_id = 4242

    def __init__(self, repository="acme/widget", login="triagist-bot", enterprise=False):
        super().__init__()
        self.repository, self.login = repository, login
        self.prefix = "/api/v3" if enterprise else ""
        self.issues, self.comments, self.accounts = {}, {}, {}
        self.tokens = {self.token: math.inf}  # and when each expires
        self.token_owners = {}  # a person's token -> their login
        self.caller = login  # whose request is being answered
        self.members = {MAINTAINER}  # GitHub shows these logins as having a role in the repository
        self.former_names = set()
        self.app_key = None
        self.edits = []  # (kind, number, value) of each write that was applied
        self.uploads = {}  # id -> bytes
        self._upload_ids = count(17_000_000)
        self._comment_ids = count(5_000_000_000)
        # Switches that tests set directly.
        self.clock = lambda: time.time() + self.skew  # stamps changes
        self.private = False
        self.archived = False
        self.has_issues = True
        self.reachable = True  # False once the token has lost the repository
        self.may_comment = True  # the token's permission to write to issues
        self.may_edit = True  # the account's role
        self.drops_edits = False  # answers as if all were well
        self.upload_redirect = None  # in place of the address in storage
        self.issue_types = {}  # name -> whether it is enabled
        self.archived_labels = set()
        self.scopes = None  # a classic token's X-OAuth-Scopes
        self.token_lifetime = 3600
        self.names_viewer = True
        self.cursor_paging = True
        self.post_redirect = 307
        self.lacking_fields = ()  # as on an older Enterprise server
        self.labels = set()  # besides those that issues have
        self.outsiders = set()  # logins of accounts that have no part in the repository
        self.graphql_reply = None  # (body, headers) sent with status 200 in place of any answer
        self.failing_issues = set()  # GraphQL fails on these
        self.fatal_issues = {}  # number -> the status of any query that reaches its timeline, which then has no data
        self.timeline_errors = {}  # (number, index of an item, field or None for the item) -> the error's type
        self.largest_query = math.inf  # a query for more timelines than this times out
        self.quota = None  # REST and GraphQL each allow this many requests until `quota_reset`.
        self.quota_reset = 0
        self.spent = Counter()  # This counts them, under "core" and "graphql".
        self.overrides = {}  # number -> fields that replace those of its REST JSON

    @property
    def api(self):
        return self.url + self.prefix

    def serve_tls(self, ca_file):
        """Call before entering. Writes the certificate to trust to `ca_file`."""
        self._server.ssl_context = make_tls_context(ca_file)
        self._server.socket = self._server.ssl_context.wrap_socket(self._server.socket, server_side=True)
        self.url = self.url.replace("http:", "https:")

    def answer(self, request):
        return Exchange(self, request).answer()

    def rate_limit(self, seconds):
        return refuse(403, "You have exceeded a secondary rate limit.", {"Retry-After": str(math.ceil(seconds))})

    def is_comment_post(self, request):
        return request.method == "POST" and request.path.endswith("/comments")

    def is_edit(self, request):
        """Whether the request asks for an edit."""
        if request.path.endswith("/graphql"):
            return request.get_json()["query"].startswith("mutation")
        return request.method == "PATCH" or (request.method == "POST" and request.path.endswith("/assignees"))

    def settings(self):
        return {"kind": "github", "url": self.url, "repository": self.repository, "login": self.login}

    @verb
    def account(self, login):
        if login is not None and login not in self.accounts:
            self.accounts[login] = Account(login)
        return self.accounts.get(login)

    def find_assignable(self, login):
        accounts = (account for account in self.accounts.values() if account.assignable and not account.is_bot)
        return next((account for account in accounts if account.login.lower() == login.lower()), None)

    def association(self, login):
        return "MEMBER" if login in self.members else "NONE"

    def list_labels(self):
        return self.labels.union(*(issue.labels for issue in self.issues.values()))

    def key(self, login):
        """The `Person.key` of this account."""
        return str(self.account(login).id)

    @verb
    def load(self, rows):
        """Ids must be numbers. Up to one unused number after each row becomes a pull request."""
        rows = list(rows)
        for row in rows:
            self._load_row(row)
        named = {row.get("duplicate_of") for row in rows}
        highest = max((row["id"] for row in rows), default=0)
        for row in rows:
            number = row["id"] + 1
            if number < highest and number not in self.issues and number not in named:
                self._add(number, seconds(row["created_at"]), "A change", "", MAINTAINER, is_pull=True)

    @verb
    def load_merged(self, rows):
        """Add the rows of a file of merged changes, after those of the history. They take the next numbers."""
        for number, row in enumerate(rows, self._next_number()):
            at, author = seconds(row["merged_at"]), row.get("author") or AUTOMATION
            pull = self._add(number, at, row.get("title") or "", row.get("body"), author, is_pull=True)
            pull.closed_at = pull.merged_at = at
            pull.commit = row.get("commit") or None

    def _load_row(self, row):
        created_at, closed_at = seconds(row["created_at"]), seconds(row.get("closed_at"))
        issue = self._add(row["id"], created_at, row["title"], row.get("body"), row.get("reporter"), row.get("labels"))
        for change in list_changes(row):
            self._load_change(issue, seconds(change["at"]), change.get("by") or AUTOMATION, change)
        if row.get("assignee") and not (row.get("assigned_at") or closed_at or issue.assignees):
            issue.assignees.append(self.account(row["assignee"]))  # as imported: no event says when
        for comment in row.get("comments") or ():
            self._comment(issue, comment.get("body") or "", comment.get("author") or AUTOMATION, seconds(comment["at"]))
        at, odd = closed_at or created_at, row["id"] % 2
        if row.get("resolution") == "duplicate":
            how = "event" if odd and row.get("duplicate_of") else "field"
            self._close_as_duplicate(issue, row.get("duplicate_of"), how, self.repository, at, AUTOMATION)
        elif row.get("resolution") == "fixed":
            change = {"commit" if odd else "pull": self.account(row.get("fixer"))}
            self._close(issue, "completed", at, row.get("fixer") or AUTOMATION, **change)
        elif row.get("resolution"):
            self._close(issue, "completed" if odd and not row.get("assignee") else "not_planned", at, AUTOMATION)
        issue.events.sort(key=lambda event: event.at)

    def _load_change(self, issue, at, by, change):
        if change["field"] == "assignee":
            for account in list(issue.assignees):
                self._unassign(issue, account, at, by)
            if change.get("new"):
                self._assign(issue, change["new"], at, by)
        elif change["field"] == "labels":
            for name, present in ((change.get("old"), False), (change.get("new"), True)):
                if name:
                    self._label(issue, name, present, at, by)

    @verb
    def file(self, title, body="", reporter="rita", component=None, labels=(), assignees=(), type=None):
        """GitHub has no components, so `component` is dropped."""
        issue = self._add(self._next_number(), int(self.clock()), title, body, reporter, labels)
        for login in assignees:
            self._assign(issue, login, issue.created_at, reporter)
        if type:
            self._set_type(issue, type, issue.created_at, reporter)
        return issue.number

    @verb
    def open_pull_request(self, title="A change"):
        return self._add(self._next_number(), int(self.clock()), title, "", MAINTAINER, is_pull=True).number

    @verb
    def merge(self, title="A change", body="", login=MAINTAINER, commit=None):
        """Open and merge a pull request of this author's, and return its number."""
        pull = self._add(self._next_number(), int(self.clock()), title, body, login, is_pull=True)
        pull.closed_at = pull.merged_at = pull.created_at
        pull.commit = commit
        return pull.number

    @verb
    def transfer_in(self, title, body="", age=3600, comments=()):
        """An issue arrives under a new number with its old filing time and its (login, text) comments."""
        issue = self._add(self._next_number(), int(self.clock() - age), title, body, "rita")
        for login, text in comments:
            self._comment(issue, text, login, issue.created_at)
        issue.record("TransferredEvent", self._now(issue), self.account(MAINTAINER))
        return issue.number

    @verb
    def edit(self, id, title=None, body=None, login=None):
        issue = self.issues[id]
        if title is not None:
            issue.record(
                "RenamedTitleEvent",
                self._now(issue),
                self.account(login) or issue.author,
                title=issue.title,
                new_title=title,
            )
            issue.title = title
        if body is not None:
            issue.body, issue.edited_at, issue.editor = body, self._now(issue), self.account(login) or issue.author
        issue.touch(self._now(issue))

    def move(self, id, component, product=None, login=MAINTAINER):
        """GitHub has no components, so nothing happens."""

    @verb
    def label(self, id, name, present=True, login=MAINTAINER):
        self._label(self.issues[id], name, present, self._after_filing(self.issues[id]), login)

    @verb
    def set_type(self, id, name, login=MAINTAINER):
        """Give the issue a type, or with None take it away."""
        self._set_type(self.issues[id], name, self._after_filing(self.issues[id]), login)

    @verb
    def add_label(self, name):
        self.labels.add(name)

    @verb
    def remove_label(self, name):
        """Issues lose it and its events, and do not count as updated."""
        self.labels.discard(name)
        for issue in self.issues.values():
            issue.labels = [label for label in issue.labels if label != name]
            issue.events = [event for event in issue.events if event.details.get("label") != name]

    @verb
    def forbid_editing(self):
        """The account is left with the Read role, so it can still comment."""
        self.may_edit = False

    @verb
    def upload(self, text, name="log.txt"):
        """Store text or bytes. Returns the file's id and its address."""
        file = next(self._upload_ids)
        self.uploads[file] = text.encode() if isinstance(text, str) else text
        return file, f"{self.url}/user-attachments/files/{file}/{quote(name)}"

    @verb
    def attach(self, id, text, by=None, name="log.txt"):
        """Link a file in a new comment, by default the reporter's. Returns a handle for `hide_attachment`."""
        file, url = self.upload(text, name)
        return self.comment(id, f"[{name}]({url})", by or self.issues[id].author.login), file

    @verb
    def hide_attachment(self, id, handle):
        comment, file = handle
        self.delete_comment(id, comment)
        del self.uploads[file]

    @verb
    def assign(self, id, login, alone=True):
        """Unless `alone` is False, whoever had the report loses it."""
        issue = self.issues[id]
        at = self._after_filing(issue)
        for account in list(issue.assignees) if alone else ():
            self._unassign(issue, account, at)
        self._assign(issue, login, at)

    @verb
    def unassign(self, id, login):
        self._unassign(self.issues[id], self.account(login), self._after_filing(self.issues[id]))

    @verb
    def fix(self, id, login, how="pull"):
        """By a "pull" request, a "commit", or a "link"ed pull request that is merged before a close by hand."""
        issue = self.issues[id]
        at = self._now(issue)
        if how == "link":
            issue.linked_pulls.append((self.account(login), at))
        self._close(issue, "completed", at, **({} if how == "link" else {how: self.account(login)}))

    @verb
    def mark_duplicate(self, id, original, how="field", repository=None):
        """By the `duplicateOf` "field", a marking "event" or a maintainer's "comment"."""
        issue = self.issues[id]
        self._close_as_duplicate(issue, original, how, repository or self.repository, self._now(issue))

    @verb
    def mark(self, id, original, marked=True):
        """Mark or unmark as a duplicate, without closing or reopening. Both issues show the event."""
        type = "MarkedAsDuplicateEvent" if marked else "UnmarkedAsDuplicateEvent"
        for issue in (self.issues[number] for number in {id, original} if number in self.issues):
            issue.record(type, self._now(issue), self.account(MAINTAINER), canonical=(self.repository, original))

    @verb
    def close(self, id, reason="not_planned", login=MAINTAINER):
        self._close(self.issues[id], reason, self._now(self.issues[id]), login)

    @verb
    def reopen(self, id):
        issue = self.issues[id]
        issue.closed_at, issue.reason, issue.duplicate_of = None, "reopened", None
        issue.record("ReopenedEvent", self._now(issue), self.account(MAINTAINER))

    @verb
    def hide(self, id, how=None):
        """Make it "deleted", "transferred" or "out of reach"; by default one of the first two, by its number."""
        self.issues[id].gone = how or ("deleted" if id % 2 else "transferred")

    @verb
    def reveal(self, id):
        self.issues[id].gone = None
        self.issues[id].touch(self._now(self.issues[id]))

    @verb
    def lock_issue(self, id):
        issue = self.issues[id]
        issue.locked = True
        issue.record("LockedEvent", self._now(issue), self.account(MAINTAINER))

    @verb
    def archive(self):
        self.archived = True

    @verb
    def rename_repository(self, name):
        self.former_names.add(self.repository.lower())
        self.repository = name

    @verb
    def disable(self, login):
        self.account(login).assignable = False

    @verb
    def comment(self, id, text, login=MAINTAINER):
        """Returns the comment's id. Only `members` are shown to have a role in the repository."""
        return self._comment(self.issues[id], text, login, self._now(self.issues[id]))

    @verb
    def hide_comment(self, id, comment, reason="spam"):
        """Minimize it. Whether GitHub counts this, or a deletion, as an update of the issue is not documented."""
        issue, found = self.comments[int(comment)]
        found.minimized = reason
        issue.touch(self._now(issue))

    @verb
    def edit_comment(self, id, comment, text):
        issue, found = self.comments[int(comment)]
        found.body = text
        issue.touch(self._now(issue))

    @verb
    def delete_comment(self, id, comment):
        issue, found = self.comments.pop(int(comment))
        issue.comments.remove(found)
        issue.touch(self._now(issue))

    @verb
    def react(self, comment, up=0, down=0):
        """Add thumbs to a comment. Its issue's update time stays."""
        _, found = self.comments[int(comment)]
        found.up, found.down = found.up + up, found.down + down

    @verb
    def install_app(self, slug="triagist"):
        """Make the bot the App with `app_id`, and return its private key."""
        key = make_app_key()
        self.app_key, self.login = key.public_key(), f"{slug}[bot]"
        form = serialization.PrivateFormat.TraditionalOpenSSL
        return key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode()

    @verb
    def give_token(self, login):
        token = f"token-{len(self.token_owners)}-{self.token}"
        self.tokens[token], self.token_owners[token] = math.inf, self.account(login).login
        return login, token

    @verb
    def thread(self, id):
        return [(comment.author.login, comment.body) for comment in self.issues[id].comments]

    @verb
    def revoke(self, revoked=True):
        self.tokens[self.token] = 0 if revoked else math.inf

    @verb
    def bot_comments(self, id):
        return [comment.body for comment in self.issues[id].comments if comment.author.login == self.login]

    def _next_number(self):
        return max(self.issues, default=0) + 1

    def _now(self, issue):
        return max(int(self.clock()), issue.updated_at)

    def _after_filing(self, issue):
        """What is stamped with the filing second reads as part of the filing."""
        return max(self._now(issue), issue.created_at + 1)

    def _add(self, number, at, title, body, reporter, labels=(), is_pull=False):
        issue = self.issues[number] = Issue(number, at, title, body, self.account(reporter), is_pull, updated_at=at)
        for name in labels or ():
            issue.labels.append(name)
            issue.record("LabeledEvent", at, issue.author, label=name)
        return issue

    def _assign(self, issue, login, at, actor=MAINTAINER):
        issue.assignees.append(self.account(login))
        issue.record("AssignedEvent", at, self.account(actor), assignee=self.account(login))

    def _unassign(self, issue, account, at, actor=MAINTAINER):
        issue.assignees.remove(account)
        issue.record("UnassignedEvent", at, self.account(actor), assignee=account)

    def _set_type(self, issue, name, at, actor):
        how = "Removed" if name is None else "Changed" if issue.type else "Added"
        types = {"issue_type": name or issue.type, "previous_type": issue.type}
        issue.record(f"IssueType{how}Event", at, self.account(actor), **types)
        issue.type = name
        if name:
            self.issue_types.setdefault(name, True)

    def _label(self, issue, name, present, at, actor):
        self.labels.add(name)
        issue.labels = [label for label in issue.labels if label != name] + ([name] if present else [])
        issue.record("LabeledEvent" if present else "UnlabeledEvent", at, self.account(actor), label=name)

    def _close(self, issue, reason, at, login=MAINTAINER, **change):
        issue.closed_at, issue.reason, issue.duplicate_of = at, reason, None
        issue.record("ClosedEvent", at, self.account(login), reason=reason, **change)

    def _close_as_duplicate(self, issue, original, how, repository, at, login=MAINTAINER):
        if how == "comment":
            home = "" if repository == self.repository else repository
            self._comment(issue, f"Thanks. Closing as a dup of {home}#{original}.", MAINTAINER, at)
        if how == "event":
            issue.record("MarkedAsDuplicateEvent", at, self.account(login), canonical=(repository, original))
        self._close(issue, "duplicate" if how == "field" else "completed", at, login)
        if how == "field" and original is not None:
            issue.duplicate_of = (repository, original)

    def _comment(self, issue, text, login, at):
        comment = Comment(next(self._comment_ids), at, self.account(login), text, self.association(login))
        self.comments[comment.id] = (issue, comment)
        issue.comments.append(comment)
        issue.touch(at)
        return comment.id
